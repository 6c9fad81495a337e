"""Before and just after a request: what is stored of a leased page, and whether the page is still the same."""

from collections.abc import Sequence

from xxhash import xxh3_64_digest

from crawler.fetch.client import Reply
from crawler.frontier.links import Lease
from crawler.servers.connections import Document
from crawler.store.crawls import CrawlStore

_CONDITIONS = {"etag": ("ETag", "If-None-Match"), "last_modified": ("Last-Modified", "If-Modified-Since")}
_LONGEST_VALIDATOR = 512
_SCHEDULE = ["status", "round", "checked_at", "depth", "hub", "page_type", "rest", "due", "vouched", "skips"]


def recall(store: CrawlStore, leases: Sequence[Lease], round_number: int) -> None:
    """Tell each lease what is stored of its page."""
    by_url = {lease.url: lease for lease in leases}
    for page in store.pages.find(
        {"_id": {"$in": list(by_url)}}, [*_SCHEDULE, *_CONDITIONS, "body_digest", "vanished_at"]
    ):
        if page["round"] == round_number:  # stored but never acked, so its links must be read again
            for field in (*_CONDITIONS, "body_digest", "vouched"):
                page.pop(field, None)
        page["is_vouched_for"] = page.get("vouched") == round_number
        by_url[page["_id"]].stored = page


def marks_of(reply: Reply) -> Document:
    """What to store with a page, so that its next visit can tell cheaply that it is unchanged."""
    marks: Document = {"body_digest": xxh3_64_digest(reply.body)}
    for field, (header, _) in _CONDITIONS.items():
        value = reply.headers.get(header, "")
        if 0 < len(value) <= _LONGEST_VALIDATOR and value.isascii() and value.isprintable():
            marks[field] = value
    return marks


def conditional_headers(stored: Document) -> dict[str, str]:
    return {condition: stored[field] for field, (_, condition) in _CONDITIONS.items() if field in stored}


def is_unchanged(stored: Document, reply: Reply) -> bool:
    return "body_digest" in stored and (
        reply.status == 304 or (reply.status == 200 and stored["body_digest"] == xxh3_64_digest(reply.body))
    )
