"""Keeps one crawl's leases moving in one worker: from the frontier to Scrapy, and from Scrapy to the pipeline."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from crawler import limits
from crawler.fetch.addresses import PrivateAddressError
from crawler.fetch.client import Client, Reply
from crawler.fetch.cookies import Cookie
from crawler.fetch.robots import Rules
from crawler.frontier.leases import SEND_WITHIN_SECONDS, Release
from crawler.frontier.links import Kind, Lease
from crawler.refresh.conditions import conditional_headers
from crawler.servers.connections import outlasting
from crawler.worker import outcomes
from crawler.worker.batcher import Batcher
from crawler.worker.exchange import Exchange, News, Report
from crawler.worker.outcomes import Outcome
from dedup.urls import host_of, origin_of

MOST_REQUESTS = 256  # under way in one crawl of one worker

# Batches under way at once, so that one is worked on while others wait for the servers, and the most pages that may
# be fetched and not yet stored, which a crash would have fetched again.
_NEAR, _FAR = (2, 192), (4, 640)
_SMALL_WINDOW = 64  # below it, each lease waits for what the strategy learned from the last batch
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 3.0
_STEWARD_SECONDS = 1.0
_SET_ASIDE = {
    "trap": "an endless part of the site: neither it nor the pages before it led to new content",
    "poison": "set aside: workers died on this page, even when it was tried alone",
}


class Job(NamedTuple):
    """A request to make."""

    lease: Lease
    rules: Rules | None


class _NotSentError(Exception):
    """The lease may have passed to another worker, or this one is stopping."""


class Dispatcher:
    """All its state belongs to the event loop; Redis, MongoDB and analysis run on other threads."""

    def __init__(self, exchange: Exchange, send: Callable[[Sequence[Job]], None]) -> None:
        self._exchange, self._send = exchange, send
        self._client = Client(lambda host: exchange.scope.may_be_private(host))
        lanes, self._most_unstored = _FAR if exchange.are_servers_far else _NEAR
        self._batcher = Batcher(exchange.pipeline, self._on_stored, lanes)
        self._held: set[Lease] = set()
        self._under_way = 0
        self._report = Report()
        self._wake = asyncio.Event()
        self._needs_steward = asyncio.Event()
        self._stop_by: float | None = None
        self._is_cut_off = False

    async def run(self) -> None:
        """Work until the crawl has ended, or until `stop` and the pages under way are stored."""
        tasks = [asyncio.create_task(work) for work in (self._tend_frontier(), self._batcher.run(), self._lease())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            self.stop()
            for task in tasks:
                task.cancel()
            await self._client.close()

    def stop(self) -> None:
        if not self._stop_by:
            self._stop_by = time.monotonic() + _GRACE_SECONDS
            self._wake.set()

    async def fetch(self, job: Job, extra_headers: Mapping[str, str]) -> Reply:
        lease, options = job.lease, self._exchange.crawl.options
        if self._stop_by or time.monotonic() - lease.granted > SEND_WITHIN_SECONDS:
            raise _NotSentError

        def headers_for(url: str) -> dict[str, str]:
            return options.request_headers(is_entry_host=host_of(url) in self._exchange.scope.named_hosts)

        if lease.entry.kind == Kind.ROBOTS:
            return await self._client.follow(lease.url, headers_for, limits.ROBOTS_BYTES, pause=options.delay)
        headers = {**headers_for(lease.url), **extra_headers}
        if lease.stored:
            headers |= conditional_headers(lease.stored)
        return await self._client.get(lease.entry.exact_url or lease.url, headers)

    def on_reply(self, job: Job, reply: Reply) -> None:
        self._under_way -= 1
        self._report.cookies += (Cookie(reply.url, header) for header in reply.headers.getall("Set-Cookie", ()))
        if job.lease.entry.kind != Kind.ROBOTS:
            self._conclude(*outcomes.of_reply(job.lease, job.rules, reply))
        elif outcomes.is_overloaded(reply):
            reason = f"robots.txt: HTTP {reply.status}"
            self._conclude(Release(job.lease, "down", "return", reason, outcomes.retry_after(reply)))
        else:
            self._report.robots[origin_of(job.lease.url)] = reply.body  # empty, which allows all, if there is none
            self._conclude(Release(job.lease, "up", "return"))

    def on_error(self, job: Job, error: BaseException | None) -> None:
        """With no error, the request was never sent."""
        self._under_way -= 1
        lease = job.lease
        if error is None or isinstance(error, _NotSentError):
            self._conclude(Release(lease, "unasked", "return"))
        elif self._is_cut_off:
            self._conclude(Release(lease, "up", "return"))
        elif lease.entry.kind != Kind.ROBOTS:
            self._conclude(*outcomes.of_error(lease, job.rules, error))
        elif isinstance(error, PrivateAddressError) and error.host == host_of(lease.url):
            self._report.private_origins.append(origin_of(lease.url))  # its links then get their refusals
            self._conclude(Release(lease, "unasked", "return"))
        else:
            self._conclude(Release(lease, "down", "return", str(error)))

    @property
    def _is_done(self) -> bool:
        return bool(self._stop_by and not self._held and not self._report.releases)

    async def _lease(self) -> None:
        loop = asyncio.get_running_loop()
        thread = ThreadPoolExecutor(1, "frontier")
        try:
            while not self._is_done:
                self._wake.clear()
                report, self._report = self._report, Report()
                strategy = self._batcher.pipeline.strategy
                window = strategy.window()
                wishes = (report, list(self._held), self._room(window), window, strategy.floor())
                news = await loop.run_in_executor(thread, outlasting, self._exchange.round, *wishes)
                self._held.difference_update(release.lease for release in report.releases if release.fate != "hold")
                self._take_in(news)
                if self._stop_by and time.monotonic() > self._stop_by and not self._is_cut_off:
                    self._is_cut_off = True
                    await self._client.close()
                if not self._is_done:
                    await _wait_for(self._wake, min(max(news.grant.seconds_until_due, 0.002), _POLL_SECONDS))
            await loop.run_in_executor(thread, outlasting, self._exchange.leave)
        finally:
            thread.shutdown(wait=False)

    async def _tend_frontier(self) -> None:
        """On a thread of its own, so that heartbeats go on during a long rebuild."""
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "steward")
        try:
            while True:
                await loop.run_in_executor(thread, outlasting, self._exchange.steward.tend, self._exchange.crawl)
                await asyncio.sleep(_POLL_SECONDS / 2)  # another worker may be at it
                self._needs_steward.clear()
                await _wait_for(self._needs_steward, _STEWARD_SECONDS)
        finally:
            thread.shutdown(wait=False)

    def _room(self, window: int) -> int:
        if (
            self._stop_by
            or len(self._held) - self._under_way > self._most_unstored
            or (window < _SMALL_WINDOW and self._batcher.pipeline.is_steering)
        ):
            return 0
        return min(MOST_REQUESTS - self._under_way, self._batcher.room)

    def _take_in(self, news: News) -> None:
        grant = news.grant
        self._batcher.pipeline = self._exchange.pipeline
        for cookie in news.cookies:
            cookie.put_in(self._client.cookies)
        self._held.update(grant.leases)
        jobs = [Job(lease, news.rules.get(lease.robots_stamp)) for lease in grant.leases]
        if jobs := [job for job in jobs if self._may_send(job)]:
            self._under_way += len(jobs)
            self._send(jobs)
        if grant.needs_steward:
            self._needs_steward.set()
        if grant.ending and not self._stop_by:
            self._batcher.ask_to_end()
        elif grant.status not in {"running", "paused", "lost", "due"} and not grant.pushed_seeds:
            self.stop()

    def _may_send(self, job: Job) -> bool:
        """If not, the lease is concluded here."""
        lease, scope = job.lease, self._exchange.scope
        is_followed_link = lease.entry.kind == Kind.PAGE and lease.entry.depth > 0
        if lease.set_aside:
            status = "skipped" if lease.set_aside == "trap" else "failed"
            self._conclude(*outcomes.unasked(lease, status, _SET_ASIDE[lease.set_aside]))
        elif lease.robots_stamp and job.rules is None:
            self._conclude(Release(lease, "unasked", "return"))
        elif job.rules and not job.rules.allows(lease.entry.exact_url or lease.url):
            self._conclude(*outcomes.unasked(lease, "refused", "robots.txt forbids it", retry=True))
        elif is_followed_link and (objection := scope.objection(lease.url, lease.entry.depth)):
            self._conclude(*outcomes.unasked(lease, "skipped", objection, retry=True))  # the options have changed
        elif lease.stored and lease.stored["is_vouched_for"]:
            self._conclude(*outcomes.unasked(lease, "unchanged", "by the date in a sitemap"))
        else:
            return True
        return False

    def _conclude(self, release: Release, outcome: Outcome | None = None) -> None:
        self._report.releases.append(release)
        self._wake.set()
        if outcome:
            self._batcher.submit(outcome)

    def _on_stored(self, batch: Sequence[Outcome]) -> None:
        self._held.difference_update(outcome.lease for outcome in batch)
        self._wake.set()


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
