"""Labelled pages as the blocks, targets and weights that fitting needs."""

from random import Random
from typing import NamedTuple

import numpy as np

from extractor.declarations import Declarations
from extractor.features import Features
from extractor.layout import Floats, Layout, Mask
from extractor.markup import parse, simplified
from extractor.training.labels import WORD, gold_shares
from extractor.walk import CODES, MARK, Details, Events, walk

_TELLING_TAGS = {CODES[tag] for tag in ("main", "article", "section", "nav", "header", "footer", "aside", "figure")}
_SHORTENED_WEIGHT = 0.25


class Example(NamedTuple):
    """One page's blocks."""

    site: int
    title: str
    features: Features
    rows: Floats
    targets: Floats
    weights: Floats


def example(site: int, markup: str, gold: str, weight: float = 1, may_stop_early: bool = False) -> Example | None:
    """None for a page without text."""
    document = parse(markup.encode(errors="replace").decode())
    title, layout = Declarations(document).title, Layout(walk(simplified(document)))
    if not len(layout):
        return None
    page = _example(site, title, layout, gold_shares(layout.block_texts(slice(None)), gold), weight)
    if may_stop_early:
        page.weights[_continuation(page)] *= 0.1
    return page


def shortened(article: Example, random: Random) -> Example:
    """The article cut to a few paragraphs, often without telling tags or classes, amid all that surrounded it.

    The corpus has few short articles, and on news portals they are the rule.
    """
    layout, main = article.features.layout, article.targets > 0.5
    cut = main & ((layout.lengths * main).cumsum() - layout.lengths > random.choice([400, 800, 1500, 3000]))
    codes, details, texts = layout.codes, layout.details, layout.texts.split(MARK)[1:]
    for start, end in zip(layout.starts[cut], layout.ends[cut], strict=True):
        texts[start:end] = [b""] * (end - start)
    if random.random() < 0.7:
        codes = np.where(np.isin(codes, list(_TELLING_TAGS)), CODES["div"], codes)
    if random.random() < 0.3:
        details = Details(b"", np.zeros_like(details.bounds))
    events = Events(codes, details, MARK + MARK.join(texts))
    return _example(article.site, article.title, Layout(events), article.targets[~cut], _SHORTENED_WEIGHT)


def _example(site: int, title: str, layout: Layout, targets: Floats, weight: float) -> Example:
    """A block weighs what it could change in its page's F1, and a little more: a stray "Reply" is an error too."""
    words = np.array([len(WORD.findall(text)) for text in layout.block_texts(slice(None))], np.float32)
    weights = weight * (words + 3) / max(float(words @ targets), 100, float(words.sum()) / 4)
    features = Features(layout, title)
    return Example(site, title, features, features.matrix().T, targets, weights)


def _continuation(page: Example) -> Mask:
    """Blocks after the gold text that look like its own. Learning to drop them would cut long threads short."""
    groups = page.features.groups
    taken = ((page.targets > 0.5) & (page.features.layout.lengths > 60)).nonzero()[0]
    alike = np.bincount(groups[taken], minlength=groups.max() + 1)[groups] >= 2
    later: Mask = alike & (np.arange(len(groups)) > taken.max(initial=0))
    return later
