"""One worker's side of the frontier: lease, release, ack and heartbeat."""

import json
import os
import secrets
import socket
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from crawler.frontier.frontier import Frontier, link_arguments
from crawler.frontier.links import Entry, Kind, Lease, Link
from crawler.frontier.scripts import Argument, in_chunks

LIFETIME_SECONDS = 15.0  # without a heartbeat
HEARTBEAT_SECONDS = 2.0
SEND_WITHIN_SECONDS = 4.0  # of asking for the lease, or the request is not sent
NO_LIMIT = 2**31


@dataclass(frozen=True, slots=True)
class Grant:
    """New leases, and news of the crawl."""

    leases: list[Lease]
    status: str  # also lost, until it is mended, and due, until its refresh has begun
    revision: int
    scope_length: int
    cookie_count: int
    pushed_seeds: int
    ending: str  # why there is nothing more to do, if so
    seconds_until_due: float
    mended_at: int
    needs_steward: bool


class Release(NamedTuple):
    """The end of a request. The lease is held until its ack, or queued again as a retry or as it was."""

    lease: Lease
    health: Literal["up", "down", "unasked"] = "up"
    fate: Literal["hold", "retry", "return"] = "hold"
    reason: str = ""
    retry_after: float = 0


class Ack(NamedTuple):
    lease: Lease
    refund: bool = False  # it was no page request after all
    content: Literal["new", "barren", ""] = ""


class Leaseholder:
    def __init__(self, frontier: Frontier, lifetime: float = LIFETIME_SECONDS) -> None:
        self.id = secrets.token_hex(8)
        self._frontier, self._run = frontier, frontier.run
        self._lifetime = lifetime
        self.outcomes = Counter[str]()  # stored so far, by status; heartbeats publish them

    def heartbeat(self, held: Iterable[Lease]) -> None:
        """Stay alive, keeping only the leases in `held`. Call it before the first lease, and never during one."""
        description = json.dumps({"machine": socket.gethostname(), "pid": os.getpid(), "outcomes": dict(self.outcomes)})
        self._run("heartbeat", self.id, round(self._lifetime * 1000), description, *(lease.id for lease in held))

    def leave(self) -> None:
        """Hand back every lease."""
        self._run("heartbeat", self.id, 0, "")

    def lease(self, room: int, window: int = NO_LIMIT, floor: float = 0, releases: Sequence[Release] = ()) -> Grant:
        """Report the requests that are over, and lease more, in one round trip."""
        asked = time.monotonic()
        status, revision, scope, cookies, seeds, ending, wait, now, mended_at, needs_steward, granted = self._run(
            "lease", self.id, len(releases), *_release_arguments(releases), room, window, float(floor)
        )
        self._frontier.set_clock(now)
        leases = [
            Lease(
                url=link[8:].decode(),
                priority=float(priority),
                entry=Entry.unpack(entry) if entry else Entry(Kind.ROBOTS),
                robots_stamp=stamp,
                set_aside=set_aside.decode(),
                granted=asked,
                id=link,
            )
            for link, priority, entry, stamp, set_aside in granted
        ]
        news = (revision, scope, cookies, seeds, ending.decode(), wait / 1000, mended_at, bool(needs_steward))
        return Grant(leases, status.decode(), *news)

    def release(self, releases: Iterable[Release]) -> None:
        ended = list(releases)
        self._run("release", self.id, len(ended), *_release_arguments(ended))

    def ack(self, acks: Sequence[Ack], links: Sequence[Link] = ()) -> list[str]:
        """End leases and add their links, which are in the journal. Returns the URLs that were already requested."""
        *earlier, last = list(in_chunks(links)) or [()]
        requested = [url for chunk in earlier for url in self._frontier.offer(chunk)]  # no ack before its links
        arguments: list[Argument] = []
        for lease, refund, content in acks:
            arguments += (lease.id, int(refund), content)
        positions = self._run("ack", self.id, len(acks), *arguments, *link_arguments(last))
        return requested + [last[at].url for at in positions]

    def begin_ending(self) -> bytes | None:
        """A ticket for `end`, if the crawl has nothing more to do and no other worker is ending it."""
        ticket: bytes | None = self._run("finish", self.id, "", "")
        return ticket

    def end(self, ticket: bytes, failure: str = "") -> bool:
        """End the crawl, unless links or options have changed since the ticket."""
        has_ended = bool(self._run("finish", self.id, ticket, failure))
        self._frontier.record_standing()
        return has_ended


def _release_arguments(releases: Iterable[Release]) -> list[Argument]:
    arguments: list[Argument] = []
    for lease, health, fate, reason, retry_after in releases:
        arguments += (lease.id, health, reason, round(retry_after * 1000), fate)
    return arguments
