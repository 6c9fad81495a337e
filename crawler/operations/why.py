"""What became of a URL, and how the crawl came to it."""

from typing import Any

from crawler.crawl import Crawl
from crawler.fetch.addresses import PrivateAddressError, is_private
from crawler.scope import Scope
from crawler.seed_lists import entry_url
from crawler.strategies import strategy_for
from dedup.urls import host_of, origin_of

_SHOWN = (
    *("status", "reason", "title", "fetched_at", "depth", "score", "kept", "topics", "label", "page_type"),
    *("duplicate_of", "duplicate_evidence", "needs_javascript", "pruned", "checked_at", "version", "vanished_at"),
)
_LONGEST_PATH = 50
_MOST_REFERRERS = 10


def why(crawl: Crawl, address: str) -> dict[str, Any]:
    url, pages = entry_url(address), crawl.store.pages
    referrers = list(pages.find({"links": url}, {"depth": 1}).limit(_MOST_REFERRERS))
    parent = None
    if stored := pages.find_one(url, [*_SHOWN, "parent"]):
        fate, parent = {field: stored[field] for field in _SHOWN if field in stored}, stored["parent"]
    elif found := crawl.frontier.find(url):
        (entry, priority), trouble = found, crawl.frontier.host_trouble(origin_of(url))
        fate = {"status": "queued" if priority is not None else "being fetched", "reason": trouble}
        fate |= {"priority": priority, "depth": entry.depth, "attempts": entry.attempts}
        parent = entry.parent
    elif link := crawl.store.spilled.find(url):
        fate = {
            "status": "queued",
            "reason": "it waits in MongoDB",
            "priority": link.priority,
            "depth": link.entry.depth,
        }
        parent = link.entry.parent
    elif referrers:
        fate = {
            "status": "not followed",
            "reason": _objection(crawl, url, min(page["depth"] for page in referrers) + 1),
        }
    else:
        fate = {"status": "unknown", "reason": "no fetched page links to it"}
    trail = {"path": path_to(crawl, parent), "linked_from": [page["_id"] for page in referrers]}
    return {"url": url} | fate | trail | strategy_for(crawl).explain(url)


def _objection(crawl: Crawl, url: str, depth: int) -> str:
    scope, host = Scope(crawl.options, crawl.frontier.scope_items()), host_of(url)
    if is_private(host) and not scope.may_be_private(host):
        return str(PrivateAddressError(host))
    return scope.objection(url, depth) or "the link did not look promising"


def path_to(crawl: Crawl, parent: int | None) -> list[str]:
    """The pages that led here, entry point first."""
    path: list[str] = []
    while parent and len(path) < _LONGEST_PATH:
        page = crawl.store.pages.find_one({"key": parent}, {"parent": 1})
        if page is None or page["_id"] in path:
            break
        path.insert(0, page["_id"])
        parent = page["parent"]
    return path
