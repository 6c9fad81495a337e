"""The changes to a frontier that one process at a time makes, under a lock: mending, spilling and beginning a round."""

import contextlib
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from redis import RedisError, ResponseError

from crawler.frontier.frontier import Frontier
from crawler.frontier.leases import SEND_WITHIN_SECONDS
from crawler.frontier.links import Entry, Link, link_id
from crawler.frontier.scripts import Argument


class DeposedError(Exception):
    """Another process has the lock, or Redis has restarted since it was taken."""


class Done(NamedTuple):
    url: str
    site: str
    requests: int  # charged to the present budget


class Stewardship:
    """Held within a `with` block. Each call renews the lock, and raises DeposedError if it is gone.

    steward.lua describes the steps.
    """

    def __init__(self, frontier: Frontier) -> None:
        self._frontier, self._token = frontier, secrets.token_hex(8)

    def __enter__(self) -> Self:
        self._step("take")
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(RedisError, DeposedError):  # then it runs out
            self._step("give_up")

    def keep(self) -> None:
        self._step("keep")

    def mark_done(self, outcomes: Iterable[Done]) -> None:
        self._step("mark_done", *(part for url, site, requests in outcomes for part in (link_id(url), site, requests)))

    def declare_whole(self, status: str, halt: str) -> None:
        """Redis may have forgotten requests under way, so each host's delay runs from when the last may be sent."""
        self._step("declare_whole", status, halt, round(1000 * SEND_WITHIN_SECONDS))

    def count_round(self, number: int, revision: int) -> None:
        self._step("count_round", number, revision)

    def note_round_queued(self, number: int, first_priority: float) -> None:
        self._step("note_round_queued", number, first_priority)

    def sample(self, origins: Sequence[str], rate: float) -> list[float]:
        return [float(score) for score in self._step("sample", rate, *origins)]

    def lowest(self, origins: Sequence[str], cutoff: float, limit: int) -> list[Link]:
        found = self._step("lowest", cutoff, limit, *origins)
        return [Link(link[8:].decode(), float(priority), Entry.unpack(entry)) for link, priority, entry in found]

    def evict(self, links: Iterable[Link]) -> None:
        self._step("evict", *(part for link in links for part in (link_id(link.url), link.priority)))

    def note_spilled(self, best: Mapping[str, float | None]) -> None:
        parts = ((origin, "" if priority is None else priority) for origin, priority in best.items())
        self._step("note_spilled", *(part for pair in parts for part in pair))

    def hungry_origins(self, limit: int) -> list[str]:
        return [origin.decode() for origin in self._step("hungry_origins", limit)]

    def _step(self, step: str, *arguments: Argument) -> Any:
        try:
            return self._frontier.run("steward", self._token, step, *arguments)
        except ResponseError as error:
            if str(error).startswith("DEPOSED"):
                raise DeposedError from None
            raise
