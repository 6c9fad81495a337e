"""Mends a frontier from MongoDB after Redis has restarted, failed over or lost its data.

Scripts are atomic, so whatever Redis still has is the frontier as it stood at some moment. What MongoDB has learned
since that moment is played onto it. If Redis has nothing, that is everything.
"""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from crawler.crawl import Crawl
from crawler.frontier.links import Link
from crawler.frontier.stewardship import Done, Stewardship
from crawler.recovery.spill import spill
from crawler.refresh.rounds import queue_revisits
from crawler.steps import steps
from crawler.store.journal import Addition

logger = logging.getLogger(__name__)

_OVERLAP = timedelta(minutes=1)  # between reading a page and its ack; after a longer wait it is fetched again
_BEGINNING = datetime.fromtimestamp(0, UTC)
_GONE = {"missing", "deleted"}
_PAGES_PER_STEP = 2000
_PARTS_PER_STEP = 20


def mend(crawl: Crawl, lock: Stewardship) -> None:
    """Safe to interrupt and to repeat. Nothing is leased until it is complete."""
    frontier, store = crawl.frontier, crawl.store
    state, standing = frontier.state(), store.journal.standing()
    if state.is_intact or standing.status in _GONE:
        return
    since = state.whole_at - _OVERLAP if state.whole_at else _BEGINNING
    if not state.whole_at:
        logger.warning("Redis has lost the frontier of '%s'. Rebuilding it from MongoDB.", crawl.name)
    options, revision = store.load()
    crawl = Crawl(options, revision, store, frontier)
    if not state.whole_at:
        store.spilled.clear()  # the journal has them all
    frontier.configure(options, revision)
    lock.count_round(standing.round, revision)

    # Pages first: a page that is stored has its links in the journal already.
    # Where Redis has queued this round, the pages of earlier ones are in its queue on purpose.
    recent = {"checked_at": {"$gte": since}, "round": {"$gte": state.round}}
    pages = store.pages.find(recent, {"site": 1, "requests": 1, "round": 1})
    for step in steps(pages, _PAGES_PER_STEP):
        lock.mark_done(
            Done(page["_id"], page["site"], page["requests"] * (page["round"] == standing.round)) for page in step
        )
    for additions in steps(store.journal.additions(since), _PARTS_PER_STEP):
        frontier.extend_scope([item for addition in additions for item in addition.scope])
        frontier.offer([link for addition in additions for link in _still_wanted(crawl, addition)])
        lock.keep()
        spill(crawl, lock)
    for origins in steps(store.spilled.origins(), _PAGES_PER_STEP):
        lock.note_spilled(dict.fromkeys(origins, 1.0))  # restoring some finds out the true figure
    if state.round < standing.round:
        queue_revisits(crawl, lock, standing)
    if state.whole_at:  # an index that is lost altogether rebuilds itself
        _index_for_duplicates(crawl, since)

    standing = store.journal.standing()
    if standing.status in _GONE:
        return
    lock.declare_whole("paused" if standing.status == "paused" else "running", standing.halt)
    frontier.record_standing()
    if not state.whole_at:
        logger.info(
            "Rebuilt the frontier of '%s': %d links are queued.",
            crawl.name,
            frontier.state().queued + store.spilled.count(),
        )


def _still_wanted(crawl: Crawl, addition: Addition) -> Sequence[Link]:
    """A link that was to be fetched again is an ordinary one once it has been."""
    urls = [link.url for link in addition.links if link.again]
    if not urls:
        return addition.links
    since_then = crawl.store.pages.find({"_id": {"$in": urls}, "checked_at": {"$gt": addition.at}}, {"_id": 1})
    done = {page["_id"] for page in since_then}
    return [link for link in addition.links if link.url not in done]


def _index_for_duplicates(crawl: Crawl, since: datetime) -> None:
    from crawler.duplicates import CrawlDuplicates  # NumPy, which a command may not otherwise need

    frontier = crawl.frontier
    CrawlDuplicates(frontier.redis, frontier.prefix + "duplicates:", crawl.store.pages).rebuild(
        {"checked_at": {"$gte": since}}
    )
