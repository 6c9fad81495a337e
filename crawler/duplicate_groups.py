"""Keeps stored groups of duplicates in order: each has one original, and shows only its fullest kept copy.

Workers do this without a lock. Each reads again after it writes, so whoever writes last leaves the group right.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any

from pymongo import UpdateMany, UpdateOne
from pymongo.collection import Collection

from crawler.steps import steps
from crawler.store.changes import setting

Record = dict[str, Any]

IS_DUPLICATE = {"$gt": ""}
_URLS_PER_STEP = 200
_STANDING = {"duplicate_of": 1, "hidden": 1, "kept": 1, "length": 1}


def settle_groups(pages: Collection[Record], originals: Iterable[str] | None = None) -> None:
    """Put in order the groups that these URLs belong to, or with None every group.

    After storing a batch, pass all its URLs: another worker may have stored a copy of one of them first.
    """
    if originals is None:
        heads = pages.aggregate([{"$match": {"duplicate_of": IS_DUPLICATE}}, {"$group": {"_id": "$duplicate_of"}}])
        hidden = pages.find({"hidden": True, "duplicate_of": None}, {"_id": 1})
        originals = (record["_id"] for record in chain(heads, hidden))
    for urls in steps(originals, _URLS_PER_STEP):
        while (found := _originals(pages, urls)) and _show_fullest(pages, found):
            pass


def index_groups(pages: Collection[Record]) -> None:
    """Make the index through which a group of thousands is settled as quickly as a pair."""
    keys = ["duplicate_of", "hidden", "kept", "length"]
    pages.create_index(keys, name="duplicate_groups", partialFilterExpression={"duplicate_of": IS_DUPLICATE})


def members_of(originals: list[str]) -> Record:
    """The filter for the duplicates of these originals. It repeats the condition of the partial index."""
    return {"duplicate_of": {**IS_DUPLICATE, "$in": originals}}


def _originals(pages: Collection[Record], urls: list[str]) -> list[str]:
    """Find the originals of the groups that these pages are in, and point every duplicate straight at its own.

    A chain arises when a page is found to copy one that another worker is just finding to be a copy itself.
    """
    parents: dict[str, str | None] = {}
    asked: set[str] = set()
    wanted = set(urls)
    while wanted:
        query = {"_id": {"$in": list(wanted)}, "$or": [{"duplicate_of": IS_DUPLICATE}, {"hidden": True}]}
        parents |= {record["_id"]: record.get("duplicate_of") for record in pages.find(query, {"duplicate_of": 1})}
        asked |= wanted
        wanted = {parent for parent in parents.values() if parent} - asked
    heads = pages.distinct("duplicate_of", members_of(list(asked)))
    originals = {url: _end_of_chain(url, parents) for url in chain(heads, parents)}
    writes: list[UpdateOne | UpdateMany] = []
    for head in heads:
        if originals[head] != head:
            writes.append(UpdateMany(members_of([head]), setting({"duplicate_of": originals[head]})))
    for original in set(originals.values()):
        if parents.get(original):  # two workers have joined the same two groups, each the other way round
            writes.append(UpdateOne({"_id": original}, setting({"duplicate_of": None, "duplicate_evidence": None})))
    if writes:
        pages.bulk_write(writes)
        return _originals(pages, urls)
    return list(set(originals.values()))


def _end_of_chain(url: str, parents: dict[str, str | None]) -> str:
    path = [url]
    while parent := parents.get(path[-1]):
        if parent in path:
            return min(path[path.index(parent) :])
        path.append(parent)
    return path[-1]


def _show_fullest(pages: Collection[Record], originals: list[str]) -> bool:
    """Show the best copy of each group and hide the rest. Says whether anything had to change.

    It reads the original, whatever is shown, and the hidden copies that outrank those, so not the whole group.
    """
    groups: defaultdict[str, list[Record]] = defaultdict(list)

    def read(clauses: list[Record]) -> None:
        for record in pages.find({"$or": clauses}, _STANDING):
            groups[record.get("duplicate_of") or record["_id"]].append(record)

    read([{"_id": {"$in": originals}}, members_of(originals) | {"hidden": False}])
    read([clause for original in originals for clause in _outranking(original, groups[original])])
    writes = []
    for members in groups.values():
        best = max(members, key=_rank, default=None)
        for record in members:
            if bool(record.get("hidden")) == (record is best):
                writes.append(UpdateOne({"_id": record["_id"]}, setting({"hidden": record is not best})))
    if writes:
        pages.bulk_write(writes)
    return bool(writes)


def _rank(record: Record) -> tuple[bool, int, bool, bool, str]:
    """Kept before dropped, then the longer; among equals the original, then the one that is shown already."""
    is_original, is_shown = not record.get("duplicate_of"), not record.get("hidden")
    return bool(record.get("kept")), record.get("length") or 0, is_original, is_shown, record["_id"]


def _outranking(original: str, members: list[Record]) -> list[Record]:
    """Filters for the hidden duplicates that rank above all of `members`."""
    hidden = members_of([original]) | {"hidden": True}
    if not members:
        return [hidden]
    kept, length, *_ = max(map(_rank, members))
    longer = hidden | {"kept": kept, "length": {"$gt": length}}
    return [longer] if kept else [longer, hidden | {"kept": True}]
