"""What duplicates are judged on, and the verdict."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from extractor import Terms

# Bytes. Aligning takes up to 200 times a text's size in memory, so only exact copies of longer ones are found.
_LONGEST_COMPARED = 2_000_000

Evidence = dict[str, str | int | float]


class Analysed(Protocol):
    """The part of an `extractor.Page` that fingerprints are drawn from."""

    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def canonical(self) -> str | None: ...
    @property
    def terms(self) -> Terms: ...


class Document(NamedTuple):
    """A page met earlier. Its text is empty once pruned; `original` is None unless it is a duplicate."""

    title: str
    text: str
    original: str | None = None

    @property
    def too_long_to_align(self) -> bool:
        return 4 * len(self.text) > _LONGEST_COMPARED and len(encode(self.text)) > _LONGEST_COMPARED


@dataclass(frozen=True)
class Match:
    """Says that a page belongs to the group of `original`, and why."""

    original: str
    evidence: Evidence

    @property
    def exact(self) -> bool:
        """Whether the page has the very same text as the member it was compared with."""
        return self.evidence.get("kind") == "exact"


def encode(text: str) -> bytes:
    """UTF-8 that a lone surrogate cannot fail."""
    return text.encode(errors="replace")
