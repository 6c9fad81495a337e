"""Pausing, resuming, pruning and deleting a crawl."""

import time
from itertools import islice

from crawler.crawl import Crawl
from crawler.errors import TopichoundError
from crawler.frontier.leases import LIFETIME_SECONDS
from crawler.store.changes import setting


def pause(crawl: Crawl) -> None:
    """Workers store the pages under way, and then wait."""
    if crawl.frontier.state().status not in {"running", "paused"}:
        raise TopichoundError(f"'{crawl.name}' has ended, so there is nothing to pause")
    crawl.frontier.set_status("paused")


def resume(crawl: Crawl) -> None:
    if crawl.frontier.state().status == "paused":
        crawl.frontier.set_status("running")


def prune(crawl: Crawl) -> int:
    """Free the text and the originals of the pages that were not kept. Returns their number."""
    pages, count = crawl.store.pages, 0
    dropped = {"kept": False, "pruned": {"$ne": True}}
    found = pages.find(dropped, {"_id": 1})
    while urls := [page["_id"] for page in islice(found, 1000)]:
        # A running crawl may have judged some of them again meanwhile.
        count += pages.update_many(
            {"_id": {"$in": urls}, **dropped}, setting({"pruned": True, "text": ""})
        ).modified_count
        crawl.store.originals.delete(pages.distinct("_id", {"_id": {"$in": urls}, "pruned": True}))
    return count


def delete(crawl: Crawl) -> None:
    """Remove everything of the crawl, once its workers have let go of it."""
    crawl.frontier.set_status("deleted")
    deadline = time.monotonic() + 2 * LIFETIME_SECONDS
    while crawl.frontier.workers() and time.monotonic() < deadline:
        time.sleep(0.05)
    crawl.frontier.delete()
    crawl.store.delete()
