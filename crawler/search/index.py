"""One crawl's search index. Workers never touch it: whoever searches first brings it up to date."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from bson import Timestamp
from redis.exceptions import LockError

from crawler.crawl import Crawl
from crawler.errors import TopichoundError
from crawler.search.postings import Postings, write_postings
from crawler.search.segments import FACT_FIELDS, ROW, Segment, stamp_of
from crawler.search.terms import STEMMER_VERSION, Keys, Term, keys_of
from crawler.servers.connections import Document
from crawler.steps import steps

Progress = Callable[[str, int, int], None]  # a crawl's name, the pages indexed so far, the pages to index

# The index is derived data, so one in any other format is built anew.
FORMAT = f"1, stemmer {STEMMER_VERSION}"

_SEGMENT_KEYS = 4_000_000
_SEGMENT_PAGES = 10_000
_MOST_SMALL_SEGMENTS = 8
_PAGES_PER_READ = 250
_LOCK_SECONDS = 20
_COMMIT_SECONDS = 10  # far longer than it takes a stamped write to become visible
_BY_CHANGE = [("changed", 1), ("status", 1), ("key", 1)]
_GAP = np.zeros(1, np.uint64)  # no phrase runs from a title into the text, or into the next page


class Index:
    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl
        self._pages = crawl.store.pages
        self._state, self._stored, self._blocks = (
            crawl.store.collection(f"search_{kind}") for kind in ("state", "segments", "postings")
        )
        self._lock = crawl.frontier.redis.lock(crawl.frontier.prefix + "indexing", _LOCK_SECONDS, sleep=0.01)
        self.segments: list[Segment] = []

    @contextmanager
    def current(self, progress: Progress | None = None) -> Iterator["Index"]:
        """Catch up with every page stored so far, and keep others from changing the index during the block."""
        if all(index["key"] != _BY_CHANGE for index in self._pages.index_information().values()):
            self._state.delete_many({})  # any that exists is left from a deleted crawl of this name
        self._pages.create_index(_BY_CHANGE)  # outside the lock, which the first time might not last that long
        try:
            with self._lock:
                self._catch_up(progress)
                yield self
        except LockError:
            raise TopichoundError(f"indexing '{self.crawl.name}' was interrupted; search again") from None

    def glance(self) -> tuple[list[Segment], int]:
        """The segments as they stand, without waiting, and the number of pages that are being added."""
        state = self._state.find_one({"format": FORMAT})
        return (self._load(), state["waiting"] if self._lock.locked() else 0) if state else ([], 0)

    def postings(self, segment: Segment, terms: Sequence[Term]) -> Postings:
        return Postings(self._blocks, segment, terms)

    def _load(self) -> list[Segment]:
        return [Segment.from_document(stored) for stored in self._stored.find().sort("_id")]

    def _catch_up(self, progress: Progress | None) -> None:
        state = self._state.find_one({"format": FORMAT}) or self._start_afresh()
        self.segments = self._load()
        now = self._pages.database.command("hello")["localTime"]
        recent = {"changed": {"$gte": state["since"]}} if state["since"] else {}
        changes = self._pages.find(recent, {"_id": 0} | dict(_BY_CHANGE), hint=_BY_CHANGE, batch_size=100_000)
        stamps = {page["key"]: stamp_of(page) if page["status"] == "fetched" else None for page in changes}
        if not stamps:
            return
        changed = np.fromiter(stamps, np.int64, len(stamps))
        for segment in self.segments:
            self._update(segment, changed, stamps)
        waiting = [key for key, stamp in stamps.items() if stamp is not None]
        self._add(self._dissolve_untidy(len(waiting)) + waiting, progress)
        self._note(since=Timestamp(int(now.timestamp()) - _COMMIT_SECONDS, 0), waiting=0)

    def _start_afresh(self) -> Document:
        for collection in (self._state, self._stored, self._blocks):
            collection.delete_many({})
        self._blocks.create_index("segment")
        state = {"_id": "index", "format": FORMAT, "since": None, "waiting": 0}
        self._lock.reacquire()
        self._state.insert_one(state)
        return state

    def _note(self, **state: object) -> None:
        self._lock.reacquire()  # fails if the lock was lost, or the crawl deleted
        self._state.update_one({}, {"$set": state})

    def _update(self, segment: Segment, changed: np.ndarray, stamps: dict[int, int | None]) -> None:
        """Bring a segment's facts up to date, and take the pages whose text it still has out of `stamps`."""
        rows = np.flatnonzero(segment.rows["live"] & np.isin(segment.rows["key"], changed))
        row_of = dict(zip(segment.rows["key"][rows].tolist(), rows.tolist(), strict=True))
        known = zip(row_of, segment.rows["changed"][rows].tolist(), strict=True)
        if stale := {key for key, stamp in known if stamps[key] != stamp}:
            found = self._pages.find({"key": {"$in": list(stale)}}, FACT_FIELDS)
            same = {page["key"]: page for page in found if segment.has_text_of(row_of[page["key"]], page)}
            segment.record([row_of[key] for key in same], list(same.values()))
            segment.retire([row_of.pop(key) for key in stale - same.keys()])
            self._save(segment)
        stamps.update(dict.fromkeys(row_of))

    def _dissolve_untidy(self, arriving: int) -> list[int]:
        """Drop the segments that are much out of date, or too many small ones. Returns their pages' keys."""
        untidy = [segment for segment in self.segments if segment.size < 0.75 * len(segment.rows)]
        small = [segment for segment in self.segments if segment not in untidy and not _is_large(segment)]
        if arriving and len(small) >= _MOST_SMALL_SEGMENTS:
            for place, segment in enumerate(sorted(small, key=lambda segment: segment.size)):
                if place < 2 or segment.size <= arriving:
                    untidy.append(segment)
                    arriving += segment.size
        if untidy:
            self._note(since=None)  # after a crash, the next search looks at every page
            self._stored.delete_many({"_id": {"$in": [segment.number for segment in untidy]}})
            self.segments = [segment for segment in self.segments if segment not in untidy]
            self._sweep()
        return [key for segment in untidy for key in segment.rows["key"][segment.rows["live"]].tolist()]

    def _add(self, keys: list[int], progress: Progress | None) -> None:
        pages: list[Document] = []
        texts: list[Keys] = []
        length = 0
        for step, some in enumerate(steps(keys, _PAGES_PER_READ)):
            self._note(waiting=len(keys) - step * _PAGES_PER_READ)
            fields = (*FACT_FIELDS, "title", "text")
            for page in self._pages.find({"key": {"$in": some}, "status": "fetched"}, fields, hint="key_1"):
                pages.append(page)
                texts += (keys_of(page.pop("title") or ""), _GAP, keys_of(page.pop("text")), _GAP)
                length += len(texts[-2])
                if length >= _SEGMENT_KEYS or len(pages) == _SEGMENT_PAGES:
                    self._write(pages, texts)
                    pages, texts, length = [], [], 0
            if progress:
                progress(self.crawl.name, step * _PAGES_PER_READ + len(some), len(keys))
        if pages:
            self._write(pages, texts)

    def _write(self, pages: list[Document], texts: list[Keys]) -> None:
        starts = np.cumsum([0, *map(len, texts)])
        rows = np.zeros(len(pages), ROW)
        rows["title_start"], rows["text_start"], rows["end"] = starts[:-1:4], starts[2::4], starts[4::4]
        rows["live"] = True
        self._sweep()
        number = secrets.randbits(44)  # so that blocks left by an interrupted writer are never taken for these
        segment = Segment(number, rows, write_postings(self._blocks, number, np.concatenate(texts)))
        segment.record(list(range(len(pages))), pages)
        self._save(segment)
        self.segments = sorted([*self.segments, segment], key=lambda segment: segment.number)

    def _save(self, segment: Segment) -> None:
        self._lock.reacquire()
        self._stored.replace_one({"_id": segment.number}, segment.to_document(), upsert=True)

    def _sweep(self) -> None:
        self._lock.reacquire()
        self._blocks.delete_many({"segment": {"$nin": [segment.number for segment in self.segments]}})


def _is_large(segment: Segment) -> bool:
    return 2 * len(segment.rows) > _SEGMENT_PAGES or 2 * int(segment.rows["end"][-1]) > _SEGMENT_KEYS
