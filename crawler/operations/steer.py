"""Pausing, resuming, pruning and deleting a crawl."""

import time

from crawler.crawl import Crawl
from crawler.errors import TopichoundError
from crawler.frontier.leases import LIFETIME_SECONDS
from crawler.steps import steps
from crawler.store.changes import setting
from crawler.store.crawls import CrawlStore


def pause(crawl: Crawl) -> None:
    """Workers store the pages under way, and then wait."""
    if crawl.frontier.state().status not in {"running", "paused"}:
        raise TopichoundError(f"'{crawl.name}' has ended, so there is nothing to pause")
    crawl.frontier.set_status("paused")


def resume(crawl: Crawl) -> None:
    if crawl.frontier.state().status == "paused":
        crawl.frontier.set_status("running")


def prune(crawl: Crawl) -> int:
    """Free the text and the originals of the pages that were not kept. Returns the number newly freed."""
    store, count = crawl.store, 0
    # Those pruned before are among them, which completes an interrupted run.
    for some in steps(store.pages.find({"kept": False}, {"_id": 1}), 1000):
        these = {"_id": {"$in": [page["_id"] for page in some]}}
        # A running crawl may have judged some of them again meanwhile.
        dropped = these | {"kept": False, "pruned": {"$ne": True}}
        count += store.pages.update_many(dropped, setting({"pruned": True, "text": ""})).modified_count
        store.originals.delete(store.pages.distinct("_id", these | {"pruned": True}))
    _prune_versions(store)
    return count


def _prune_versions(store: CrawlStore) -> None:
    """A version that was kept in its day stays, such as a ruling that a notice of withdrawal has replaced."""
    for some in steps(store.versions.find({"kept": False, "pruned": {"$ne": True}}, ["url"]), 1000):
        pruned = set(store.pages.distinct("_id", {"_id": {"$in": [old["url"] for old in some]}, "pruned": True}))
        names = [old["_id"] for old in some if old["url"] in pruned]
        store.earlier_originals.delete(names)
        store.versions.update_many({"_id": {"$in": names}}, {"$set": {"pruned": True, "text": ""}})


def delete(crawl: Crawl) -> None:
    """Remove everything of the crawl, once its workers have let go of it."""
    crawl.frontier.set_status("deleted")
    deadline = time.monotonic() + 2 * LIFETIME_SECONDS
    while crawl.frontier.workers() and time.monotonic() < deadline:
        time.sleep(0.05)
    crawl.frontier.delete()
    crawl.store.delete()
