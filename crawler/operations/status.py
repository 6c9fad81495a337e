"""How a crawl stands."""

from dataclasses import dataclass
from typing import Any

from crawler.crawl import Crawl
from crawler.frontier.frontier import State
from crawler.strategies import strategy_for

_ENDINGS = {
    "exhausted": "no links are left",
    "budget": "its page budget is spent",
    "site budget": "every site with links left has had its --max-pages-per-site",
    "hosts unavailable": "the hosts of the remaining links do not answer, or asked for a long pause",
}


@dataclass(frozen=True, slots=True)
class Progress:
    state: State
    queued: int  # in Redis and in MongoDB
    fetched: int
    kept: int  # as a query shows them: one copy of each
    duplicates: int
    harvest_rate: float  # the share of the fetched pages that were relevant


def progress(crawl: Crawl) -> Progress:
    count = crawl.store.pages.count_documents
    state = crawl.frontier.state()
    fetched = count({"status": "fetched"})
    kept, duplicates = count({"kept": True, "hidden": False}), count({"duplicate_of": {"$gt": ""}})
    relevant = kept + count({"kept": True, "hidden": True})
    return Progress(
        state,
        state.queued + crawl.store.spilled.count(),
        fetched,
        kept,
        duplicates,
        min(relevant / max(fetched, 1), 1.0),
    )


def status_word(state: State) -> str:
    """The status as users see it."""
    if state.status != "running":
        return state.status
    return "paused" if state.shortage else "running" if state.is_intact else "recovering"


def refreshed(crawl: Crawl) -> dict[str, int]:
    """What the latest refresh has found."""
    pages, number = crawl.store.pages, crawl.store.journal.standing().round
    finding = {"$cond": [{"$eq": ["$finding_round", number]}, "$finding", "unchanged"]}
    counts = pages.aggregate([{"$match": {"status": "fetched", "round": number}}, {"$sortByCount": finding}])
    return dict.fromkeys(["new", "changed", "vanished", "unchanged"], 0) | {c["_id"]: c["count"] for c in counts}


def ending_of(state: State) -> str | None:
    """Why an ended crawl stopped, in words."""
    return (state.failure or _ENDINGS.get(state.ending, state.halt)) if state.status == "ended" else None


def overview(crawl: Crawl) -> dict[str, Any]:
    now, workers = progress(crawl), len(crawl.frontier.workers())
    status = status_word(now.state)
    return {
        "name": crawl.name,
        "status": "idle" if status in {"running", "recovering"} and not workers else status,
        "ending": ending_of(now.state),
        "requests": now.state.requests,
        "fetched": now.fetched,
        "kept": now.kept,
        "duplicates": now.duplicates,
        "harvest_rate": now.harvest_rate,
        "queued": now.queued,
        "spilled": now.queued - now.state.queued,
        "refreshes": now.state.round,
        "shortage": now.state.shortage or None,
        "leased": now.state.leased,
        "workers": workers,
    }


def details(crawl: Crawl) -> dict[str, Any]:
    options = crawl.options
    return overview(crawl) | {
        "max_pages": options.max_pages,
        "delay": options.delay,
        "every": options.every or None,
        "needs_javascript": needing_javascript(crawl),
        "not_fetched": not_fetched(crawl),
        "hosts_not_answering": crawl.frontier.troubled_hosts(),
        **strategy_for(crawl).describe(),
    }


def needing_javascript(crawl: Crawl) -> dict[str, int]:
    """Pages whose content, or whose pager, needs JavaScript."""
    counts = {part: crawl.store.pages.count_documents({"needs_javascript": part}) for part in ("content", "pager")}
    return {part: count for part, count in counts.items() if count}


def not_fetched(crawl: Crawl, limit: int = 10) -> dict[str, int]:
    """The commonest reasons why a URL gave no page, with their counts."""
    match = {"$match": {"status": {"$in": ["failed", "refused", "skipped", "unreadable", "noindex"]}}}
    groups = crawl.store.pages.aggregate([match, {"$sortByCount": "$reason"}, {"$limit": limit}])
    return {group["_id"]: group["count"] for group in groups}


def failure_of(crawl: Crawl) -> str | None:
    """Why an ended crawl counts as failed, if it does."""
    pages = crawl.store.pages
    if failure := crawl.frontier.state().failure:
        return failure
    if pages.find_one({"status": {"$in": ["fetched", "noindex"]}}, {"_id": 1}):
        return None
    causes = {
        page["_id"]: page["reason"] for page in pages.find({"status": {"$ne": "listing"}}).sort("depth").limit(20)
    }
    causes = crawl.frontier.troubled_hosts() | causes or {page["_id"]: page["reason"] for page in pages.find().limit(3)}
    shown = sorted(causes.items(), key=lambda cause: cause[1].startswith("to "))[:3]
    if not shown:
        return "it has no entry point; add one with --seed URL"
    return "could fetch none of its entry points: " + "; ".join(f"{url}: {reason}" for url, reason in shown)
