"""The upkeep of one crawl's frontier, which every worker offers to do and one at a time does."""

import contextlib
import logging
import time
from collections.abc import Callable

from crawler.crawl import Crawl
from crawler.frontier.stewardship import DeposedError, Stewardship
from crawler.recovery.rebuild import mend
from crawler.recovery.room import refuse_eviction, shortage
from crawler.recovery.spill import queue_budget, restore, spill
from crawler.refresh.rounds import begin_round

logger = logging.getLogger(__name__)

_ROOM_CHECK_SECONDS = 2
_FUTILE_SPILL_SECONDS = 30


class Steward:
    """Blocking code, for one thread at a time. `tend` may be repeated after an outage."""

    def __init__(self, crawl: Crawl) -> None:
        refuse_eviction(crawl.frontier)
        self._lock = Stewardship(crawl.frontier)
        self._next_room_check = self._next_spill = 0.0
        self._shortage: str | None = None

    def tend(self, crawl: Crawl) -> None:
        if time.monotonic() >= self._next_room_check:
            self._watch_room(crawl)
            self._next_room_check = time.monotonic() + _ROOM_CHECK_SECONDS
        state = crawl.frontier.state()
        must_spill = time.monotonic() >= self._next_spill and state.queued_bytes > queue_budget(
            crawl, state.queued_bytes
        )
        if not state.is_intact:
            _if_unlocked(self._lock, lambda: mend(crawl, self._lock))
        elif state.is_refresh_due:
            _if_unlocked(self._lock, lambda: begin_round(crawl, self._lock, revisits_all=False))
        elif must_spill or state.has_hungry_origins:
            _if_unlocked(self._lock, lambda: self._balance(crawl, must_spill))

    def _balance(self, crawl: Crawl, must_spill: bool) -> None:
        if must_spill and not spill(crawl, self._lock):  # every origin is down to its best link
            self._next_spill = time.monotonic() + _FUTILE_SPILL_SECONDS
        restore(crawl, self._lock)

    def _watch_room(self, crawl: Crawl) -> None:
        if lack := shortage(crawl):
            crawl.frontier.hold(lack, 3 * _ROOM_CHECK_SECONDS)
            if lack != self._shortage:
                logger.warning("'%s' is paused: %s. It then goes on by itself.", crawl.name, lack)
        elif self._shortage:
            logger.info("There is room again, so '%s' goes on.", crawl.name)
        self._shortage = lack


def make_whole(crawl: Crawl) -> None:
    """For a command that is about to change the frontier: mend it if need be, or wait for the worker that does."""
    lock = Stewardship(crawl.frontier)
    while not (state := crawl.frontier.state()).is_intact and state.status not in {"missing", "deleted"}:
        if not _if_unlocked(lock, lambda: mend(crawl, lock)):
            time.sleep(0.2)


def begin_refresh(crawl: Crawl) -> None:
    """Queue every stored page for another visit."""
    lock = Stewardship(crawl.frontier)
    while not _if_unlocked(lock, lambda: begin_round(crawl, lock, revisits_all=True)):
        time.sleep(0.2)


def _if_unlocked(lock: Stewardship, job: Callable[[], None]) -> bool:
    """False if another process has the lock, or took it over."""
    with contextlib.suppress(DeposedError), lock:
        job()
        return True
    return False
