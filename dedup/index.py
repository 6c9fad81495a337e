"""What an index of fingerprints answers, and the one that lives in a process's memory.

An index puts all pages in one order, so that of two copies exactly one is the earlier.
"""

from collections import Counter
from typing import NamedTuple

from dedup.fingerprint import KEY_BYTES, Fingerprint

# A key that thousands of pages share lists only its first few, which keeps a lookup's cost flat.
PAGES_PER_KEY = 4
MOST_CANDIDATES = 8
# A key that still has room says more about a pair of pages than one that is full.
RARE_KEY_WEIGHT = 6


class Candidate(NamedTuple):
    """A page that shares a key with the one looked up. `earlier`: it entered the index first."""

    name: str
    digest: bytes
    sketch: bytes
    earlier: bool


class Lookup(NamedTuple):
    """The candidates, those that share most keys first; whether the name was indexed before, and with other keys."""

    candidates: list[Candidate]
    known: bool = False
    changed: bool = False


class MemoryIndex:
    """An index for one process, to which each name is added once."""

    def __init__(self) -> None:
        self._pages: list[Candidate] = []
        self._holders: dict[bytes, tuple[int, ...]] = {}

    def add(self, name: str, fingerprint: Fingerprint) -> Lookup:
        """Look up a page and enter it. A page whose digest is indexed already takes no other keys."""
        number = len(self._pages)
        self._pages.append(Candidate(name, fingerprint.digest, fingerprint.sketch, earlier=True))
        keys = fingerprint.digest if fingerprint.digest in self._holders else fingerprint.keys
        hits: Counter[int] = Counter()
        for start in range(0, len(keys), KEY_BYTES):
            key = keys[start : start + KEY_BYTES]
            holders = self._holders.get(key, ())
            for other in holders:
                hits[other] += RARE_KEY_WEIGHT if len(holders) < PAGES_PER_KEY else 1
            if len(holders) < PAGES_PER_KEY and number not in holders:
                self._holders[key] = (*holders, number)
        del hits[number]
        best = sorted(hits, key=lambda other: (-hits[other], other))[:MOST_CANDIDATES]
        return Lookup([self._pages[other] for other in best])
