"""Finding stored pages. Listing them reads the store alone; text and counts need the search index."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import MISSING, dataclass, fields, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from crawler.crawl import Crawl
from crawler.errors import UsageError
from crawler.records import Page
from crawler.search.filters import Filters
from crawler.search.listing import listed
from crawler.servers.connections import Document, Servers
from crawler.steps import steps

if TYPE_CHECKING:
    from crawler.search.index import Progress
    from crawler.search.ranking import Hit, Ranking

__all__ = ["FIELDS", "Filters", "Results", "load_crawls", "query", "ranked_records", "record_of", "search", "why_empty"]

FIELDS = tuple(f.name for f in fields(Page) if f.default is MISSING and f.name not in {"url", "crawl"})  # as stored
_PAGES_PER_READ = 200


@dataclass(frozen=True)
class Results:
    total: int
    counts: dict[str, dict[str, int]]  # by topic, label, page_type, type, site and lang
    pages: list[Document]


def load_crawls(servers: Servers, names: str) -> list[Crawl]:
    """`names` is one crawl, or several with commas."""
    wanted = dict.fromkeys(filter(None, map(str.strip, re.split("[,，]", names))))
    return [Crawl.load(servers, name) for name in wanted or [names]]


def query(
    crawls: Sequence[Crawl],
    filters: Filters,
    limit: int = 0,
    *,
    snippets: bool = True,
    progress: "Progress | None" = None,
) -> Iterator[Document]:
    """A stream of the matching pages, best first. A `limit` of 0 gives all."""
    _check_counts(limit=limit)
    if filters.text:
        records = ranked_records(crawls, _rank(crawls, filters, progress).hits(limit))
        return _with_snippets(records, filters.text) if snippets else records
    lists = (map(partial(record_of, crawl), listed(crawl.store.pages, filters, FIELDS, limit)) for crawl in crawls)
    return islice(heapq.merge(*lists, key=lambda record: -record["score"]), limit or None)


def search(
    crawls: Sequence[Crawl],
    filters: Filters,
    limit: int = 20,
    offset: int = 0,
    *,
    most_values: int | None = 20,
    progress: "Progress | None" = None,
) -> Results:
    """Some of the matches, each with a snippet, and counts over all of them. A `limit` of 0 gives the counts alone."""
    _check_counts(limit=limit, offset=offset)
    ranking = _rank(crawls, filters, progress)
    records = ranked_records(crawls, ranking.hits(limit, offset) if limit else [])
    return Results(ranking.total, ranking.counts(most_values), list(_with_snippets(records, filters.text)))


def why_empty(crawls: Sequence[Crawl], filters: Filters, *, is_indexed: bool = False) -> str:
    """Why nothing matches, and what to try. It is quicker with an index, but builds none for that."""
    if not any(crawl.store.pages.find_one({"status": "fetched"}, {"_id": 1}) for crawl in crawls):
        return "No page has been fetched yet."

    def finds(changed: Filters) -> bool:
        if is_indexed or filters.text:
            return _rank(crawls, changed, None).total > 0
        return any(query(crawls, changed, 1))

    if finds(replace(filters, min_score=0.0)):
        which = "were not kept" if filters.min_score is None else "score less"
        return f"The pages that match {which}. Set min-score to 0 to see them."
    widest = Filters(min_score=0.0, duplicates=True)
    if filters.text and not finds(replace(widest, text=filters.text)):
        return f"No page matches '{filters.text}'. Try fewer or shorter words, or put OR between them."
    for name, value in vars(filters).items():
        if value and name not in {"text", "min_score", "duplicates"} and not finds(replace(widest, **{name: value})):
            if is_indexed or filters.text:
                present = list(search(crawls, widest, 0).counts.get(name, ()))
            else:
                field = "topics" if name == "topic" else name
                present = sorted({v for crawl in crawls for v in crawl.store.pages.distinct(field) if v})
            others = f" The pages have: {', '.join(present[:10])}{', …' * (len(present) > 10)}." if present else ""
            return f"No page matches {name.replace('_', '-')} '{value}'.{others}"
    return "No page passes all of these filters together."


def record_of(crawl: Crawl, page: Document) -> Document:
    return {"url": page["_id"], **{field: page.get(field) for field in FIELDS}, "crawl": crawl.name}


def ranked_records(crawls: Sequence[Crawl], hits: "Iterable[Hit]") -> Iterator[Document]:
    for some in steps(hits, _PAGES_PER_READ):
        found = {
            (place, page["key"]): record_of(crawl, page)
            for place, crawl in enumerate(crawls)
            if (keys := [hit.key for hit in some if hit.crawl == place])
            for page in crawl.store.pages.find({"key": {"$in": keys}}, (*FIELDS, "key"))
        }
        yield from (found[hit[:2]] | {"relevance": round(hit.relevance, 4)} for hit in some if hit[:2] in found)


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if not 0 <= count < 2**31:
            raise UsageError(f"{name}: expected a whole number from 0 to {2**31 - 1:,}, not {count}")


def _rank(crawls: Sequence[Crawl], filters: Filters, progress: "Progress | None") -> "Ranking":
    from crawler.search.index import Index
    from crawler.search.ranking import Ranking
    from crawler.search.syntax import parse
    from crawler.search.terms import phrase_of

    parsed, indexes = parse(filters.text), [Index(crawl) for crawl in crawls]
    wanted = [list(map(phrase_of, group)) for group in parsed.wanted]
    if len(indexes) > 1:
        for index in indexes:  # the long work first, so that no lock is held while another crawl is indexed
            with index.current(progress):
                pass
    with ExitStack() as locks:
        for index in sorted(indexes, key=lambda index: index.crawl.name):  # one order for all, or two could deadlock
            locks.enter_context(index.current(progress))
        return Ranking(indexes, filters, wanted, list(map(phrase_of, parsed.unwanted)))


def _with_snippets(records: Iterable[Document], text: str) -> Iterator[Document]:
    from crawler.search.snippets import Highlighter
    from crawler.search.syntax import parse

    highlighter = Highlighter(parse(text).phrases)
    for record in records:
        snippet = highlighter.snippet(
            record["text"].removeprefix(f"{record['title']}\n") or record["description"] or ""
        )
        marks = {"title": highlighter.spans(record["title"] or ""), "snippet": highlighter.spans(snippet)}
        yield record | {"snippet": snippet, "highlights": marks}
