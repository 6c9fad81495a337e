"""Duplicates within a crawl: found through an index in Redis, and grouped in MongoDB."""

from collections.abc import Iterable, Mapping, Sequence

from pymongo import UpdateMany, UpdateOne
from pymongo.collection import Collection
from redis import Redis

from crawler.duplicate_groups import IS_DUPLICATE, Record, index_groups, members_of, settle_groups
from crawler.steps import steps
from crawler.store.changes import setting
from dedup.document import Analysed, Document, Match
from dedup.finder import Arrival, assign, shortlist
from dedup.fingerprint import StoredText, fingerprint
from dedup.index import Candidate, Lookup
from dedup.redis_index import IndexIncomplete, RedisIndex

__all__ = ["CrawlDuplicates", "Match", "settle_groups"]

_PAGES_PER_STEP = 64
_CONTENT = {"title": 1, "text": 1, "canonical": 1, "duplicate_of": 1, "duplicate_evidence": 1}


class CrawlDuplicates:
    """One worker's view of a crawl's duplicates. Store each batch before passing the next to `find`."""

    def __init__(self, redis: Redis, prefix: str, pages: Collection[Record]) -> None:
        self._index = RedisIndex(redis, prefix)
        self._pages = pages

    def find(self, batch: Sequence[tuple[str, Analysed]]) -> list[Match | None]:
        """Index a batch of (URL, page), and say of each page whether it is a duplicate.

        A page that is stored already with the same text keeps its verdict. A lost index is rebuilt first.
        """
        if not batch:
            return []
        pages = dict(batch)
        # Announced before it is indexed: whoever finds one of these pages can also read it.
        self._index.announce({url: Document(page.title, page.text) for url, page in pages.items()})
        try:
            matches = self._find(pages)
        except IndexIncomplete:
            self.rebuild()
            matches = self._find(pages)
        return [matches.get(url) for url, _ in batch]

    def rebuild(self, only: Mapping[str, object] | None = None) -> None:
        """Enter the stored pages in the index, originals first. Harmless to repeat, or to run in several workers.

        With the filter `only`, it just fills a gap, and an index that was incomplete stays so.
        """
        index_groups(self._pages)
        for standing in ({"$not": IS_DUPLICATE}, IS_DUPLICATE):
            wanted = {"$and": [{"duplicate_of": standing, "text": {"$gt": ""}}, only or {}]}
            for step in steps(self._pages.find(wanted, _CONTENT), _PAGES_PER_STEP):
                self._index.restore([(r["_id"], fingerprint(r["_id"], _stored_text(r))) for r in step])
        if only is None:
            self._index.mark_complete()

    def close(self) -> None:
        """Free the last batch's texts in Redis once it is stored. They would expire within minutes."""
        self._index.withdraw()

    def _find(self, pages: Mapping[str, Analysed]) -> dict[str, Match]:
        lookups, arrivals = self._enter(pages)
        stored = self._records(url for url, lookup in lookups.items() if lookup.known)
        changed = {url: record for url, record in stored.items() if _has_changed(record, pages[url], lookups[url])}
        unchanged = {url: record for url, record in stored.items() if url not in changed}
        # A group may have hung together only through the page that changed, so the rest of it is judged anew.
        left_behind = self._groups_of(list(changed.values()))
        if left_behind:
            unchanged = {url: record for url, record in unchanged.items() if url not in left_behind}
            arrivals = self._enter({**left_behind, **pages})[1]
        matches = self._assign([arrival for arrival in arrivals if arrival.name not in unchanged])
        if left_behind:
            self._record_verdicts({url: matches.get(url) for url in left_behind})
        return {url: _stored_match(record) for url, record in unchanged.items() if record.get("duplicate_of")} | matches

    def _enter(self, pages: Mapping[str, Analysed]) -> tuple[dict[str, Lookup], list[Arrival]]:
        marks = {url: fingerprint(url, page) for url, page in pages.items()}
        lookups = dict(zip(pages, self._index.add(list(marks.items())), strict=True))
        return lookups, [shortlist(url, page, marks[url], lookups[url].candidates) for url, page in pages.items()]

    def _assign(self, arrivals: Sequence[Arrival]) -> dict[str, Match]:
        """Judge pages, and move at once the stored groups that they join to others."""
        names = {arrival.name for arrival in arrivals}
        candidates = [other for arrival in arrivals for other in arrival.candidates if other.name not in names]
        matches = assign(arrivals, self._documents(candidates))
        writes: list[UpdateOne | UpdateMany] = []
        for url in matches.keys() - names:
            writes.append(UpdateMany(members_of([url]), setting({"duplicate_of": matches[url].original})))
            writes.append(_verdict_write(url, matches[url]))
        if writes:
            self._pages.bulk_write(writes)
        return matches

    def _documents(self, candidates: Sequence[Candidate]) -> dict[str, Document]:
        """Read candidates from the store, or from the batches that other workers are about to store.

        A later page counts only once stored. It has been judged by then, so two pages cannot choose each other.
        """
        documents = self._stored_documents({candidate.name for candidate in candidates})
        if missing := {candidate.name for candidate in candidates if candidate.earlier} - documents.keys():
            documents |= self._index.announced(missing)
            # One that was in neither place may have been stored between the two looks.
            documents |= self._stored_documents(missing - documents.keys())
        return documents | self._stand_ins({url: each for url, each in documents.items() if not each.text})

    def _stand_ins(self, pruned: Mapping[str, Document]) -> dict[str, Document]:
        """A pruned page still leads to its group, for which the copy that is shown can speak."""
        originals = {url: document.original or url for url, document in pruned.items()}
        shown = members_of(list(originals.values())) | {"hidden": False}
        copies = {record["duplicate_of"]: record for record in self._pages.find(shown, _CONTENT)} if pruned else {}
        return {url: _document(copies[original]) for url, original in originals.items() if original in copies}

    def _groups_of(self, records: Sequence[Record]) -> dict[str, StoredText]:
        """Every member of the groups that stored pages are in. Empty if they all stand alone."""
        if not records:
            return {}
        originals = [record.get("duplicate_of") or record["_id"] for record in records]
        duplicates = list(self._pages.find(members_of(originals), _CONTENT))
        members = [*self._records({record["duplicate_of"] for record in duplicates}).values(), *duplicates]
        leaving = {record["_id"] for record in records}
        members.sort(key=lambda record: record["_id"] in leaving)
        return {record["_id"]: _stored_text(record) for record in members}

    def _record_verdicts(self, verdicts: Mapping[str, Match | None]) -> None:
        self._pages.bulk_write([_verdict_write(url, match) for url, match in verdicts.items()])
        settle_groups(self._pages, verdicts)

    def _records(self, urls: Iterable[str]) -> dict[str, Record]:
        """The stored pages among these. A URL whose fetch has failed so far has a record too, but no length."""
        wanted = list(urls)
        found = self._pages.find({"_id": {"$in": wanted}, "length": {"$exists": True}}, _CONTENT) if wanted else ()
        return {record["_id"]: record for record in found}

    def _stored_documents(self, urls: Iterable[str]) -> dict[str, Document]:
        return {url: _document(record) for url, record in self._records(urls).items()}


def _document(record: Record) -> Document:
    return Document(record.get("title") or "", record.get("text") or "", record.get("duplicate_of"))


def _stored_text(record: Record) -> StoredText:
    document = _document(record)
    return StoredText(document.title, document.text, record.get("canonical"))


def _stored_match(record: Record) -> Match:
    return Match(record["duplicate_of"], record.get("duplicate_evidence") or {})


def _has_changed(record: Record, page: Analysed, lookup: Lookup) -> bool:
    """The store tells best, as it lags the index when a batch is replayed. For a pruned page only the index knows."""
    document = _document(record)
    return (document.title, document.text) != (page.title, page.text) if document.text else lookup.changed


def _verdict_write(url: str, match: Match | None) -> UpdateOne:
    fields = {"duplicate_of": match and match.original, "duplicate_evidence": match and match.evidence}
    return UpdateOne({"_id": url}, setting(fields))
