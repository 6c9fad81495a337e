"""Blocks as Markdown. The page's own text is escaped, so it never turns into markup."""

import re
from collections.abc import Iterable
from itertools import groupby

from extractor.parts import Block

_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_LINE_MARKUP = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#>+=-]))")
_DEEPEST_LIST = 8


def to_markdown(blocks: Iterable[Block]) -> str:
    parts = []
    for (kind, _), run in groupby(blocks, lambda block: (block.kind, block.kind != "item" and block.group)):
        members = list(run)
        if kind == "heading":
            parts.append(f"{'#' * members[0].level} {' '.join(_escaped(block.text) for block in members)}")
        elif kind == "item":
            parts.append(_list(members))
        elif kind == "row":
            parts.append(_table(members))
        elif kind == "code":
            parts.append(_code("\n".join(block.text for block in members)))
        elif kind == "quote":
            parts.append("\n>\n".join(f"> {_escaped(block.text)}" for block in members))
        else:
            parts += (_escaped(block.text) for block in members)
    return "\n\n".join(parts)


def _escaped(text: str) -> str:
    return _LINE_MARKUP.sub(r"\1\\", _INLINE_MARKUP.sub(r"\\\g<0>", text), count=1)


def _list(items: list[Block]) -> str:
    lines: list[str] = []
    parents: list[Block] = []
    for item in items:
        continued = any(parent.group == item.group for parent in parents)
        parents = [parent for parent in parents if parent.level < item.level][:_DEEPEST_LIST]
        indent = " " * sum(len(_marker(parent)) for parent in parents)
        lines.append(indent + (" " * len(_marker(item)) if continued else _marker(item)) + _escaped(item.text))
        parents.append(item)
    return "\n".join(lines)


def _marker(item: Block) -> str:
    return f"{item.number}. " if item.number else "- "


def _table(rows: list[Block]) -> str:
    lines = [[_escaped(" ".join(cell.split())) for cell in row.cells] for row in rows]
    width = max(map(len, lines))
    lines[:1] = [lines[0] + [""] * (width - len(lines[0])), ["---"] * width]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _code(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}"
