"""What MongoDB must know to rebuild a frontier: every link and site that it was given, and how the crawl stands."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
import zstandard
from pymongo.collection import Collection

from crawler.errors import TopichoundError
from crawler.frontier.links import Entry, Link
from crawler.servers.connections import Document

FORMAT = 1

_LINKS_PER_DOCUMENT = 2000
_Row = tuple[str, float, bytes, bool]


class Addition(NamedTuple):
    at: datetime  # by Redis's clock
    links: Sequence[Link] = ()
    scope: Sequence[str] = ()


class Standing(msgspec.Struct, frozen=True):
    status: str = "missing"  # until the frontier is first opened
    ending: str = ""
    halt: str = ""
    failure: str = ""
    is_periodic: bool = False
    round: int = 0  # refreshes begun
    revisits_all: bool = False  # in that refresh; otherwise only the pages that are due


class Journal:
    """Links are written here before the page that they came from, and before Redis hears of them."""

    def __init__(self, additions: Collection[Document], crawls: Collection[Document], name: str) -> None:
        self._additions, self._crawls, self._name = additions, crawls, name

    def create_indexes(self) -> None:
        self._additions.create_index("at")

    def append(self, addition: Addition) -> None:
        rows = [(url, float(priority), entry.pack(), again) for url, priority, entry, again in addition.links]
        parts: list[Document] = [
            {"links": zstandard.compress(msgspec.msgpack.encode(rows[start : start + _LINKS_PER_DOCUMENT]), 1)}
            for start in range(0, len(rows), _LINKS_PER_DOCUMENT)
        ]
        parts += [{"scope": addition.scope}] if addition.scope else []
        if parts:
            self._additions.insert_many([{"format": FORMAT, "at": addition.at, **part} for part in parts])

    def additions(self, since: datetime) -> Iterator[Addition]:
        for part in self._additions.find({"at": {"$gte": since}}, batch_size=100).sort("at"):
            if part["format"] > FORMAT:
                raise TopichoundError(f"a newer Topichound wrote the journal of '{self._name}'; upgrade to use it")
            rows = (
                msgspec.msgpack.decode(zstandard.decompress(part["links"]), type=list[_Row]) if "links" in part else []
            )
            links = [Link(url, priority, Entry.unpack(entry), again) for url, priority, entry, again in rows]
            yield Addition(part["at"], links, part.get("scope", ()))

    def standing(self) -> Standing:
        crawl = self._crawls.find_one(self._name, {"standing": 1}) or {}
        return msgspec.convert(crawl.get("standing", {}), Standing)

    def note(self, **standing: object) -> None:
        fields = {f"standing.{field}": value for field, value in standing.items()}
        self._crawls.update_one({"_id": self._name}, {"$set": fields})

    def begin_round(self, number: int, *, revisits_all: bool) -> None:
        """Workers take the new revision as their cue to forget which URLs have been requested."""
        update = {"$set": {"standing.round": number, "standing.revisits_all": revisits_all}, "$inc": {"revision": 1}}
        self._crawls.update_one({"_id": self._name, "standing.round": {"$not": {"$gt": number}}}, update)
