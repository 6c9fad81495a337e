"""The views of a page. Each view has channels: kinds of feature that are counted and weighted apart."""

import re
import string
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifier.pages import structure
from classifier.pages.hashing import NOTHING, Hashes, code_points, hash_names, hash_terms, runs
from extractor import Page, Terms, tokenize

_FIRST_WORDS = 150
_MOST_WORDS = 2000
_MOST_BYTES = 4000
_MOST_CHARACTERS = 4000
_FIRST_UNSPACED = 0x2E80
# A word counts once more for each of these prefixes that it is in: pages say early what they are.
_PREFIXES = (None, 400, 200, 100, 100, 50, 50, 25, 25, 12, 12)
_PATH = re.compile(r"https?://[^/?#]*/*(.*?)/*(?:#|$)")
_LETTERS = re.compile("[a-z]+")
_DIGIT = re.compile("[0-9]")

_SHAPES = np.arange(0x10000, dtype=np.uint32)
_SHAPES[0xC0:0x2000] = _SHAPES[code_points(string.ascii_lowercase)] = ord("a")
_SHAPES[code_points(string.ascii_uppercase)] = ord("A")
_SHAPES[code_points(string.digits + "０１２３４５６７８９")] = ord("0")
_SHAPES[0x3040:0xD800] = ord("字")


class Reading:
    """One page, with the work that several channels share done once."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.title = (page.title_tag or page.title)[:200]

    @cached_property
    def main(self) -> Hashes:
        return hash_terms(self.page.terms, _MOST_WORDS)

    @cached_property
    def leading_text(self) -> str:
        return self.page.leading_text(_MOST_BYTES)[:_MOST_BYTES]

    @cached_property
    def whole(self) -> Hashes:
        if self.page.type != "html":
            return self.main
        return hash_terms(Terms(self.leading_text.encode(errors="replace")[:_MOST_BYTES].decode(errors="ignore")))

    @cached_property
    def key_words(self) -> Hashes:
        page = self.page
        texts = [(page.description or "")[:400], *page.keywords[:30], *(text[:200] for text in page.headings)]
        return hash_terms(Terms(" ".join([self.title, *texts])))


def _words(text: str) -> Hashes:
    return hash_names(tokenize(text))


def _early_first(words: Hashes) -> Hashes:
    return np.concatenate([words[:length] for length in _PREFIXES])


def _characters(text: str) -> Hashes:
    """Chinese and Japanese as written: single characters and pairs, with the punctuation that tokens leave out."""
    points = code_points(text[:_MOST_CHARACTERS])
    if 5 * np.count_nonzero(points >= _FIRST_UNSPACED) <= len(points):
        return NOTHING
    return np.concatenate([_early_first(points), _early_first(runs(points, 2))])


def _shapes(reading: Reading) -> Hashes:
    """Punctuation, capitals and numbers with the words taken out: "Q: Why?" is "A: Aa?"."""
    shapes = _SHAPES.take(code_points(reading.leading_text), mode="clip")
    return runs(shapes[1:][shapes[1:] != shapes[:-1]], 4)


def _address(reading: Reading) -> Hashes:
    """The URL or, for a saved file, the one it declares. A file's own path would give its label away."""
    page = reading.page
    found = _PATH.match(page.url[:300].lower()) or _PATH.match((page.canonical or "")[:300].lower())
    if not found:
        return NOTHING
    path = found[1]
    # The form of the path, counted in strokes because digits all hash alike.
    form = f"{'/' * (path.count('/') + 1)}= {'-' * min(path.count('-'), 6)}= {'.' * len(path).bit_length()}="
    steps = f"/{path} /{_LETTERS.sub('a', path)}".replace("/", " /")
    return hash_names([*tokenize(found[0]), steps, form])


def _subject_and_header(reading: Reading) -> Hashes:
    flow = reading.page.flow
    return _words(f"{flow.subject} {flow.header}") if flow else NOTHING


def _items(reading: Reading) -> Hashes:
    """The titles of a list page's items, with the header that they stand under."""
    if not (flow := reading.page.flow):
        return NOTHING
    titles = " ".join([flow.header, *(item.title for item in flow.items[:60])])
    points = code_points(titles)
    return np.concatenate([_words(titles), points[points >= _FIRST_UNSPACED]])


class Channel(NamedTuple):
    name: str
    view: str
    read: Callable[[Reading], Hashes]


# Saved models know a channel by its place here. Add at the end, and never change what one reads.
CHANNELS = (
    Channel("main text", "text", lambda reading: _early_first(reading.main)),
    Channel("whole text", "text", lambda reading: _early_first(reading.whole)),
    Channel("characters", "text", lambda reading: _characters(reading.page.text)),
    Channel("word pairs", "text", lambda reading: runs(reading.whole[:400], 2)),
    Channel("opening", "text", lambda reading: runs(reading.whole[:60], 1, 2)),
    Channel("word shapes", "text", _shapes),
    Channel("first words", "glance", lambda reading: hash_terms(reading.page.terms, _FIRST_WORDS)),
    Channel("title", "key-tags", lambda reading: _words(reading.title)),
    Channel(
        "title letters",
        "key-tags",
        lambda reading: runs(code_points(f" {_DIGIT.sub('0', reading.title.lower())} "), 3, 5),
    ),
    Channel("headings and meta", "key-tags", lambda reading: reading.key_words),
    Channel("tag sequences", "structure", lambda reading: structure.tag_sequences(reading.page)),
    Channel("tags by depth", "structure", lambda reading: structure.tags_by_depth(reading.page)),
    Channel("tag counts", "structure", lambda reading: structure.tag_counts(reading.page)),
    Channel("sizes", "glance", lambda reading: structure.sizes(reading.page)),
    Channel("blocks", "structure", lambda reading: structure.block_lengths(reading.page)),
    Channel("declarations", "structure", lambda reading: structure.declarations(reading.page)),
    Channel("own URL", "url", _address),
    Channel("linked URLs", "url", lambda reading: _words(" ".join(reading.page.hrefs[:60])[:3000])),
    Channel("subject and header", "flow", _subject_and_header),
    Channel("items", "flow", _items),
    Channel("word vectors", "vectors", lambda reading: reading.key_words),
)
CHANNEL_NUMBERS = {channel.name: number for number, channel in enumerate(CHANNELS)}
WORD_VECTORS = CHANNEL_NUMBERS["word vectors"]
VIEWS = ("text", "key-tags", "structure", "url", "flow")


def channels_of(views: Iterable[str]) -> list[int]:
    """The numbers of the channels of these views. A channel's own name stands for that channel."""
    names = set(views)
    if unknown := names - {*VIEWS, *CHANNEL_NUMBERS}:
        raise ValueError(f"no view is called {min(unknown)!r}: choose from {', '.join(VIEWS)}")
    if not names:
        raise ValueError(f"no view is chosen: choose from {', '.join(VIEWS)}")
    return [number for number, channel in enumerate(CHANNELS) if names & {channel.name, channel.view}]
