"""An HTML page's blocks with the model's verdicts, and their reading as paragraphs."""

from collections import Counter
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from extractor.features import Features
from extractor.layout import Floats, Indices, Layout, Mask
from extractor.lexicon import bits
from extractor.model import choose, shipped_model
from extractor.parts import Block, BlockKind
from extractor.walk import BLOCK_TAGS, CODES, FIRST_TAG

# Beyond this the feature matrix would take tens of megabytes, and such a page is nearly all content.
MOST_MODELLED_BLOCKS = 20_000
_CELL_SEPARATOR = " | "
_LONGEST_PATH = 40
_PRE, _CELL = bits("pre"), bits("cell")
_SITE_FRAME = bits("nav footer aside .nav .footer")
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_KINDS: dict[str, BlockKind] = {"pre": "code", "li": "item", "blockquote": "quote"}


class Place:
    """What an element's ancestors make of the text in it."""

    __slots__ = ("group", "kind", "level", "lists", "path", "style_path")

    def __init__(self) -> None:
        self.path = self.style_path = ""
        self.kind: BlockKind = "paragraph"
        self.level = self.lists = self.group = 0

    def child(self, layout: Layout, element: int) -> "Place":
        place, tag, depth = Place(), BLOCK_TAGS[layout.tags.item(element) - FIRST_TAG], layout.depths.item(element)
        place.path, place.style_path = self.path, self.style_path
        if depth <= _LONGEST_PATH:
            details = layout.details.at(layout.opens.item(element))[:100].decode(errors="ignore")
            names = details.replace('"', " ").replace("/", "-").split(maxsplit=1)
            place.path += f"/{tag}" if element else tag
            place.style_path += (f"/{tag}" if element else tag) + (f".{names[0]}" if names and depth > 2 else "")
        place.lists = self.lists + (tag == "li")
        if tag in _HEADING_LEVELS:
            place.kind, place.level, place.group = "heading", _HEADING_LEVELS[tag], element
        elif tag in _KINDS and self.kind != "code":
            place.kind, place.level, place.group = _KINDS[tag], place.lists * (tag == "li"), element
        else:
            place.kind, place.level, place.group = self.kind, self.level, self.group
        return place


class Content:
    """The blocks of one page, each with its chance of being main content."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self.layout = layout = features.layout
        self._present = np.bitwise_or.reduce(self.features.block_bits)
        self.chances = self._chances()
        if self._present & _CELL:  # the cells of a row stand or fall together
            rows = self._rows
            shared = np.bincount(rows, self.chances * layout.lengths)[rows] / np.bincount(rows, layout.lengths)[rows]
            self.chances = np.where(rows, shared, self.chances)
        self.main: Mask = choose(self.chances, layout.lengths) if len(layout) else np.zeros(0, np.bool_)
        self._places = {0: Place().child(layout, 0)}

    def _chances(self) -> Floats:
        layout = self.layout
        if 0 < len(layout) <= MOST_MODELLED_BLOCKS:
            return shipped_model().chances(self.features)
        return np.where(self.features.block_bits & _SITE_FRAME, 0.1, 0.9).astype(np.float32)

    def paragraphs(self, blocks: Indices) -> list[str]:
        """The blocks' text. Code keeps its white space, and the cells of a row make one paragraph."""
        texts = self._texts(blocks)
        if self._present & _CELL:
            rows = self._rows[blocks]
            starts = ((rows == 0) | (rows != np.append(0, rows[:-1]))).nonzero()[0].tolist()
            texts = [_CELL_SEPARATOR.join(texts[start:end]) for start, end in pairwise([*starts, len(texts)])]
        return list(filter(None, texts))

    def blocks(self) -> list[Block]:
        layout = self.layout
        texts, owners = self._texts(np.arange(len(layout))), layout.owners.tolist()
        keys = list(zip(self._rows.tolist(), self.main.tolist(), strict=True))
        numbers: Counter[int] = Counter()
        blocks, last_item = [], 0
        for (row, main), run in groupby(range(len(layout)), keys.__getitem__):
            if row:
                blocks.append(self._row(row, main, {block: texts[block] for block in run}))
                continue
            for block in filter(texts.__getitem__, run):
                place, number = self.place(owners[block]), 0
                if place.kind == "item" and layout.tags[parent := layout.parents[place.group]] == CODES["ol"]:
                    numbers[parent] += place.group > last_item
                    number, last_item = numbers[parent], max(last_item, place.group)
                blocks.append(Block(texts[block], place.kind, main, place.path, place.level, number, (), place.group))
        return blocks

    def place(self, element: int) -> Place:
        layout, places = self.layout, self._places
        unknown = []
        while element not in places:
            unknown.append(element)
            element = layout.parents.item(element)
        place = places[element]
        for element in reversed(unknown):
            place = places[element] = place.child(layout, element)
        return place

    def _texts(self, blocks: Indices) -> list[str]:
        layout = self.layout
        texts = layout.block_texts(blocks)
        if self._present & _PRE:
            for n in (self.features.block_bits[blocks] & _PRE).nonzero()[0].tolist():
                texts[n] = layout.raw_text(layout.starts[blocks[n]], layout.ends[blocks[n]]).lstrip("\r\n").rstrip()
        return texts

    @cached_property
    def _rows(self) -> Indices:
        """For each block, the table row that it is a cell of, or 0. A row with longer cells is page layout."""
        layout = self.layout
        cells = (self.features.own_bits & _CELL).nonzero()[0]
        sizes, parents = layout.lasts[cells] - layout.firsts[cells], layout.parents[cells]
        is_data = np.bincount(parents, minlength=len(layout.opens)) > 1
        is_data[parents[sizes > 1]] = False
        rows = np.zeros(len(layout), np.intp)
        kept = (sizes == 1) & is_data[parents]
        rows[layout.firsts[cells[kept]]] = parents[kept]
        return rows

    def _row(self, row: int, main: bool, texts: dict[int, str]) -> Block:
        layout = self.layout
        inside = slice(row + 1, layout.opens.searchsorted(layout.closes[row]))
        children = layout.parents[inside] == row
        bounds = zip(layout.firsts[inside][children].tolist(), layout.lasts[inside][children].tolist(), strict=True)
        cells = tuple(texts.get(first, "") if first < last else "" for first, last in bounds)
        text = _CELL_SEPARATOR.join(texts.values())
        return Block(text, "row", main, self.place(row).path, cells=cells, group=layout.parents.item(row))
