"""One crawl's frontier, as commands and strategies see it. Workers lease from it through `leases.Leaseholder`."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast

from redis import Redis
from redis.exceptions import NoPermissionError

from crawler.errors import TopichoundError
from crawler.frontier.links import FORMAT, Entry, Link, link_id
from crawler.frontier.scripts import SHARED_PREFIX, Argument, Scripts, crawl_prefix, in_chunks
from crawler.options import CrawlOptions
from crawler.scope import site_of
from crawler.store.journal import Addition, Journal, Standing
from dedup.urls import origin_of

_RANKS, _AGES = 2**20, 2**32  # as in common.lua
_NUMBERS = ("requests", "queued", "leased", "queued_bytes", "round", "mended_at")
_STANDING = ("status", "ending", "halt", "failure", "is_periodic")


@dataclass(frozen=True, slots=True)
class State:
    status: str  # running, paused, ended, deleted, or missing if neither server knows the crawl
    ending: str  # exhausted, budget, site budget, halted or hosts unavailable
    halt: str  # the strategy's reason for stopping
    failure: str  # the strategy's reason for failing
    is_periodic: bool
    requests: int
    queued: int  # in Redis
    leased: int
    queued_bytes: int
    round: int  # refreshes queued so far
    mended_at: int  # in ms; 0 if it never was
    is_intact: bool  # if not, the counters may be behind, and the fields before them are from MongoDB
    whole_at: datetime | None  # the last moment at which it is known to have been intact
    is_refresh_due: bool
    has_hungry_origins: bool  # their best links are in MongoDB
    shortage: str  # the lack of room that holds the crawl


class Memory(NamedTuple):
    """Of the whole Redis server."""

    used: int = 0
    most: int = 0  # 0: no limit
    policy: str = ""


class Frontier:
    """With a journal, all that is needed to rebuild it is written to MongoDB too."""

    def __init__(self, redis: Redis, name: str, journal: Journal | None = None) -> None:
        self.redis, self.name, self._journal = redis, name, journal
        self.prefix = crawl_prefix(name)
        self.seed_list = f"{name}:start_urls"
        self.run = Scripts(redis, name)
        self._clock_offset: float | None = None

    def open(self, options: CrawlOptions, revision: int) -> None:
        """Register the options that scripts enforce, and reopen the crawl. A paused crawl stays paused."""
        before = self.state()
        is_new = not before.is_intact and before.status in {"missing", "deleted"}
        self._register("create" if is_new else "reopen", options, revision)
        if not self.record_standing() and self._journal and before.status != "paused":
            self._journal.note(status="running", halt="")

    def configure(self, options: CrawlOptions, revision: int) -> None:
        self._register("configure", options, revision)

    def state(self) -> State:
        is_intact, is_refresh_due, is_hungry, shortage, fields = self.run("state")
        stored = {field.decode(): value.decode() for field, value in zip(fields[::2], fields[1::2], strict=True)}
        if int(stored.get("format", FORMAT)) > FORMAT:
            raise TopichoundError(f"a newer Topichound wrote the frontier of '{self.name}'; upgrade to use it")
        if is_intact or not self._journal:
            ending, halt, failure = (stored.get(field, "") for field in ("ending", "halt", "failure"))
            standing = Standing(stored.get("status", "missing"), ending, halt, failure, int(stored.get("every", 0)) > 0)
        else:
            standing = self._journal.standing()
        numbers: dict[str, Any] = {field: int(stored.get(field, 0)) for field in _NUMBERS}
        return State(
            **{field: getattr(standing, field) for field in _STANDING},
            **numbers,
            is_intact=bool(is_intact),
            whole_at=datetime.fromtimestamp(int(stored["whole_at"]) / 1000, UTC) if "whole_at" in stored else None,
            is_refresh_due=bool(is_refresh_due),
            has_hungry_origins=bool(is_hungry),
            shortage=shortage.decode(),
        )

    def record_standing(self) -> bool:
        """Copy the status to MongoDB, unless the frontier is not intact. Whoever writes last leaves it right."""
        recorded = None
        while self._journal and (state := self.state()).is_intact:
            standing = {field: getattr(state, field) for field in _STANDING}
            if standing == recorded:
                return True
            self._journal.note(**standing)
            recorded = standing
        return False

    def has_work(self) -> bool:
        """Whether a worker should be on this crawl. Pushed entry points reopen one that has ended."""
        state = self.state()
        if state.status != "ended":
            return state.status in {"running", "paused"}
        is_overdue = state.is_refresh_due or (state.is_periodic and not state.is_intact)
        return is_overdue or bool(self.redis.exists(self.seed_list))

    def set_status(self, status: str) -> None:
        self._set("status", status)

    def halt(self, reason: str) -> None:
        """End the crawl once the pages under way are stored. Its queue stays."""
        self._set("halt", reason)

    def hold(self, shortage: str, seconds: float) -> None:
        self.run("hold", shortage, round(1000 * seconds))

    def now(self) -> datetime:
        """The time by Redis's clock, which is the only one that all workers share."""
        if self._clock_offset is None:
            seconds, microseconds = self.redis.time()
            self.set_clock(seconds * 1000 + microseconds // 1000)
        return datetime.fromtimestamp(time.monotonic() + (self._clock_offset or 0), UTC)

    def set_clock(self, milliseconds: int) -> None:
        self._clock_offset = milliseconds / 1000 - time.monotonic()

    def memory(self) -> Memory:
        try:
            info = self.redis.info("memory")
        except NoPermissionError:
            return Memory()
        used = info["used_memory"] - info.get("mem_not_counted_for_evict", 0)
        return Memory(used, info.get("maxmemory", 0), info.get("maxmemory_policy", ""))

    def add(self, links: Sequence[Link]) -> list[str]:
        """Queue the new links and raise the queued ones. Returns the URLs that were already requested."""
        if self._journal and links:
            self._journal.append(Addition(self.now(), links))
        return self.offer(links)

    def offer(self, links: Sequence[Link]) -> list[str]:
        """Like `add`, for links that MongoDB can already give again."""
        return [chunk[at].url for chunk in in_chunks(links) for at in self.run("add", *link_arguments(chunk))]

    def set_priorities(self, priorities: Iterable[tuple[str, float]]) -> None:
        """Move queued links up or down. URLs that are not queued are ignored."""
        for chunk in in_chunks(list(priorities)):
            self.run("prioritise", *(part for url, priority in chunk for part in (link_id(url), float(priority))))

    def widen(self, sites: Iterable[str] = (), named_hosts: Iterable[str] = ()) -> None:
        items = [*(f"site {site}" for site in sites), *(f"host {host}" for host in named_hosts)]
        for chunk in in_chunks(items):
            if self._journal:
                self._journal.append(Addition(self.now(), scope=chunk))
            self.extend_scope(chunk)

    def extend_scope(self, items: Sequence[str]) -> None:
        for chunk in in_chunks(items):
            self.run("widen", *chunk)

    def scope_items(self, start: int = 0) -> list[str]:
        return [item.decode() for item in cast(list[bytes], self.redis.lrange(self.prefix + "scope", start, -1))]

    def origins(self) -> Iterator[str]:
        """Every origin that has had a link queued."""
        return (origin.decode() for origin, _ in self.redis.hscan_iter(self.prefix + "sites", count=1000))

    def queued(self) -> Iterator[tuple[str, float]]:
        """Every URL that is queued in Redis with its priority, in no order."""
        for origin in self.origins():
            for member, score in self.redis.zscan_iter(f"{self.prefix}queue:{origin}", count=1000):
                yield origin + member[8:].decode(), score // _AGES / _RANKS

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

    def _register(self, purpose: str, options: CrawlOptions, revision: int) -> None:
        self.run(
            "reopen",
            *(purpose, revision, "format", FORMAT, "agent", options.robots_agent),
            *("delay", round(options.delay * 1000), "every", round(options.every * 1000)),
            *("max_pages", options.max_pages, "max_pages_per_site", options.max_pages_per_site),
        )

    def _set(self, field: str, value: str) -> None:
        if self._journal:
            self._journal.note(**{field: value})
        self.run("set", field, value)


def link_arguments(links: Iterable[Link]) -> list[Argument]:
    arguments: list[Argument] = []
    for url, priority, entry, again in links:
        arguments += (link_id(url), float(priority), entry.pack(), site_of(origin_of(url)), int(again))
    return arguments
