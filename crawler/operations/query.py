"""Finding stored pages."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice

from crawler.crawl import Crawl
from crawler.servers.connections import Document

_FIELDS = (
    *("title", "text", "lang", "score", "topics", "label", "confidence", "page_type", "type", "site", "author"),
    *("published", "description", "attachments", "fields", "fetched_at", "duplicate_of"),
)


@dataclass(frozen=True)
class Filters:
    text: str = ""
    topic: str | None = None
    label: str | None = None
    page_type: str | None = None
    type: str | None = None
    site: str | None = None
    lang: str | None = None
    fetched_since: datetime | None = None
    published_since: date | None = None
    min_score: float | None = None
    duplicates: bool = False


def query(crawls: Sequence[Crawl], filters: Filters, limit: int = 0) -> Iterator[Document]:
    """Kept pages, best first."""
    merged = heapq.merge(*(_records(crawl, filters, limit) for crawl in crawls), key=lambda record: -record["score"])
    return islice(merged, limit or None)


def _records(crawl: Crawl, filters: Filters, limit: int) -> Iterator[Document]:
    for page in crawl.store.pages.find(_condition(filters), _FIELDS).sort([("score", -1), ("_id", 1)]).limit(limit):
        yield {"url": page["_id"], **{field: page.get(field) for field in _FIELDS}, "crawl": crawl.name}


def _condition(filters: Filters) -> Document:
    equal = {"topics": filters.topic} | {
        name: getattr(filters, name) for name in ("label", "page_type", "type", "site", "lang")
    }
    condition: Document = {field: value for field, value in equal.items() if value is not None}
    condition["kept"] = True if filters.min_score is None else {"$in": [True, False]}
    condition["hidden"] = {"$in": [True, False]} if filters.duplicates else False
    if filters.min_score is not None:
        condition["score"] = {"$gte": filters.min_score}
    if filters.fetched_since:
        condition["fetched_at"] = {"$gte": filters.fetched_since}
    if filters.published_since:
        condition["published"] = {"$gte": filters.published_since.isoformat()}
    if words := [re.compile(re.escape(word), re.IGNORECASE) for word in filters.text.split()]:
        condition["$and"] = [{"$or": [{"title": word}, {"text": word}]} for word in words]
    return condition
