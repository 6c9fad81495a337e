"""What a page's markup says, apart from its words."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice
from math import log2
from typing import NamedTuple
from zlib import crc32

import numpy as np
from lxml import etree

from classifier.pages.hashing import Hashes, hash_words
from extractor import Page

# Wrappers that carry no meaning (span, font, the inside of an SVG) are passed over at no cost.
_TAGS = (  # noqa: SIM905
    "a address article aside b blockquote br button center code dd details div dl dt em figure footer form frame "
    "h1 h2 h3 h4 h5 h6 header hr i iframe img input label li main nav ol p pre section select strong table td "
    "textarea th time tr ul video"
).split()
_TAG_HASHES = {tag: crc32(tag.encode()) for tag in _TAGS}
_MOST_TAGS = 400
_MOST_BLOCKS = 200


class Walk(NamedTuple):
    """The first elements of a page in document order, and how deep each lies."""

    tags: Hashes
    depths: Hashes


def walk(tree: etree._Element | None) -> Walk:
    elements = [] if tree is None else list(islice(tree.iter(*_TAGS), _MOST_TAGS))
    depths: dict[etree._Element | None, int] = {None: 0}
    for element in elements:
        parent = element.getparent()
        while parent not in depths:
            parent = parent.getparent()  # type: ignore[union-attr]
        depths[element] = depths[parent] + 1
    return Walk(
        np.array([_TAG_HASHES[element.tag] for element in elements], np.uint32),  # type: ignore[index]
        np.array(list(depths.values())[1:], np.uint32),
    )


def magnitudes(amounts: Mapping[int, float]) -> Hashes:
    """For each named amount, one feature per step of size that it reaches, so that near amounts share most."""
    steps = [name + step for name, amount in amounts.items() for step in range(int(1.5 * log2(amount + 1)))]
    return np.array(steps, np.uint64).astype(np.uint32)


def sizes(page: Page) -> dict[int, float]:
    """Amounts that every analysed page has at hand."""
    letters, paragraphs, links = _size(page.text), len(page.paragraphs), len(page.hrefs)
    amounts = (letters, paragraphs, links, letters / (paragraphs + 1), letters / (links + 1), 100 * page.link_share)
    return {number << 8: amount for number, amount in enumerate(amounts)}


def _size(text: str) -> int:
    """In UTF-8, which weighs a Chinese and an English text of the same content about alike."""
    return len(text.encode(errors="replace"))


def tag_counts(tags: Hashes) -> Counter[int]:
    return Counter(tags.tolist())


def block_lengths(page: Page) -> Hashes:
    """The rough length of each block of the main text."""
    return np.array([_size(text).bit_length() for text in page.paragraphs[:_MOST_BLOCKS]], np.uint32)


def declarations(page: Page) -> Hashes:
    """What a page declares itself to be: meta names, Open Graph and schema.org types, the classes of its body."""
    return hash_words([" ".join(page.declared[:200]).replace("-", " ")])
