"""Notices that a server is about to run out of room. MongoDB aborts on a full disk, so a crawl stops short of it."""

import contextlib

from pymongo.errors import OperationFailure

from crawler.crawl import Crawl
from crawler.errors import TopichoundError
from crawler.frontier.frontier import Frontier
from crawler.limits import MEGABYTE

LEAST_FREE_DISK = 256 * MEGABYTE  # MongoDB's journal grows by files of 100 MB
_FULL_MEMORY = 0.95


def shortage(crawl: Crawl) -> str | None:
    """Why no more pages may be fetched for now."""
    memory = crawl.frontier.memory()
    if memory.most and memory.used > _FULL_MEMORY * memory.most:
        return f"Redis has used up its {memory.most // MEGABYTE} MB; raise its maxmemory, or delete a crawl"
    with contextlib.suppress(OperationFailure, KeyError):  # a hosted server may not say
        disk = crawl.store.pages.database.command("dbStats")
        if 0 <= disk["fsTotalSize"] - disk["fsUsedSize"] < min(LEAST_FREE_DISK, disk["fsTotalSize"]):
            return f"MongoDB's disk has under {LEAST_FREE_DISK // MEGABYTE} MB free; make room on it"
    return None


def refuse_eviction(frontier: Frontier) -> None:
    memory = frontier.memory()
    if memory.most and memory.policy.startswith("allkeys"):
        raise TopichoundError(
            f"Redis's maxmemory-policy is {memory.policy}, which would drop links unnoticed; set it to noeviction"
        )
