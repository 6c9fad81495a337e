"""One crawl's collections: its options, entry points, pages, originals and the user's files."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import msgspec
from pymongo import IndexModel, ReplaceOne, ReturnDocument, UpdateOne, WriteConcern
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import BulkWriteError

from crawler.errors import NotFoundError, TopichoundError, UsageError
from crawler.options import Asset, CrawlOptions
from crawler.servers.connections import Document
from crawler.sources import Content
from crawler.store.blobs import Blob, Blobs
from crawler.store.changes import STAMP
from crawler.store.journal import Addition, Journal
from crawler.store.spilled import SpilledLinks

FORMAT = 1

_NAME = re.compile(r"\w[\w-]*(?:\.[\w-]+)*")
_DUPLICATE_KEY = 11000
_DURABLE = WriteConcern(w="majority", j=True)
_ALONGSIDE = ThreadPoolExecutor(thread_name_prefix="store")
_PAGE_INDEXES = [
    IndexModel("key"),
    IndexModel("status"),
    IndexModel("checked_at"),
    IndexModel([("kept", 1), ("hidden", 1), ("score", -1), ("_id", 1)]),
    IndexModel("duplicate_of", partialFilterExpression={"duplicate_of": {"$gt": ""}}),
    IndexModel("needs_javascript", sparse=True),
    IndexModel("retry", sparse=True),
]


def crawl_names(database: Database[Document]) -> list[str]:
    return [crawl["_id"] for crawl in database["crawls"].find({}, {"_id": 1}).sort("_id")]


def asset_of(content: Content) -> Asset:
    return Asset(content.name, hashlib.sha256(content.body).hexdigest(), content.url, content.content_type)


class CrawlStore:
    def __init__(self, database: Database[Document], name: str) -> None:
        if not _NAME.fullmatch(name) or len(name) > 48:
            raise UsageError(f"'{name}' cannot name a crawl: use up to 48 letters, digits, '-', '_' or '.'")
        self.name = name
        self._database = database
        self._crawls = database.get_collection("crawls", write_concern=_DURABLE)
        self.pages = self.collection("pages")
        self.entry_points = self._durable("entry_points")
        self.originals = Blobs(self._durable("originals"))
        self.versions = self._durable("versions")
        self.earlier_originals = Blobs(self._durable("earlier_originals"))
        self.journal = Journal(self._durable("journal"), self._crawls, name)
        self.spilled = SpilledLinks(self._durable("spilled"))
        self._assets = Blobs(self._durable("assets"))

    def collection(self, kind: str) -> Collection[Document]:
        """A collection that is deleted with the crawl. `kind` has no dot."""
        return self._database[f"crawl.{self.name}.{kind}"]

    def exists(self) -> bool:
        return self._crawls.find_one(self.name, {"_id": 1}) is not None

    def load(self) -> tuple[CrawlOptions, int]:
        """The options and their revision."""
        crawl = self._crawls.find_one(self.name)
        if crawl is None:
            others = ", ".join(crawl_names(self._database)[:20]) or "none yet"
            raise NotFoundError(f"there is no crawl named '{self.name}' (crawls: {others})")
        if crawl["format"] > FORMAT:
            raise TopichoundError(f"a newer Topichound wrote the crawl '{self.name}'; upgrade to use it")
        # JSON, because keywords and topic names may hold characters that field names may not.
        return msgspec.json.decode(crawl["options"], type=CrawlOptions), crawl["revision"]

    def save(self, options: CrawlOptions) -> int:
        """Register the crawl or replace its options. Returns the new revision."""
        update = {
            "$set": {"options": msgspec.json.encode(options).decode()},
            "$inc": {"revision": 1},
            "$setOnInsert": {"format": FORMAT, "created_at": datetime.now(UTC)},
        }
        self.pages.create_indexes(_PAGE_INDEXES)
        self.journal.create_indexes()
        self.spilled.create_indexes()
        saved = self._crawls.find_one_and_update(
            {"_id": self.name}, update, upsert=True, return_document=ReturnDocument.AFTER
        )
        assert saved is not None
        return int(saved["revision"])

    def add_entry_points(self, urls: Iterable[str], *, trusted: bool) -> None:
        """`trusted` entry points were named by the operator, so their hosts may be private addresses."""
        if writes := [UpdateOne({"_id": url}, {"$max": {"trusted": trusted}}, upsert=True) for url in urls]:
            self.entry_points.bulk_write(writes, ordered=False)

    def put_assets(self, contents: Iterable[Content]) -> None:
        self._assets.put(Blob(asset_of(content).digest, content.body) for content in contents)

    def read_asset(self, asset: Asset) -> Content:
        blob = self._assets.get(asset.digest)
        if blob is None:
            raise TopichoundError(f"the stored copy of {asset.name} is missing; give that option again")
        return Content(asset.name, blob.body, asset.url, asset.content_type)

    def write(
        self,
        outcomes: Sequence[Document],
        originals: Iterable[Blob],
        links: Addition,
        updates: Sequence[UpdateOne] = (),
    ) -> None:
        """Store outcomes durably, after their originals and their links.

        A replay is harmless, and a failure never replaces a fetched page.
        """
        journalling = _ALONGSIDE.submit(self.journal.append, links)
        self.originals.put(originals)
        journalling.result()
        writes: list[ReplaceOne[Document] | UpdateOne] = [
            ReplaceOne(
                {"_id": outcome["_id"]} | ({} if outcome["status"] == "fetched" else {"status": {"$ne": "fetched"}}),
                outcome | STAMP,
                upsert=True,
            )
            for outcome in outcomes
        ]
        try:
            self._durable("pages").bulk_write([*writes, *updates], ordered=False)
        except BulkWriteError as error:
            if error.details["writeConcernErrors"] or any(
                failed["code"] != _DUPLICATE_KEY for failed in error.details["writeErrors"]
            ):
                raise

    def read_originals(self, urls: Sequence[str]) -> Iterator[Content]:
        """The fetched bytes of those pages among `urls` that have not been pruned, in no order."""
        for blob in self.originals.get_many(urls):
            yield Content(blob.name, blob.body, blob.name, blob.content_type)

    def delete(self) -> None:
        for collection in self._database.list_collection_names():
            if collection.rpartition(".")[0] == f"crawl.{self.name}":
                self._database.drop_collection(collection)
        self._crawls.delete_one({"_id": self.name})

    def _durable(self, kind: str) -> Collection[Document]:
        return self.collection(kind).with_options(write_concern=_DURABLE)
