"""One crawl's frontier, as commands and strategies see it. Workers lease from it through `leases.Leaseholder`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from redis import Redis

from crawler.errors import TopichoundError
from crawler.frontier.links import FORMAT, Entry, Link, link_id
from crawler.frontier.scripts import SHARED_PREFIX, Argument, Scripts, crawl_prefix, in_chunks
from crawler.options import CrawlOptions
from crawler.scope import site_of
from dedup.urls import origin_of

_RANKS, _AGES = 2**20, 2**32  # as in common.lua


@dataclass(frozen=True, slots=True)
class State:
    status: str  # running, paused, ended, deleted, or missing if Redis does not know the crawl
    ending: str  # exhausted, budget, site budget, halted or hosts unavailable
    halt: str  # the strategy's reason for stopping
    failure: str  # the strategy's reason for failing
    requests: int
    queued: int
    leased: int


class Frontier:
    def __init__(self, redis: Redis, name: str) -> None:
        self.redis, self.name = redis, name
        self.prefix = crawl_prefix(name)
        self.seed_list = f"{name}:start_urls"
        self.run = Scripts(redis, name)

    def open(self, options: CrawlOptions, revision: int) -> None:
        """Register the options that scripts enforce, and reopen the crawl. A paused crawl stays paused."""
        self.state()  # refuses a newer format
        self.run(
            "reopen",
            *("format", FORMAT, "revision", revision, "agent", options.robots_agent),
            *("delay", round(options.delay * 1000), "max_pages", options.max_pages),
            *("max_pages_per_site", options.max_pages_per_site),
        )

    def state(self) -> State:
        stored = cast(dict[bytes, bytes], self.redis.hgetall(self.prefix + "state"))
        if int(stored.get(b"format", FORMAT)) > FORMAT:
            raise TopichoundError(f"a newer Topichound wrote the frontier of '{self.name}'; upgrade to use it")
        status, ending, halt, failure = (
            stored.get(field, b"").decode() for field in (b"status", b"ending", b"halt", b"failure")
        )
        requests, queued, leased = (int(stored.get(field, 0)) for field in (b"requests", b"queued", b"leased"))
        return State(status or "missing", ending, halt, failure, requests, queued, leased)

    def has_work(self) -> bool:
        """Whether a worker should be on this crawl. Pushed entry points reopen one that has ended."""
        status = self.state().status
        return status in {"running", "paused"} or (status == "ended" and bool(self.redis.exists(self.seed_list)))

    def set_status(self, status: str) -> None:
        self.redis.hset(self.prefix + "state", "status", status)

    def halt(self, reason: str) -> None:
        """End the crawl once the pages under way are stored. Its queue stays."""
        self.redis.hset(self.prefix + "state", "halt", reason)

    def add(self, links: Sequence[Link]) -> list[str]:
        """Queue the new links and raise the queued ones. Returns the URLs that were already requested."""
        return [chunk[at].url for chunk in in_chunks(links) for at in self.run("add", *link_arguments(chunk))]

    def set_priorities(self, priorities: Iterable[tuple[str, float]]) -> None:
        """Move queued links up or down. URLs that are not queued are ignored."""
        for chunk in in_chunks(list(priorities)):
            self.run("prioritise", *(part for url, priority in chunk for part in (link_id(url), float(priority))))

    def widen(self, sites: Iterable[str] = (), named_hosts: Iterable[str] = ()) -> None:
        items = [*(f"site {site}" for site in sites), *(f"host {host}" for host in named_hosts)]
        for chunk in in_chunks(items):
            self.run("widen", *chunk)

    def scope_items(self, start: int = 0) -> list[str]:
        return [item.decode() for item in cast(list[bytes], self.redis.lrange(self.prefix + "scope", start, -1))]

    def queued(self) -> Iterator[tuple[str, float]]:
        """Every queued URL with its priority, in no order."""
        for origin, _ in self.redis.hscan_iter(self.prefix + "sites", count=1000):
            for member, score in self.redis.zscan_iter(self.prefix.encode() + b"queue:" + origin, count=1000):
                yield (origin + member[8:]).decode(), score // _AGES / _RANKS

    def find(self, url: str) -> tuple[Entry, float | None] | None:
        """The entry of a link that is queued, with its priority, or leased, with None."""
        key, origin = link_id(url)[:8], origin_of(url)
        packed = self.redis.hget(f"{self.prefix}entries:{key[:2].hex()}", str(int.from_bytes(key[2:])))
        if packed is None:
            return None
        score = self.redis.zscore(f"{self.prefix}queue:{origin}", key + url[len(origin) :].encode())
        return Entry.unpack(cast(bytes, packed)), None if score is None else score // _AGES / _RANKS

    def host_trouble(self, origin: str) -> str | None:
        """Why the origin's last request failed, unless it has answered since."""
        failures, reason = cast(list[bytes], self.redis.hmget(f"{SHARED_PREFIX}health:{origin}", "failures", "reason"))
        return reason.decode() if failures else None

    def troubled_hosts(self, limit: int = 20) -> dict[str, str]:
        """Origins with queued links that are not answering, with the reasons."""
        waiting = cast(list[bytes], self.redis.zrange(self.prefix + "waiting", -limit, -1))
        troubles = ((origin.decode(), self.host_trouble(origin.decode())) for origin in waiting)
        return {origin: reason for origin, reason in troubles if reason}

    def workers(self) -> dict[str, dict[str, Any]]:
        """The living workers' descriptions, by id."""
        ids = [worker.decode() for worker in cast(set[bytes], self.redis.smembers(self.prefix + "workers"))]
        found = self.redis.mget([f"{SHARED_PREFIX}worker:{worker}" for worker in ids]) if ids else []
        return {worker: json.loads(description) for worker, description in zip(ids, found, strict=True) if description}

    def declare_dead(self, worker: str) -> None:
        """Let the worker's leases be reclaimed without waiting for its heartbeat to run out."""
        self.redis.delete(f"{SHARED_PREFIX}worker:{worker}")

    def delete(self, *, keep_pushed_seeds: bool = False) -> None:
        cursor = None
        while cursor != 0:
            cursor, keys = self.redis.scan(cursor or 0, match=self.prefix + "*", count=5000)
            if keys:
                self.redis.unlink(*keys)
        if not keep_pushed_seeds:
            self.redis.unlink(self.seed_list)


def link_arguments(links: Iterable[Link]) -> list[Argument]:
    arguments: list[Argument] = []
    for url, priority, entry, again in links:
        arguments += (link_id(url), float(priority), entry.pack(), site_of(origin_of(url)), int(again))
    return arguments
