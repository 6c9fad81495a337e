"""Reads one outcome into the visit that the strategy judges and the document that is stored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate, takewhile

from crawler import limits
from crawler.fetch.addresses import PrivateAddressError
from crawler.fetch.client import Reply
from crawler.fetch.listings import Listing, read_listing
from crawler.frontier.links import Kind
from crawler.refresh.conditions import marks_of
from crawler.scope import Scope, site_of
from crawler.servers.connections import Document
from crawler.store.blobs import Blob
from crawler.store.crawls import FORMAT
from crawler.strategies.base import Visit
from crawler.worker.novelty import Novelty
from crawler.worker.outcomes import Outcome
from crawler.worker.targets import Targets
from dedup.urls import absolute_url, canonical_url, host_of, origin_of
from extractor import Page, Unreadable, analyse, work_out

# Together these keep a document under MongoDB's 16 MB. The original is stored whole.
_TEXT_CHARACTERS = 2_500_000
_LINK_BYTES = 3 * limits.MEGABYTE
_FIELD_CHARACTERS = 4000
_LIST_ITEMS = 200

_ALWAYS_NEEDED = ("text", "title", "author", "published", "lang", "hrefs", "attachments", "script_pager", "terms")
_LONGEST_FORWARDING_PAGE = 300  # characters; a longer page with a meta refresh is a page in its own right
_HEADERS_NOT_KEPT = {"set-cookie", "content-encoding", "content-length", "transfer-encoding", "connection"}
_ROBOTS_TAG = re.compile(r"\s*(?:(?!unavailable_after|max-)([\w-]+)\s*:)?(.*)", re.DOTALL)


@dataclass(slots=True, eq=False)
class Reading:
    outcome: Outcome
    visit: Visit
    document: Document
    original: Blob | None = None
    listing: Listing | None = None
    exact_redirect: str = ""  # the target as the server spelled it
    feeds: list[str] = field(default_factory=list)
    is_new: bool | None = None  # None unless it is a page
    is_mirror: bool = False
    new_links: set[str] = field(default_factory=set)  # in a refresh: not there at the last visit
    stored_links: set[str] = field(default_factory=set)  # in a refresh: listed, and known to be stored

    @property
    def is_entry_point(self) -> bool:
        return self.visit.depth == 0

    @property
    def is_sitemap(self) -> bool:
        return self.outcome.lease.entry.kind == Kind.SITEMAP and self.document["status"] == "listing"

    def mark(self, status: str, reason: str) -> None:
        self.document |= {"status": status, "reason": reason}


class Reader:
    def __init__(self, scope: Scope, round_number: int) -> None:
        self._scope, self._round = scope, round_number
        self._novelty = Novelty()
        self.targets = Targets(scope)

    def read(self, outcomes: Sequence[Outcome], now: datetime) -> list[Reading]:
        readings = [self._begin(outcome, now) for outcome in outcomes]
        unread = [(reading, page) for reading in readings if (page := reading.visit.page)]
        work_out([page for _, page in unread], _ALWAYS_NEEDED)
        for reading, page in unread:
            reading.is_new = self._novelty.is_new(page)
        for reading, page in unread:
            self._read_page(reading, page)
        return readings

    def _begin(self, outcome: Outcome, now: datetime) -> Reading:
        """All but the reading of a page."""
        lease, entry = outcome.lease, outcome.lease.entry
        document: Document = {
            "_id": lease.url,
            "format": FORMAT,
            "key": lease.key,
            "parent": entry.parent or None,
            "depth": entry.depth,
            "site": site_of(origin_of(lease.url)),
            "fetched_at": now,
            "checked_at": now,
            "round": self._round,
            "requests": outcome.requests,
            "entry": entry.pack(),
        }
        reading = Reading(outcome, Visit(lease.url, lease.key, entry.depth, lease.priority, entry.note), document)
        if outcome.reply is None:
            reading.mark(outcome.status, outcome.reason)
            if outcome.retry:
                document["retry"] = True
        elif location := outcome.reply.location:
            self._read_redirect(reading, location)
            document["sets_cookie"] = "Set-Cookie" in outcome.reply.headers
        else:
            self._read_body(reading, outcome.reply)
        if entry.kind == Kind.SITEMAP and document["status"] not in {"fetched", "redirected"}:
            document["status"] = "listing"  # many sites have none, and that is no failure
            document.pop("retry", None)
        return reading

    def _read_redirect(self, reading: Reading, location: str) -> None:
        target = canonical_url(location) or location
        entry = reading.outcome.lease.entry
        reading.document["redirect"] = target
        if entry.hops >= limits.REDIRECTS:
            reading.mark("failed", f"more than {limits.REDIRECTS} redirects")
        elif self.targets.is_forbidden(target):
            reading.mark("refused", f"redirects, and {PrivateAddressError(host_of(target))}")
            reading.document["retry"] = True
        elif not reading.is_entry_point and entry.kind == Kind.PAGE and (objection := self._scope.objection(target)):
            reading.mark("redirected", f"not followed: {objection}")
        else:
            reading.mark("redirected", f"to {target}")
            reading.visit.redirect, reading.exact_redirect = target, location

    def _read_body(self, reading: Reading, reply: Reply) -> None:
        url, entry = reading.visit.url, reading.outcome.lease.entry
        reading.listing = read_listing(reply.body, url, expected=entry.kind == Kind.SITEMAP, dated=self._round > 0)
        if reading.listing:
            if not reading.listing.is_feed:
                reading.document["requests"] = 0
            reading.mark("listing", f"lists {len(reading.listing.pages) + len(reading.listing.sitemaps)} URLs")
            return
        if entry.kind == Kind.SITEMAP and not entry.hops:  # further on, it may be a real page that others link to
            reading.mark("listing", "not a sitemap")
            return
        page = reading.outcome.page or page_of(url, reply)
        if isinstance(page, Unreadable):
            reading.mark("unreadable", str(page))
            reading.original = _original(url, reply)
            return
        refresh = page.refresh and absolute_url(page.refresh, page.base)
        if refresh and canonical_url(refresh) != url and len(page.full_text) <= _LONGEST_FORWARDING_PAGE:
            self._read_redirect(reading, refresh)
        elif page.type != "pdf" and not reading.is_entry_point and self._scope.is_off_site(url):
            reading.mark("skipped", "outside the entry points' sites, and not a PDF")
        else:
            reading.visit.page = page

    def _read_page(self, reading: Reading, page: Page) -> None:
        visit, reply = reading.visit, reading.outcome.reply
        assert reply
        directives = self._robots_directives(reply)
        links: list[str] = []
        if not page.nofollow and directives.isdisjoint({"nofollow", "none"}):
            links, followable = self.targets.of_page(page)
            if not self._scope.is_too_deep(visit.depth + 1):
                visit.links = followable
                # Only an entry point's feeds: many sites have another for the comments of every page.
                extras = [page.refresh or "", *(page.feeds if reading.is_entry_point else ())]
                found = (canonical_url(href, page.base) for href in extras if href)
                reading.feeds = [url for url in found if url and self.targets.may_follow(url)]
        reading.document["links"] = _within_size(links)
        if page.noindex or not directives.isdisjoint({"noindex", "none"}):
            visit.noindex = True
            reading.mark("noindex", "the page asks not to be indexed")
        else:
            reading.document |= _fields(page) | marks_of(reply)
            reading.original = _original(visit.url, reply)

    def _robots_directives(self, reply: Reply) -> set[str]:
        directives = set[str]()
        for header in reply.headers.getall("X-Robots-Tag", ()):
            if (tag := _ROBOTS_TAG.match(header.lower())) and tag[1] in {None, self._scope.options.robots_agent}:
                directives.update(map(str.strip, tag[2].split(",")))
        return directives


def page_of(url: str, reply: Reply) -> Page | Unreadable:
    try:
        return analyse(reply.body, url, reply.content_type)
    except Unreadable as error:
        return error


def _fields(page: Page) -> Document:
    fields = {
        "status": "fetched",
        "type": page.type,
        "title": _short(page.title),
        "text": page.text[:_TEXT_CHARACTERS],
        "length": len(page.text),
        "lang": page.lang,
        "author": _short(page.author),
        "published": page.published,
        "description": _short(page.description),
        "keywords": [_short(keyword) for keyword in page.keywords[:_LIST_ITEMS]],
        "canonical": _short(page.canonical),
        "attachments": [
            {"url": _short(item.url), "title": _short(item.title), "type": item.type}
            for item in page.attachments[:_LIST_ITEMS]
        ],
    }
    if page.needs_javascript or page.script_pager:
        fields["needs_javascript"] = "content" if page.needs_javascript else "pager"
    return fields


def _short(text: str | None) -> str | None:
    return text and text[:_FIELD_CHARACTERS]


def _within_size(links: list[str]) -> list[str]:
    if sum(map(len, links)) <= _LINK_BYTES:
        return links
    return links[: len(list(takewhile(_LINK_BYTES.__ge__, accumulate(map(len, links)))))]


def _original(url: str, reply: Reply) -> Blob:
    headers = [
        (name, value.encode(errors="surrogateescape").decode("latin-1"))
        for name, value in reply.headers.items()
        if name.isascii() and name.lower() not in _HEADERS_NOT_KEPT
    ]
    return Blob(url, reply.body, headers)
