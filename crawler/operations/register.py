"""Registering a crawl, or changing one."""

from collections.abc import Mapping, Sequence
from typing import Any

from crawler.crawl import Crawl
from crawler.errors import UsageError
from crawler.frontier.frontier import Frontier
from crawler.frontier.links import Entry, Link
from crawler.operations.entry_points import add_entry_points, take_pushed_seeds
from crawler.options import CrawlOptions, changed
from crawler.recovery.room import refuse_eviction
from crawler.recovery.steward import begin_refresh, make_whole
from crawler.scope import Scope
from crawler.seed_lists import entry_url
from crawler.servers.connections import Servers
from crawler.sources import Content
from crawler.steps import steps
from crawler.store.crawls import CrawlStore, asset_of
from crawler.strategies import strategy_for
from dedup.urls import host_of

_SCOPE_OPTIONS = ("include", "exclude", "max_depth", "confined", "allow_private")


def register(
    servers: Servers,
    name: str,
    changes: Mapping[str, Any],
    seeds: Sequence[str] = (),
    *,
    trusted: bool = True,
    refresh: bool = False,
) -> Crawl:
    """Create the crawl or replace some of its options, add entry points, and reopen it. Fetches nothing.

    `changes` has fields of CrawlOptions, with a Content wherever that has an Asset. The hosts of `trusted`
    entry points and samples may be private addresses. If anything is wrong, the crawl stays as it was.
    With `refresh`, its stored pages are queued for another visit.
    """
    store = CrawlStore(servers.database, name)
    frontier = Frontier(servers.redis, name, store.journal)
    refuse_eviction(frontier)
    previous, revision = store.load() if store.exists() else (None, 0)
    urls = list(dict.fromkeys(map(entry_url, seeds)))
    contents: list[Content] = []
    fields = _with_assets(dict(changes), contents)
    if isinstance(fields.get("like"), list):
        fields["like"] = [entry_url(sample) for sample in fields["like"]]
    options = changed(previous or CrawlOptions(), fields)

    if previous:
        make_whole(Crawl(previous, revision, store, frontier))
    is_refreshing = (before := frontier.state()).round > 0 and before.status != "ended"
    crawl = Crawl(options, revision + (options != previous), store, frontier)
    if options != previous:
        try:
            store.put_assets(contents)
            _check_labels(crawl)
            frontier.widen(named_hosts=map(host_of, fields.get("like", ())) if trusted else ())
            strategy_for(crawl).prepare(previous)
            if previous and previous.model != options.model:
                from crawler.labelling.stored import label_stored_pages

                label_stored_pages(crawl)
        except BaseException:
            if previous is None:
                store.delete()
                frontier.delete(keep_pushed_seeds=True)
            raise
        crawl = Crawl(options, store.save(options), store, frontier)

    if frontier.state().status == "missing":
        frontier.open(options, crawl.revision)
    scope_size = len(frontier.scope_items())
    add_entry_points(crawl, urls, trusted=trusted)
    take_pushed_seeds(crawl)
    if previous:
        _retry_failures(crawl)
        has_new_sites = options.confined and len(frontier.scope_items()) > scope_size
        if has_new_sites or any(getattr(previous, field) != getattr(options, field) for field in _SCOPE_OPTIONS):
            _offer_stored_links(crawl)
    if refresh and previous and not is_refreshing:  # an interrupted refresh just resumes
        begin_refresh(crawl)
        crawl = Crawl.load(servers, name)
    frontier.open(options, crawl.revision)  # last, so that no worker finds it open and empty
    return crawl


def _with_assets(value: Any, contents: list[Content]) -> Any:
    """`value` with an Asset in place of each Content, which is added to `contents`."""
    if isinstance(value, Content):
        contents.append(value)
        return asset_of(value)
    if isinstance(value, dict):
        return {key: _with_assets(item, contents) for key, item in value.items()}
    return [_with_assets(item, contents) for item in value] if isinstance(value, list) else value


def _check_labels(crawl: Crawl) -> None:
    if crawl.model and (unknown := [label for label in crawl.options.keep if label not in crawl.model.labels]):
        raise UsageError(f"--keep {unknown[0]}: the model's labels are {', '.join(crawl.model.labels)}")


def _retry_failures(crawl: Crawl) -> None:
    failures = crawl.store.pages.find({"retry": True}, {"entry": 1})
    for some in steps(failures, 5000):
        entries = ((page["_id"], Entry.unpack(page["entry"])._replace(crashes=0, attempts=0)) for page in some)
        crawl.frontier.add([Link(url, 0.3, entry, again=True) for url, entry in entries])


def _offer_stored_links(crawl: Crawl) -> None:
    """Queue the links that an earlier, narrower scope left out."""
    if crawl.options.is_structural:  # its pattern chooses the links
        return
    scope = Scope(crawl.options, crawl.frontier.scope_items())
    pages = crawl.store.pages.find({"links.0": {"$exists": True}}, {"links": 1, "depth": 1, "key": 1, "score": 1})
    for some in steps(pages, 200):
        links = {
            url: Link(url, page.get("score", 0) / 2, Entry(depth=page["depth"] + 1, parent=page["key"]))
            for page in sorted(some, key=lambda page: -page["depth"])
            for url in page["links"]
        }
        crawl.frontier.add([link for url, link in links.items() if not scope.objection(url, link.entry.depth)])
