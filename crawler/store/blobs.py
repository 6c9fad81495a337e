"""Compressed bytes of any size, in parts that fit MongoDB's limit on a document."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import zstandard
from pymongo import ReplaceOne
from pymongo.collection import Collection

from crawler.servers.connections import Document

FORMAT = 1

_PART_BYTES = 12 * 1024 * 1024


class Blob(NamedTuple):
    name: str
    body: bytes
    headers: Sequence[tuple[str, str]] = ()

    @property
    def content_type(self) -> str:
        return next((value for name, value in self.headers if name.lower() == "content-type"), "")


class Blobs:
    """Part 0 has the blob's name as its `_id`; further parts have `NAME#1` and so on."""

    def __init__(self, collection: Collection[Document]) -> None:
        self.collection = collection

    def put(self, blobs: Iterable[Blob]) -> None:
        compressor = zstandard.ZstdCompressor(level=1)
        writes = [
            ReplaceOne({"_id": part["_id"]}, part, upsert=True)
            for blob in blobs
            for part in _parts(blob, compressor.compress(blob.body))
        ]
        if writes:
            self.collection.bulk_write(writes, ordered=False)

    def get(self, name: str) -> Blob | None:
        return next(self.get_many([name]), None)

    def get_many(self, names: Sequence[str]) -> Iterator[Blob]:
        """The blobs that exist among `names`, in no order."""
        for first in self.collection.find({"_id": {"$in": list(names)}}):
            name = first["_id"]
            further: list[Any] = [self.collection.find_one(f"{name}#{n}") for n in range(1, first["parts"])]
            body = zstandard.decompress(b"".join(part["zstd"] for part in [first, *further]))
            yield Blob(name, body, [(header, value) for header, value in first["headers"]])

    def delete(self, names: Sequence[str]) -> None:
        self.collection.delete_many({"_id": {"$in": list(names)}})
        self.collection.delete_many({"_id": {"$in": [f"{name}#{n}" for name in names for n in range(1, 5)]}})


def _parts(blob: Blob, compressed: bytes) -> Iterator[Document]:
    starts = range(0, len(compressed), _PART_BYTES)
    first = {"format": FORMAT, "parts": len(starts), "headers": blob.headers}
    yield {"_id": blob.name, **first, "zstd": compressed[:_PART_BYTES]}
    for number, start in enumerate(starts[1:], 1):
        yield {"_id": f"{blob.name}#{number}", "zstd": compressed[start : start + _PART_BYTES]}
