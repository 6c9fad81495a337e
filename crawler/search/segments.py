"""A segment is a few thousand pages of the index, with a row of facts each for filters and counts."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crawler.search.filters import Filters
from crawler.search.terms import Keys
from crawler.servers.connections import Document
from dedup.urls import host_of, url_hash

Mask = NDArray[np.bool_]

FACETS = ("topics", "label", "page_type", "type", "site", "lang")
FACT_FIELDS = (
    *("key", "changed", "status", "fetched_at", "pruned", "published", "score", "kept"),
    *("hidden", "duplicate_of", "length", *FACETS),
)

_AS_STORED = ("score", "pruned", "kept", "hidden", "length")
_CODED = (*FACETS, "host")
ROW = np.dtype(
    [
        *((name, "<i8") for name in ("key", "group", "changed", "fetched_at")),
        ("score", "<f8"),
        *((name, "<u4") for name in ("title_start", "text_start", "end", "published", "length")),
        *((name, "?") for name in ("live", "pruned", "kept", "hidden")),
        *((name, "<u2") for name in _CODED),
    ]
)


def stamp_of(page: Document) -> int:
    stamp = page.get("changed")
    return stamp.time << 30 | stamp.inc if stamp else 0


@dataclass(eq=False)
class Segment:
    """Its text never changes. A page whose text does stops being `live` here, and goes into a new segment."""

    number: int
    rows: NDArray[Any]
    fences: Keys  # the first key of each block of postings
    values: dict[str, list[Any]] = field(default_factory=lambda: {name: [] for name in _CODED})  # by code

    @classmethod
    def from_document(cls, stored: Document) -> Self:
        rows, fences = np.frombuffer(stored["rows"], ROW), np.frombuffer(stored["fences"], "<u8")
        return cls(stored["_id"], rows, fences, stored["values"])

    def to_document(self) -> Document:
        return {"_id": self.number, "rows": self.rows.tobytes(), "fences": self.fences.tobytes(), "values": self.values}

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.rows["live"]))

    def has_text_of(self, row: int, page: Document) -> bool:
        facts = self.rows[row]
        is_same = facts["fetched_at"] == _milliseconds(page) and facts["pruned"] == bool(page.get("pruned"))
        return bool(is_same) and page["status"] == "fetched"

    def record(self, rows: list[int], pages: list[Document]) -> None:
        """Note how these pages stand now."""
        columns: dict[str, list[Any]] = {
            "key": [page["key"] for page in pages],
            "group": [url_hash(page.get("duplicate_of") or page["_id"]) for page in pages],
            "changed": [stamp_of(page) for page in pages],
            "fetched_at": [_milliseconds(page) for page in pages],
            "published": [_day_number(page.get("published") or "0") for page in pages],
            **{name: [page.get(name) or 0 for page in pages] for name in _AS_STORED},
            **{name: self._codes(name, [page.get(name) for page in pages]) for name in FACETS},
            "host": self._codes("host", [host_of(page["_id"]) for page in pages]),
        }
        self.rows = self.rows.copy()
        for name, column in columns.items():
            self.rows[name][rows] = column

    def retire(self, rows: list[int]) -> None:
        self.rows = self.rows.copy()
        self.rows["live"][rows] = False

    def passing(self, filters: Filters) -> Mask:
        """Duplicates are among them."""
        rows = self.rows
        mask: Mask = rows["live"] & (rows["kept"] if filters.min_score is None else rows["score"] >= filters.min_score)
        if filters.fetched_since:
            mask &= rows["fetched_at"] >= round(filters.fetched_since.timestamp() * 1000)
        if filters.published_since:
            mask &= rows["published"] >= _day_number(filters.published_since.isoformat())
        if site := filters.site:
            mask &= self._where("host", lambda host: f".{host}".endswith(f".{site}"))
        for name, wanted in filters.exact.items():
            mask &= self._where(name, lambda value: wanted in _as_list(value))  # noqa: B023 (called at once)
        return mask

    def count(self, name: str, mask: Mask, into: Counter[str]) -> None:
        counts = np.bincount(self.rows[name][mask])
        present = np.flatnonzero(counts)
        for code, count in zip(present.tolist(), counts[present].tolist(), strict=True):
            for value in _as_list(self.values[name][code]):
                into[value] += count

    def _where(self, name: str, accepts: Callable[[Any], bool]) -> Mask:
        return np.isin(self.rows[name], [code for code, value in enumerate(self.values[name]) if accepts(value)])

    def _codes(self, name: str, values: list[Any]) -> list[int]:
        codes = {_hashable(value): code for code, value in enumerate(self.values[name])}
        found = [codes.setdefault(_hashable(value), len(codes)) for value in values]
        self.values[name] = [list(value) if isinstance(value, tuple) else value for value in codes]
        return found


def _hashable(value: Any) -> Hashable:
    return tuple(value) if isinstance(value, list) else value


def _as_list(value: str | list[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def _milliseconds(page: Document) -> int:
    return round(float(page["fetched_at"].timestamp()) * 1000)


def _day_number(iso_date: str) -> int:
    return int(iso_date[:10].replace("-", "").ljust(8, "0"))
