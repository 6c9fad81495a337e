"""What the workers of a topic-driven crawl share.

MongoDB keeps the model and the sample that it is fitted to, so neither costs Redis memory or is lost with it:

    topic_model     the `State`, and the priorities that the frontier was last given
    topic_sample    observations: a bounded number, of bounded size
    topic_marks     users' feedback

Redis numbers the pages, announces each new model and holds the lock under which one worker at a time learns.
All but the marks are filed under the topic's stamp, so a worker that has yet to hear of a new topic does no harm.
"""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct
from pymongo import ReplaceOne
from redis.exceptions import LockError

from classifier.topics.arrays import Table, pack, unpack
from classifier.topics.learning import RECENT_PAGES, Model
from classifier.topics.observations import Observation
from crawler.crawl import Crawl
from crawler.errors import TopichoundError
from crawler.store.blobs import Blob, Blobs
from crawler.strategies.topical.judge import topic_stamp

_LOCK_SECONDS = 15  # learning takes well under one; this is how long a killed worker holds it up

T = TypeVar("T")


class State(Struct):
    """Places in the crawl are counts of requests."""

    model: Model
    version: int = 0
    learned_at: int = 0
    learned_before: int = 0
    due_at: int = 1
    clock: float = 0.0  # of the last round, in seconds since the epoch
    floor: float = 0.0
    fruitful_at: int = 0
    revision: int = 0
    swept_to: str = ""  # stored pages are judged again in turn, by URL
    marks: dict[int, bool] = {}


class Memory:
    def __init__(self, crawl: Crawl, prefix: str) -> None:
        self.stamp = topic_stamp(crawl.options)
        self.marks = crawl.store.collection("topic_marks")
        self._redis = crawl.frontier.redis
        self._counter, self._lock = prefix + "requests", prefix + "learning"
        self._version = f"{prefix}version:{self.stamp}"
        self._blobs = Blobs(crawl.store.collection("topic_model"))
        self._sample = crawl.store.collection("topic_sample")
        self._cache: dict[tuple[int, int], Observation] = {}

    def count(self, requests: int) -> tuple[int, int]:
        """Count some more requests. Returns their total and the version of the latest model."""
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.incrby(self._counter, requests)
        pipeline.get(self._version)
        total, version = pipeline.execute()
        return int(total), int(version or 0)

    def load(self) -> State | None:
        return self._get("state", State)

    def load_priorities(self) -> Table:
        return self._get("priorities", Table) or Table()

    def save(self, state: State, priorities: Table) -> None:
        self._blobs.put([Blob(f"state:{self.stamp}", pack(state)), Blob(f"priorities:{self.stamp}", pack(priorities))])
        self._redis.set(self._version, state.version)

    @contextlib.contextmanager
    def turn(self, *, wait: bool) -> Iterator[bool]:
        """Whether it is this worker's turn to learn. Two at once would only waste work."""
        lock = self._redis.lock(self._lock, timeout=_LOCK_SECONDS, sleep=0.01)
        acquired = lock.acquire(blocking=wait, blocking_timeout=2 * _LOCK_SECONDS)
        try:
            yield bool(acquired)
        finally:
            with contextlib.suppress(LockError):
                lock.release()

    def add(self, observations: Sequence[Observation]) -> None:
        documents = ({"_id": o.key, "order": o.order, "stamp": self.stamp, "packed": pack(o)} for o in observations)
        if writes := [ReplaceOne({"_id": document["_id"]}, document, upsert=True) for document in documents]:
            self._sample.bulk_write(writes, ordered=False)
        if len(self._cache) > 4 * RECENT_PAGES:  # other workers are doing the learning
            self._cache.clear()
        self._cache.update(((page.key, page.order), page) for page in observations)

    def sample(self) -> list[Observation]:
        """In the order of fetching. Only the observations that this process has not seen are read."""
        listed = self._sample.find({"stamp": self.stamp}, {"order": 1}).sort("order", -1).limit(4 * RECENT_PAGES)
        wanted = [(document["_id"], document["order"]) for document in listed]
        self._cache = {name: self._cache[name] for name in wanted if name in self._cache}
        if missing := [key for key, order in wanted if (key, order) not in self._cache]:
            for document in self._sample.find({"_id": {"$in": missing}, "stamp": self.stamp}):
                page = _unpacked(document["packed"], Observation)
                self._cache[page.key, page.order] = page
        return sorted(self._cache.values(), key=lambda page: page.order)

    def forget(self, keys: Collection[int]) -> None:
        if keys:
            self._sample.delete_many({"_id": {"$in": list(keys)}})

    def clear(self) -> None:
        """Forget all that was learned, of any topic."""
        self._sample.delete_many({})
        self._blobs.collection.delete_many({})
        self._redis.delete(self._version)

    def _get(self, name: str, kind: type[T]) -> T | None:
        blob = self._blobs.get(f"{name}:{self.stamp}")
        return _unpacked(blob.body, kind) if blob else None


def _unpacked(packed: bytes, kind: type[T]) -> T:
    try:
        return unpack(packed, kind)
    except ValueError as error:
        raise TopichoundError(str(error)) from None
