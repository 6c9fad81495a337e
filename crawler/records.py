"""The shapes of results, as the Python API returns them and the REST API describes them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Page:
    url: str  # after redirects
    title: str
    text: str = field(repr=False)
    lang: str | None
    score: float
    topics: list[str]
    label: str | None  # from the crawl's model
    confidence: float | None
    page_type: str | None  # from the built-in model
    type: str  # html, pdf or text
    site: str
    author: str | None
    published: str | None  # an ISO date
    description: str | None
    attachments: list[dict[str, str]] | None
    fields: dict[str, Any] | None  # from a structure-driven crawl
    fetched_at: datetime
    duplicate_of: str | None
    feedback: bool | None  # marked relevant, or not
    checked_at: datetime | None  # this and the next two are set by a refresh
    vanished_at: datetime | None
    version: int | None
    crawl: str
    # The rest come with a search. A highlight is a start and an end, in characters of the title or the snippet.
    relevance: float | None = None
    snippet: str | None = None
    highlights: dict[str, list[tuple[int, int]]] | None = None


@dataclass(frozen=True)
class Matches:
    total: int
    counts: dict[str, dict[str, int]]  # by topic, label, page_type, type, site and lang
    pages: list[Page]


@dataclass(frozen=True, kw_only=True)
class Status:
    name: str
    status: str  # running, idle (no worker is on it), paused, recovering or ended
    ending: str | None
    requests: int
    fetched: int
    kept: int
    duplicates: int
    harvest_rate: float
    queued: int
    workers: int
