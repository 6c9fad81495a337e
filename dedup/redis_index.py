"""The index that all workers of a crawl share.

Its keys, after the prefix and the format version:

    state        hash: pages, entries, round and split (counters), and complete (set once it lists every stored page)
    numbers      hash: hash of a page's name -> its number, which is its place in the order of arrival
    records      hash: number -> the writer's id, the page's keys, its sketch and its name
    buckets      hash: bucket -> a row of ten-byte entries, each a key and a page's number
    batch:ID     string: titles and texts of the batch that writer ID has indexed and may not have stored yet

A Redis field for each key would cost over 1 kB a page. Buckets cost a quarter of that, and are halved as they fill.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any

import msgspec
from redis import Redis
from xxhash import xxh3_128_digest

from dedup.document import Document, encode
from dedup.fingerprint import KEY_BYTES, VERSION, Fingerprint
from dedup.index import MOST_CANDIDATES, PAGES_PER_KEY, RARE_KEY_WEIGHT, Candidate, Lookup

_WRITER_BYTES = 6
_BATCH_SECONDS = 300
_PAGES_PER_CALL = 64  # Redis serves nobody else meanwhile


class IndexIncomplete(Exception):
    """The index is new or was lost: add the stored pages with `restore`, then call `mark_complete`."""


class RedisIndex:
    """One writer's handle on a shared index. The client must give bytes."""

    def __init__(self, redis: Redis, prefix: str) -> None:
        self._redis = redis
        self._prefix = f"{prefix}dedup{VERSION}:"
        self._keys = [self._prefix + name for name in ("state", "numbers", "records", "buckets")]
        self._script = redis.register_script(files("dedup").joinpath("add.lua").read_text(encoding="utf-8"))
        self._id = os.urandom(_WRITER_BYTES)
        self._writers: dict[str, bytes] = {}  # who indexed each candidate of the last lookup

    def add(self, pages: Sequence[tuple[str, Fingerprint]]) -> list[Lookup]:
        """Look up each page and enter it, in one step. Adding it again changes nothing, unless it has changed."""
        self._writers.clear()
        lookups = []
        for start in range(0, len(pages), _PAGES_PER_CALL):
            replies = self._run(pages[start : start + _PAGES_PER_CALL], restoring=False)
            if not replies:
                raise IndexIncomplete
            for known, changed, *found in replies:
                lookups.append(Lookup(list(map(self._candidate, found[::2], found[1::2])), bool(known), bool(changed)))
        return lookups

    def restore(self, pages: Sequence[tuple[str, Fingerprint]]) -> None:
        """Enter pages that are already stored."""
        self._run(pages, restoring=True)

    def mark_complete(self) -> None:
        """Say that every stored page is in the index."""
        self._redis.hset(self._keys[0], "complete", 1)

    def announce(self, batch: Mapping[str, Document]) -> None:
        """Let other writers read a batch until it is stored. It replaces this writer's batch before it."""
        packed = {
            name: (encode(document.title), encode(document.text))
            for name, document in batch.items()
            if not document.too_long_to_align
        }
        self._redis.set(self._batch_key(self._id), msgspec.msgpack.encode(packed), ex=_BATCH_SECONDS)

    def withdraw(self) -> None:
        """Free the announced batch."""
        self._redis.delete(self._batch_key(self._id))

    def announced(self, names: Iterable[str]) -> dict[str, Document]:
        """Find candidates of the last lookup in the batches that their writers have announced."""
        wanted = self._writers.keys() & set(names)
        found: dict[str, Document] = {}
        for packed in self._redis.mget([self._batch_key(writer) for writer in {self._writers[n] for n in wanted}]):
            batch = (
                msgspec.msgpack.decode(packed, type=dict[str, tuple[bytes, bytes]]) if isinstance(packed, bytes) else {}
            )
            found |= {
                name: Document(batch[name][0].decode(), batch[name][1].decode()) for name in wanted & batch.keys()
            }
        return found

    def _batch_key(self, writer: bytes) -> str:
        return f"{self._prefix}batch:{writer.hex()}"

    def _run(self, pages: Sequence[tuple[str, Fingerprint]], restoring: bool) -> Any:
        arguments: list[bytes | int] = [PAGES_PER_KEY, MOST_CANDIDATES, RARE_KEY_WEIGHT, self._id, int(restoring)]
        for name, (keys, sketch) in pages:
            encoded = encode(name)
            arguments += xxh3_128_digest(encoded)[:12], keys, bytes([len(sketch) // 4]) + sketch + encoded
        return self._script(self._keys, arguments)

    def _candidate(self, earlier: int, record: bytes) -> Candidate:
        keys_start = _WRITER_BYTES + 1
        sketch_start = keys_start + record[keys_start - 1] + 1
        name_start = sketch_start + 4 * record[sketch_start - 1]
        name = record[name_start:].decode()
        self._writers[name] = record[:_WRITER_BYTES]
        digest = record[keys_start : keys_start + KEY_BYTES]
        return Candidate(name, digest, record[sketch_start:name_start], bool(earlier))
