"""Moves the lowest links from Redis to MongoDB when the queue outgrows its memory, and brings them back in turn."""

import logging
from typing import Any

from crawler.crawl import Crawl
from crawler.frontier.links import Link
from crawler.frontier.stewardship import Stewardship
from crawler.limits import MEGABYTE
from crawler.steps import steps

logger = logging.getLogger(__name__)

_SHARE_OF_MAXMEMORY = 0.8  # queues give way when all of Redis's data passes it
_LEAST_BUDGET = 16 * 1024
_SPILL_DOWN_TO = 0.75
_SAMPLES = 5000
_ORIGINS_PER_STEP = 200
_LINKS_PER_STEP = 2000
_FEWEST_RESTORED, _MOST_RESTORED = 16, 1000  # per origin
_TYPICAL_LINK_BYTES = 200


def queue_budget(crawl: Crawl, queued_bytes: int) -> float:
    """The bytes that the crawl's queue may take now."""
    budget = crawl.options.queue_memory * MEGABYTE
    memory = crawl.frontier.memory()
    if memory.most:
        budget = min(budget, queued_bytes + _SHARE_OF_MAXMEMORY * memory.most - memory.used)
    return max(budget, _LEAST_BUDGET)


def spill(crawl: Crawl, lock: Stewardship) -> int:
    """Bring the queue within its budget, if it is not. Each origin keeps its best link. Returns the number moved."""
    state = crawl.frontier.state()
    budget = queue_budget(crawl, state.queued_bytes)
    if state.queued_bytes <= budget:
        return 0
    excess = 1 - _SPILL_DOWN_TO * budget / state.queued_bytes
    cutoff = _score_below_which(crawl, lock, excess * state.queued, min(_SAMPLES / max(state.queued, 1), 1))
    moved = 0
    for origins in steps(crawl.frontier.origins(), _ORIGINS_PER_STEP):
        while links := lock.lowest(origins, cutoff, _LINKS_PER_STEP):
            crawl.store.spilled.put(links)
            lock.evict(links)
            moved += len(links)
    logger.debug("%s: moved %d links to MongoDB", crawl.name, moved)
    return moved


def restore(crawl: Crawl, lock: Stewardship) -> None:
    """Bring back links of the origins whose best link is now in MongoDB."""
    origins = lock.hungry_origins(_ORIGINS_PER_STEP)
    if not origins:
        return
    queued_bytes = crawl.frontier.state().queued_bytes
    room = (queue_budget(crawl, queued_bytes) - queued_bytes) / _TYPICAL_LINK_BYTES / 2
    count = int(min(max(room / len(origins), _FEWEST_RESTORED), _MOST_RESTORED))
    returning: dict[Any, Link] = {}
    next_best: dict[str, float | None] = {}
    for origin in origins:
        best = crawl.store.spilled.best(origin, count + 1)
        next_best[origin] = best.popitem()[1].priority if len(best) > count else None
        returning |= best
    crawl.frontier.add(list(returning.values()))  # through the journal, as Redis may yet lose them
    lock.keep()
    crawl.store.spilled.remove(list(returning))
    lock.note_spilled(next_best)


def _score_below_which(crawl: Crawl, lock: Stewardship, count: float, rate: float) -> float:
    """The queue score with about `count` links under it, from a sample of each origin's queue at this rate."""
    origins = steps(crawl.frontier.origins(), _ORIGINS_PER_STEP)
    scores = sorted(score for some in origins for score in lock.sample(some, rate))
    return scores[min(int(count * rate), len(scores) - 1)] if scores else 0
