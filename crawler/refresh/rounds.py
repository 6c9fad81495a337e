"""Beginning a round: a new budget, and the stored pages back in the queue."""

import logging

from crawler.crawl import Crawl
from crawler.frontier.links import Entry, Link
from crawler.frontier.stewardship import Stewardship
from crawler.recovery.spill import spill
from crawler.refresh import priorities
from crawler.servers.connections import Document
from crawler.steps import steps
from crawler.store.journal import Standing

logger = logging.getLogger(__name__)

REVISIT_FIELDS = ["entry", "depth", "status", "hub", "page_type", "kept", "round", "vanished_at"]

_PAGES_PER_STEP = 2000
_CHILDREN_OF_A_HUB = 2


def begin_round(crawl: Crawl, lock: Stewardship, *, revisits_all: bool) -> None:
    """Redis counts a round only once it is wholly queued, so an interrupted beginning is repeated."""
    frontier, store = crawl.frontier, crawl.store
    state = frontier.state()
    if not revisits_all and not state.is_refresh_due:  # another worker was first
        return
    store.journal.begin_round(state.round + 1, revisits_all=revisits_all)
    options, revision = store.load()
    lock.count_round(state.round + 1, revision)
    _mark_hubs(crawl, lock)
    count = queue_revisits(crawl, lock, store.journal.standing())
    frontier.open(options, revision)
    logger.info("Refreshing '%s': %d stored URLs to revisit.", crawl.name, count)


def queue_revisits(crawl: Crawl, lock: Stewardship, standing: Standing) -> int:
    """Queue the pages that this round has still to visit. They need no journal, as this finds them again."""
    wanted: Document = {"round": {"$lt": standing.round}, "status": {"$nin": ["refused", "skipped"]}}
    if not standing.revisits_all:
        wanted["due"] = {"$not": {"$gt": standing.round}}
    count = 0
    for pages in steps(crawl.store.pages.find(wanted, REVISIT_FIELDS), _PAGES_PER_STEP):
        crawl.frontier.offer([revisit(page, priorities.of_revisit(page, standing.round)) for page in pages])
        count += len(pages)
        lock.keep()
        spill(crawl, lock)
    lock.note_round_queued(standing.round, priorities.FIRST)
    return count


def revisit(page: Document, priority: float) -> Link:
    entry = Entry.unpack(page["entry"])._replace(barren=0, crashes=0, attempts=0, is_revisit=True)
    return Link(page["_id"], priority, entry, again=True)


def _mark_hubs(crawl: Crawl, lock: Stewardship) -> None:
    pages = crawl.store.pages
    children = {"$group": {"_id": "$parent", "children": {"$sum": 1}}}
    parents = pages.aggregate([children, {"$match": {"children": {"$gte": _CHILDREN_OF_A_HUB}}}], allowDiskUse=True)
    for keys in steps((parent["_id"] for parent in parents if parent["_id"]), _PAGES_PER_STEP):
        pages.update_many({"key": {"$in": keys}, "hub": {"$ne": True}}, {"$set": {"hub": True}})
        lock.keep()
