"""The pages that pass some filters, by score, straight from the store."""

import re
from collections.abc import Iterator, Sequence

from pymongo.collection import Collection

from crawler.duplicate_groups import members_of
from crawler.search.filters import Filters
from crawler.servers.connections import Document
from crawler.steps import steps

_PAGES_PER_READ = 200


def listed(pages: Collection[Document], filters: Filters, fields: Sequence[str], limit: int) -> Iterator[Document]:
    """At least the best `limit`, or with 0 all."""
    condition = _condition(filters)
    may_miss_a_group = not filters.duplicates and filters not in (Filters(), Filters(min_score=0))
    stand_ins = _stand_ins(pages, condition) if may_miss_a_group else set()
    # Naming both values lets MongoDB merge ranges of its index in place of sorting.
    condition["hidden"] = {"$in": [True, False]} if filters.duplicates or stand_ins else False
    found = pages.find(condition, [*fields, "hidden"], limit=0 if stand_ins else limit, batch_size=_PAGES_PER_READ)
    with found.sort([("score", -1), ("_id", 1)]):
        yield from (page for page in found if filters.duplicates or not page["hidden"] or page["_id"] in stand_ins)


def _condition(filters: Filters) -> Document:
    condition: Document = {**filters.exact, "kept": True}
    if filters.min_score is not None:
        condition |= {"kept": {"$in": [True, False]}, "score": {"$gte": filters.min_score}}
    if filters.fetched_since:
        condition["fetched_at"] = {"$gte": filters.fetched_since}
    if filters.published_since:
        condition["published"] = {"$gte": filters.published_since.isoformat()}
    if filters.site:
        condition["_id"] = {"$regex": rf"^https?://([^/]*\.|\[)?{re.escape(filters.site)}\]?(:\d+)?/"}
    return condition


def _stand_ins(pages: Collection[Document], condition: Document) -> set[str]:
    """The fullest passing copy of each group of duplicates whose shown copy does not pass."""
    stages: list[Document] = [
        {"$match": condition | {"hidden": True}},
        {"$project": {"length": 1, "key": 1, "group": {"$ifNull": ["$duplicate_of", "$_id"]}}},
        {"$sort": {"length": -1, "key": 1}},
        {"$group": {"_id": "$group", "url": {"$first": "$_id"}}},
    ]
    urls = set[str]()
    for groups in steps(pages.aggregate(stages, allowDiskUse=True), 1000):
        fullest = {group["_id"]: group["url"] for group in groups}
        members = {"$or": [{"_id": {"$in": list(fullest)}}, members_of(list(fullest))]}
        for shown in pages.find({"$and": [members, condition, {"hidden": False}]}, ["duplicate_of"]):
            fullest.pop(shown.get("duplicate_of") or shown["_id"], None)
        urls.update(fullest.values())
    return urls
