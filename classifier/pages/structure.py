"""What a page's markup says, apart from its words."""

import numpy as np
from numpy.typing import ArrayLike

from classifier.pages.hashing import Hashes, hash_names, runs
from extractor import Page

_MOST_TAGS = 400
_MOST_BLOCKS = 200
_STEPS = 2 ** (np.arange(1, 33) / 1.5) - 1


def tag_sequences(page: Page) -> Hashes:
    codes, _ = page.tags
    return runs(codes[:_MOST_TAGS].astype(np.uint32), 1, 2, 3)


def tags_by_depth(page: Page) -> Hashes:
    codes, depths = page.tags
    return (depths[:_MOST_TAGS] << 8 | codes[:_MOST_TAGS]).astype(np.uint32)


def tag_counts(page: Page) -> Hashes:
    """How often each tag occurs, beside the page's sizes."""
    codes, _ = page.tags
    return _magnitudes(np.concatenate([_amounts(page), np.bincount(codes[:_MOST_TAGS])]))


def sizes(page: Page) -> Hashes:
    return _magnitudes(_amounts(page))


def block_lengths(page: Page) -> Hashes:
    """Runs of the rough lengths of the main text's blocks."""
    lengths = [_size(text).bit_length() for text in page.paragraphs[:_MOST_BLOCKS]]
    return runs(np.array(lengths, np.uint32), 1, 2, 3)


def declarations(page: Page) -> Hashes:
    """What a page declares itself to be: meta names, Open Graph and schema.org types, the classes of its body."""
    return hash_names([" ".join(page.declared[:200]).replace("-", " ")])


def _amounts(page: Page) -> tuple[float, ...]:
    letters, paragraphs, links = _size(page.text), len(page.paragraphs), len(page.hrefs)
    return letters, paragraphs, links, letters / (paragraphs + 1), letters / (links + 1), 100 * page.link_share


def _magnitudes(amounts: ArrayLike) -> Hashes:
    """For each amount, one feature per step of size that it reaches, so that near amounts share most."""
    return np.greater_equal.outer(amounts, _STEPS).ravel().nonzero()[0].astype(np.uint32)


def _size(text: str) -> int:
    """In UTF-8, which weighs a Chinese and an English text of the same content about alike."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
