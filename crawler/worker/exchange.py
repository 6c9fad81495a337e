"""A worker's round with the frontier: report what has ended, stay alive, lease more and read the news."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from crawler.crawl import Crawl
from crawler.fetch.cookies import Cookie, SharedCookies
from crawler.fetch.robots import Rules, SharedRobots
from crawler.frontier.leases import HEARTBEAT_SECONDS, Grant, Leaseholder, Release
from crawler.frontier.links import Lease
from crawler.operations.entry_points import take_pushed_seeds
from crawler.recovery.steward import Steward
from crawler.refresh.conditions import recall
from crawler.scope import Scope
from crawler.servers.connections import Servers
from crawler.worker.pipeline import Pipeline
from dedup.urls import origin_of

_FAR_SECONDS = 0.002


@dataclass(slots=True)
class Report:
    """What has happened since the last round."""

    releases: list[Release] = field(default_factory=list)
    robots: dict[str, bytes] = field(default_factory=dict)  # by origin
    private_origins: list[str] = field(default_factory=list)
    cookies: list[Cookie] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class News:
    grant: Grant
    rules: dict[bytes, Rules]  # by the stamps of the leases
    cookies: list[Cookie]


class Exchange:
    """Blocking code, for one thread at a time. A round that failed may be repeated."""

    def __init__(self, servers: Servers, name: str) -> None:
        self._servers = servers
        crawl = Crawl.load(servers, name)
        self.holder = Leaseholder(crawl.frontier)
        self._cookies = SharedCookies(crawl.frontier, self.holder.id)
        self._next_heartbeat = 0.0
        self._mended_at = crawl.frontier.state().mended_at
        self._adopt(crawl)
        self.steward = Steward(crawl)
        self.are_servers_far = servers.round_trip() > _FAR_SECONDS

    def round(self, report: Report, held: Sequence[Lease], room: int, window: int, floor: float) -> News:
        # If this round fails, the next begins with a heartbeat, which takes back the leases of a lost reply.
        next_heartbeat, self._next_heartbeat = self._next_heartbeat, 0.0
        self._deliver(report)
        releases = report.releases
        if time.monotonic() >= next_heartbeat:
            next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
            self.holder.release(releases)
            self.holder.heartbeat(held)
            releases = []
        grant = self.holder.lease(room, window, floor, releases)
        was_mended = grant.status != "lost" and grant.mended_at != self._mended_at
        news = self._read_news(grant, was_mended)
        self._next_heartbeat = 0.0 if was_mended else next_heartbeat
        return news

    def leave(self) -> None:
        self.pipeline.close()
        self.holder.leave()

    def _adopt(self, crawl: Crawl) -> None:
        scope = Scope(crawl.options, crawl.frontier.scope_items())
        self._round = crawl.store.journal.standing().round
        crawl.frontier.now()  # sets its clock, which the pipeline reads
        self.pipeline = Pipeline(crawl, scope, self.holder, self._round)
        self.crawl, self.scope = crawl, scope
        self._robots = SharedRobots(crawl.frontier.redis, crawl.options.robots_agent)

    def _deliver(self, report: Report) -> None:
        frontier = self.crawl.frontier
        if report.robots:
            self._robots.save(report.robots)
        if report.private_origins:
            frontier.redis.sadd(frontier.prefix + "private", *report.private_origins)
        if report.cookies:
            self._cookies.publish(report.cookies)

    def _read_news(self, grant: Grant, was_mended: bool) -> News:
        if grant.status == "lost" and self.crawl.frontier.state().status in {"deleted", "missing"}:
            grant = replace(grant, status="deleted")
        if grant.status in {"deleted", "lost"}:
            return News(grant, {}, [])
        if was_mended or grant.revision > self.crawl.revision:  # what the pipeline remembers no longer holds
            self._adopt(Crawl.load(self._servers, self.crawl.name))
        self._mended_at = grant.mended_at
        if self._round and grant.leases:
            recall(self.crawl.store, grant.leases, self._round)
        if grant.scope_length > len(self.scope):
            self.scope.extend(self.crawl.frontier.scope_items(len(self.scope)))
        if grant.pushed_seeds:
            take_pushed_seeds(self.crawl)
        stamps = ((lease.robots_stamp, origin_of(lease.url)) for lease in grant.leases if lease.robots_stamp)
        return News(grant, self._robots.rules(stamps), self._cookies.news(grant.cookie_count))
