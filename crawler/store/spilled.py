"""Queued links that wait in MongoDB because Redis has no room for them."""

from collections.abc import Iterator, Sequence

from bson import ObjectId
from pymongo import IndexModel
from pymongo.collection import Collection

from crawler.frontier.links import Entry, Link
from crawler.servers.connections import Document
from dedup.urls import origin_of, url_hash


class SpilledLinks:
    """A link may be here twice, or also be queued or fetched: the frontier sorts that out when it gets it back."""

    def __init__(self, collection: Collection[Document]) -> None:
        self._collection = collection

    def put(self, links: Sequence[Link]) -> None:
        self._collection.insert_many(
            {"url": url, "key": url_hash(url), "origin": origin_of(url), "priority": priority, "entry": entry.pack()}
            for url, priority, entry, _ in links
        )

    def create_indexes(self) -> None:
        self._collection.create_indexes([IndexModel([("origin", 1), ("priority", -1), ("_id", 1)]), IndexModel("key")])

    def best(self, origin: str, count: int) -> dict[ObjectId, Link]:
        found = self._collection.find({"origin": origin}).sort([("priority", -1), ("_id", 1)]).limit(count)
        return {document["_id"]: _link(document) for document in found}

    def find(self, url: str) -> Link | None:
        document = self._collection.find_one({"key": url_hash(url)})
        return _link(document) if document else None

    def origins(self) -> Iterator[str]:
        return (group["_id"] for group in self._collection.aggregate([{"$group": {"_id": "$origin"}}]))

    def remove(self, ids: Sequence[ObjectId]) -> None:
        self._collection.delete_many({"_id": {"$in": ids}})

    def clear(self) -> None:
        self._collection.drop()
        self.create_indexes()

    def count(self) -> int:
        return self._collection.estimated_document_count()


def _link(document: Document) -> Link:
    return Link(document["url"], document["priority"], Entry.unpack(document["entry"]))
