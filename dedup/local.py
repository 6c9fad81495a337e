"""Find the duplicates among pages at hand, with no server."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from dedup.document import Analysed, Document, Match, encode
from dedup.finder import assign, shortlist
from dedup.fingerprint import fingerprint
from dedup.index import MemoryIndex


def find_duplicates(pages: Iterable[tuple[str, Analysed]]) -> dict[str, Match]:
    """Return the match of each duplicate by its name. A group's original is its first page; names must differ."""
    index = MemoryIndex()
    texts: dict[str, tuple[str, bytes]] = {}
    matches: dict[str, Match] = {}

    def original_of(name: str) -> str:
        while name in matches:
            name = matches[name].original
        return name

    def document(name: str) -> Document:
        title, packed = texts[name]
        return Document(title, zlib.decompress(packed).decode(), original_of(name))

    for name, page in pages:
        if name in texts:
            raise ValueError(f"two pages are named {name}")
        texts[name] = page.title, zlib.compress(encode(page.text), 1)
        marks = fingerprint(name, page)
        arrival = shortlist(name, page, marks, index.add(name, marks).candidates)
        matches |= assign([arrival], {candidate.name: document(candidate.name) for candidate in arrival.candidates})

    groups: defaultdict[str, list[str]] = defaultdict(list)
    for name in texts:
        groups[original_of(name)].append(name)
    found: dict[str, Match] = {}
    for original, (first, *others) in groups.items():
        if (
            original != first
        ):  # two groups were joined under the later original, which borrows its first copy's evidence
            witness = next(
                name for name in others if name in matches and matches[name].evidence["compared_with"] == original
            )
            matches[original] = replace(
                matches[witness], evidence=matches[witness].evidence | {"compared_with": witness}
            )
        found |= {name: replace(matches[name], original=first) for name in others}
    return found
