"""What duplicates are judged on, and the verdict."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Protocol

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
    def tokens(self) -> list[str]: ...
    @property
    def term_counts(self) -> Counter[str]: ...


class Document(NamedTuple):
    """A page met earlier. Its text is empty once pruned; `original` is None unless it is a duplicate."""

    title: str
    text: str
    original: str | None = None


@dataclass(frozen=True)
class Match:
    """Says that a page belongs to the group of `original`, and why."""

    original: str
    evidence: Evidence

    @property
    def exact(self) -> bool:
        """Whether the page has the very same text as the member it was compared with."""
        return self.evidence.get("kind") == "exact"
