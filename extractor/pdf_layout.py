"""A PDF's lines joined into paragraphs, with headings told by their size and running heads set aside."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from extractor.outline import NUMBER
from extractor.parts import Block

_HYPHENS = "\ufffe\x02"  # PDFium's marks for a hyphen at the end of a line
_BULLET = re.compile(r"[•◦▪●■‣\uf0b7\uf0a7]\s*")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
# Ligatures, and the radicals that some fonts map Chinese characters to.
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]+")
_CONTROLS = re.compile("[\x00\x01\x03-\x1f\ud800-\udfff]")
_PAGE_NUMBER = re.compile(r"\d+|\b[ivx]+\b|\s")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+")
_EDGE_LINES = 3
_LONGEST_HEADING = 200


class Line(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float


def joined(lines: list[Line]) -> str:
    pieces: list[str] = []
    for line in lines:
        if pieces and pieces[-1][-1] not in _HYPHENS + "-" and not _UNSPACED.search(pieces[-1][-1] + line.text[0]):
            pieces.append(" ")
        pieces.append(line.text)
    text = _LOOK_ALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), "".join(pieces))
    return " ".join(_CONTROLS.sub(" ", re.sub(f"[{_HYPHENS}]", "", text)).split())


def running_heads(pages: list[list[Line]]) -> list[set[Line]]:
    """For each page, the lines at its top and foot that recur, but for numbers, at the same height on other pages."""

    def key(line: Line) -> tuple[str, int]:
        return _PAGE_NUMBER.sub("", line.text), round(line.baseline / 4)

    edges = []
    for page in pages:
        ordered = sorted(page, key=lambda line: line.baseline)
        edges.append({*ordered[:_EDGE_LINES], *ordered[-_EDGE_LINES:]})
    counts = Counter(found for lines in edges for found in set(map(key, lines)))
    least = max(2, 0.4 * len(pages))
    heads = [{line for line in lines if counts[key(line)] >= least} for lines in edges]
    # Pages that hold nothing else are alike in their content, not in their heads.
    return [found if len(found) < len(page) else set() for found, page in zip(heads, pages, strict=True)]


def to_blocks(pages: list[list[Line]], heads: list[set[Line]]) -> list[Block]:
    lines = [line for page, aside in zip(pages, heads, strict=True) for line in page if line not in aside]
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text.encode(errors="replace"))
    body_size = sizes.most_common(1)[0][0]
    heading_sizes = sorted((size for size in sizes if size > 1.12 * body_size), reverse=True)
    levels = {size: min(level, 6) for level, size in enumerate(heading_sizes, 1)}
    blocks = []
    for number, paragraph in enumerate(_paragraphs(lines, body_size)):
        text, size = joined(paragraph), paragraph[0].size
        if size in levels and len(text) <= _LONGEST_HEADING and not text.endswith(("。", "；", "：", ";")):
            blocks.append(Block(text, "heading", True, level=levels[size], group=number))
        elif bullet := _BULLET.match(text):
            blocks.append(Block(text[bullet.end() :], "item", True, level=1, group=number))
        else:
            blocks.append(Block(text, "paragraph", True))
    aside = dict.fromkeys(joined([line]) for page in heads for line in sorted(page))
    return [block for block in blocks + [Block(text, "paragraph", False) for text in aside] if block.text]


def _paragraphs(lines: list[Line], body_size: float) -> list[list[Line]]:
    drops = [a.baseline - b.baseline for a, b in pairwise(lines) if a.size == b.size == body_size]
    spacing = median([drop for drop in drops if drop > 0] or [1.2 * body_size]) / max(body_size, 1)
    usual_width = median(line.right - line.left for line in lines if line.size == body_size)
    paragraphs = [[lines[0]]]
    for n in range(1, len(lines)):
        last, line = lines[n - 1], lines[n]
        column = [near.right for near in lines[max(0, n - 4) : n + 3] if abs(near.left - last.left) < 3 * last.size]
        # A line ends its paragraph if the next line's first word would have fitted on it.
        word = 1 if _UNSPACED.match(line.text) else len(line.text.partition(" ")[0]) / 2
        is_short = max(column, default=0) - last.right > (min(word, 15) + 1.5) * last.size
        is_short |= last.right - last.left < 0.4 * usual_width
        same_line = abs(last.baseline - line.baseline) < last.size / 2 and line.left >= last.right - last.size
        ends = (
            abs(line.size - last.size) > 0.1 * last.size
            or last.baseline - line.baseline > 1.25 * max(spacing, 1.1) * last.size
            or (is_short and last.size <= 1.12 * body_size)
            or _BULLET.match(line.text)
            or (NUMBER.match(line.text) and last.text[-1] in ".:;。：；")
        )
        if ends and not same_line and last.text[-1] not in _HYPHENS and not _SECTION_NUMBER.fullmatch(last.text):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs
