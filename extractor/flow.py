"""The information flow: the run of repeated items that list pages and mobile pages consist of."""

from itertools import pairwise

import numpy as np

from extractor.content import Content
from extractor.dates import find_date
from extractor.layout import Indices, Layout
from extractor.lexicon import bits
from extractor.links import anchor_at, href_at
from extractor.parts import Flow, FlowItem

_FEWEST_ITEMS, _MOST_ITEMS = 3, 200
_SHORTEST_TITLE, _LONGEST_TITLE = 8, 300
# In bytes. Longer runs of text under each title are the sections of an article.
_LONGEST_LINKED_ITEM, _LONGEST_UNLINKED_ITEM = 900, 250
_TITLES = bits("h2 h3 .title")
_ITEMS = bits("li article .item .list")
_SITE_FRAME = bits("nav footer aside .nav .footer .crumbs .pager .popup .filter .toc")


def find_flow(content: Content, subject: str) -> Flow | None:
    """The page's flow, if it has one that outweighs the rest of its content."""
    layout = content.layout
    titles = _item_titles(content)
    if not len(titles) >= _FEWEST_ITEMS:
        return None
    bounds = _item_bounds(layout, titles)
    sizes = np.add.reduceat(layout.lengths[: bounds[-1]], bounds[:-1])
    longest = _LONGEST_LINKED_ITEM if layout.linked_lengths[titles].any() else _LONGEST_UNLINKED_ITEM
    main = layout.lengths * content.main
    rest = main[: bounds[0]].sum() + main[bounds[-1] :].sum()
    if np.sort(sizes)[len(sizes) // 2] > longest or np.minimum(sizes, longest).sum() < max(rest, main.sum() / 2):
        return None
    # Titles that the model drops, beside content that it keeps, are the teasers round a short article.
    if content.main[titles].mean() < 0.3 and rest + np.maximum(sizes - longest, 0).sum() > _LONGEST_UNLINKED_ITEM:
        return None
    items = _items(layout, titles[:_MOST_ITEMS], bounds)
    above = np.arange(max(0, bounds[0] - 6), bounds[0])
    header = above[content.main[above] | (content.features.block_bits[above] & (_TITLES | bits("h1 .crumbs")) > 0)]
    return Flow(subject, " ".join(layout.block_texts(header))[: 2 * _LONGEST_TITLE], items)


def _item_titles(content: Content) -> Indices:
    """The heaviest group of look-alike blocks that could be titles: links, or the headings of list items."""
    layout, meanings = content.layout, content.features.block_bits
    linked = layout.linked_lengths >= np.maximum(_SHORTEST_TITLE, 0.2 * layout.lengths)
    headed = (meanings & _TITLES > 0) & (layout.lengths >= _SHORTEST_TITLE)
    fitting = (linked | headed & (meanings & _ITEMS > 0)) & (layout.lengths <= _LONGEST_TITLE)
    # A link within a sentence is no title.
    fitting &= (layout.lengths - layout.linked_lengths <= 40) | headed
    candidates = (fitting & ((meanings & _SITE_FRAME == 0) | content.main)).nonzero()[0]
    groups = content.features.groups[candidates]
    weights = np.minimum(layout.lengths, 60) * (content.chances + 0.1) * (1 + 2 * headed)
    # Lines that differ only in their numbers, such as "12 comments", count once.
    wordings = {content.features.texts[block].translate(None, b"0123456789,"): block for block in candidates.tolist()}
    distinct = np.fromiter(wordings.values(), np.intp)
    totals = np.bincount(content.features.groups[distinct], weights[distinct], minlength=groups.max(initial=0) + 1)
    totals[np.bincount(groups, minlength=1) < _FEWEST_ITEMS] = 0
    titles: Indices = candidates[groups == totals.argmax()]
    return titles


def _item_bounds(layout: Layout, titles: Indices) -> Indices:
    """The block that each item starts at, and the one after the last. An item is the widest element with one title."""
    single = titles.searchsorted(layout.lasts) - titles.searchsorted(layout.firsts) == 1
    widest = np.where(single[layout.parents], layout.parents, np.arange(len(single)))
    for _ in layout.jumps:
        widest = widest[widest]
    items = widest[layout.owners[titles]]
    starts = np.where(single[items], layout.firsts[items], titles)
    return np.append(starts, layout.lasts[items[-1]] if single[items[-1]] else titles[-1] + 1)


def _items(layout: Layout, titles: Indices, bounds: Indices) -> list[FlowItem]:
    first = bounds.item(0)
    texts = layout.block_texts(slice(first, bounds[len(titles)]))
    links = (layout.link_steps > 0).nonzero()[0]
    lows, highs = links.searchsorted([layout.starts[titles], layout.ends[titles]]).tolist()
    items = []
    for title, low, high, span in zip(titles.tolist(), lows, highs, pairwise((bounds - first).tolist()), strict=False):
        text, href = texts[title - first], None
        if low < high:
            anchors = [(anchor_at(layout, event)[0], event) for event in links[low:high].tolist()]
            text, event = max(anchors, key=lambda anchor: len(anchor[0]))
            href = href_at(layout, event)
        elif layout.linked_lengths[title]:  # a link round the whole item
            href = href_at(layout, links[low - 1])
        lines = sorted(texts[span[0] : span[1]][:12], key=len)
        date = next(filter(None, (find_date(line.replace(text, "")[:200]) for line in lines)), None)
        items.append(FlowItem(text, href, date or find_date(text[-12:])))
    return items
