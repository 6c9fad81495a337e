"""Crawls, on the same servers that the command line uses."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

from crawler.crawl import Crawl as StoredCrawl
from crawler.errors import TopichoundError, UsageError
from crawler.operations import status, steer
from crawler.operations.background import BackgroundWork
from crawler.operations.export import Export
from crawler.operations.query import Filters, load_crawls, query, search
from crawler.operations.register import register
from crawler.operations.why import why
from crawler.records import Matches, Page, Status
from crawler.servers.connections import Servers, explained
from crawler.servers.local import server_urls
from crawler.store.crawls import CrawlStore, crawl_names
from crawler.topic_file import listed, read_topic, with_contents

_LOOK_SECONDS = 0.1


class CrawlOptions(TypedDict, total=False):
    """The options of `topichound crawl`. A list of one may be a plain value."""

    keywords: str | list[str] | dict[str, float]
    examples: str | Path | Sequence[str | Path]
    counter_examples: str | Path | Sequence[str | Path]
    topic: str | Path
    topics: dict[str, dict[str, Any]]
    model: str | Path
    keep: str | Sequence[str]
    embeddings: str | Path
    like: str | Sequence[str]
    pattern: str | Path
    min_score: float
    max_pages: int
    max_pages_per_site: int
    max_depth: int
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    stay_on_site: bool
    delay: float
    refresh: bool
    every: str | float
    queue_memory: float
    allow_private: bool
    user_agent: str
    headers: Mapping[str, str]


class PageFilters(TypedDict, total=False):
    """The filters of `topichound query`."""

    topic: str
    label: str
    page_type: str
    type: str
    site: str
    lang: str
    fetched_since: str | date
    published_since: str | date
    min_score: float
    duplicates: bool


class Crawl:
    """An existing crawl. For `pages`, `search` and `export`, the name may be several, with commas."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._servers, self._work = _connection(server_urls())
        with explained():
            load_crawls(self._servers, name)

    def __repr__(self) -> str:
        return f"Crawl({self.name!r})"

    def pages(self, text: str = "", *, limit: int = 0, **filters: Unpack[PageFilters]) -> Iterator[Page]:
        """A stream of the matching pages, best first. A `limit` of 0 gives all."""
        with explained():
            for record in query(load_crawls(self._servers, self.name), Filters.read(text, **filters), limit):
                yield Page(**record)

    def search(self, text: str = "", *, limit: int = 20, offset: int = 0, **filters: Unpack[PageFilters]) -> Matches:
        """The best matches with snippets, their total, and counts by label, site and language."""
        with explained():
            found = search(load_crawls(self._servers, self.name), Filters.read(text, **filters), limit, offset)
        return Matches(found.total, found.counts, [Page(**record) for record in found.pages])

    def export(
        self,
        destination: str | Path,
        text: str = "",
        *,
        format: str | None = None,
        limit: int = 0,
        **filters: Unpack[PageFilters],
    ) -> int:
        """Write the matches as `topichound export` does, and return their number."""
        with explained():
            export = Export(load_crawls(self._servers, self.name), Filters.read(text, **filters), limit)
            export.save(os.fspath(destination), format)
        return export.written

    def status(self) -> Status:
        with self._stored() as stored:
            overview = self._work.noted(status.overview(stored))
        return Status(**{field.name: overview[field.name] for field in fields(Status)})

    def why(self, url: str) -> dict[str, Any]:
        """What became of a URL, the links that led to it and the reasons for its score."""
        with self._stored() as stored:
            return why(stored, url)

    def mark(self, url: str, relevant: bool | None) -> None:
        """Teach the crawl that a page is relevant, or not. None withdraws the mark."""
        from crawler.operations.feedback import give_feedback

        with self._stored() as stored:
            give_feedback(stored, url, relevant)

    def pause(self) -> None:
        with self._stored() as stored:
            self._work.pause(stored)

    def resume(self, workers: int = 1) -> Self:
        """Go on in the background, for as long as this program runs."""
        with self._stored() as stored:
            self._work.resume(stored, workers)
        return self

    def wait(self, timeout: float | None = None) -> Self:
        """Return when the crawl has ended or is paused. Raises TopichoundError if it failed, or TimeoutError."""
        started = time.monotonic()
        with self._stored() as stored:
            while self.name not in self._work.failures and (
                self.name in self._work.names or stored.frontier.state().status == "running"
            ):
                if stored.frontier.state().status == "paused":
                    return self
                if timeout is not None and time.monotonic() - started > timeout:
                    raise TimeoutError(f"'{self.name}' has not ended after {timeout:g} s")
                time.sleep(_LOOK_SECONDS)
            if failure := self._work.failure_of(stored):
                raise TopichoundError(f"'{self.name}' failed: {failure}")
        return self

    def delete(self) -> None:
        with self._stored() as stored:
            self._work.stop(self.name)
            steer.delete(stored)

    @contextmanager
    def _stored(self) -> Iterator[StoredCrawl]:
        with explained():
            yield StoredCrawl.load(self._servers, self.name)


def crawl(
    name: str, seeds: str | Sequence[str] = (), *, workers: int = 1, wait: bool = True, **options: Unpack[CrawlOptions]
) -> Crawl:
    """Start a crawl, or change and resume one. With `wait=False` it runs in the background."""
    given: dict[str, Any] = dict(options)
    changes, urls = read_topic(os.fspath(given.pop("topic"))) if "topic" in given else ({}, [])
    urls += listed(seeds)
    refresh = given.pop("refresh", False)
    servers, _ = _connection(server_urls())
    with explained():
        if not urls and not CrawlStore(servers.database, name).exists():
            raise UsageError(f"'{name}' is a new crawl, so it needs an entry point in `seeds`")
        register(servers, name, changes | with_contents(given), urls, refresh=refresh)
    started = Crawl(name).resume(workers)
    try:
        return started.wait() if wait else started
    except KeyboardInterrupt:  # as on the command line, it stops the crawl and not just the wait
        started._work.stop(name)
        raise


def crawls() -> list[str]:
    """The names of all crawls."""
    with explained():
        return crawl_names(_connection(server_urls())[0].database)


@cache
def _connection(_urls: tuple[str, str]) -> tuple[Servers, BackgroundWork]:
    servers = Servers.connect()
    with explained():
        servers.wait_until_loaded()
    return servers, BackgroundWork(servers)
