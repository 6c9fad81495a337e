"""A link as the frontier holds it: a URL, a priority and a small versioned entry."""

import struct
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, Self

from dedup.urls import url_hash

FORMAT = 1

# common.lua reads these bytes by position.
_HEADER = struct.Struct(">BBBBBBHqH")
_REVISIT = 128
_KEY = struct.Struct(">q")


class Kind(IntEnum):
    PAGE = 0
    SITEMAP = 1  # does not count towards the page budget
    ROBOTS = 2


class Entry(NamedTuple):
    """What is known of a queued link. Redis stores it compactly while the note is at most 46 bytes."""

    kind: Kind = Kind.PAGE
    depth: int = 0
    parent: int = 0  # hash of the URL that led here; 0 for an entry point
    note: bytes = b""  # the strategy's own
    barren: int = 0  # ancestors in a row that brought no new content
    section: int = 0  # the part of the site that those ancestors are in
    hops: int = 0  # redirects, or sitemap indexes, on the way here
    exact_url: str = ""  # a redirect's own spelling of the URL, where the canonical one will not do
    crashes: int = 0
    attempts: int = 0
    is_revisit: bool = False  # queued by a refresh, which alone sets its priority

    def pack(self) -> bytes:
        counts = (self.crashes, self.attempts, min(self.barren, 255), self.hops, min(self.depth, 65535))
        exact = self.exact_url.encode() + b" " if self.hops else b""
        first = FORMAT | _REVISIT * self.is_revisit
        return _HEADER.pack(first, self.kind, *counts, self.parent, self.section) + exact + self.note

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        first, kind, crashes, attempts, barren, hops, depth, parent, section = _HEADER.unpack_from(packed)
        rest = packed[_HEADER.size :]
        exact, note = rest.split(b" ", 1) if hops else (b"", rest)
        return cls(
            Kind(kind), depth, parent, note, barren, section, hops, exact.decode(), crashes, attempts, first > _REVISIT
        )


class Link(NamedTuple):
    url: str  # canonical
    priority: float  # 0 to 1
    entry: Entry = Entry()
    again: bool = False  # queue it even if it has been fetched


@dataclass(slots=True, eq=False)
class Lease:
    """One worker's right to fetch one link, until it is acked or handed back."""

    url: str
    priority: float
    entry: Entry
    robots_stamp: bytes = b""  # names the robots.txt in force
    set_aside: str = ""  # "trap" or "poison": record it, and make no request
    granted: float = 0.0  # by this machine's monotonic clock
    stored: dict[str, Any] | None = None  # in a refresh, what is known of the page
    id: bytes = field(default=b"", repr=False)

    @property
    def key(self) -> int:
        key: int = _KEY.unpack_from(self.id)[0]
        return key


def link_id(url: str) -> bytes:
    """The URL behind its hash, which Lua cannot compute."""
    return _KEY.pack(url_hash(url)) + url.encode()
