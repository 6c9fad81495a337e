"""A confusion matrix as an SVG picture."""

import re
from collections.abc import Sequence
from html import escape

_CELL = 44
_MARGIN = 28
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def confusion_svg(labels: Sequence[str], confusion: Sequence[Sequence[int]]) -> str:
    """Rows are true labels. A cell is the darker, the greater its share of the row."""
    names = [_NOT_IN_XML.sub(" ", label) for label in labels]
    corner = _MARGIN + 12 + max(sum(8 if letter.isascii() else 14 for letter in name) for name in names)
    size = corner + _CELL * len(names) + _MARGIN
    middle = corner + _CELL * len(names) // 2
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" viewBox="0 0 {size} {size}"'
        ' font-family="sans-serif" font-size="13" role="img"><title>Confusion matrix</title>',
        f'<rect width="{size}" height="{size}" fill="white"/>',
        _text(middle, 14, "label given", 'text-anchor="middle" font-weight="bold"'),
        _text(-middle, 14, "true label", 'text-anchor="middle" font-weight="bold" transform="rotate(-90)"'),
    ]
    for row, (name, counts) in enumerate(zip(names, confusion, strict=True)):
        y = corner + row * _CELL
        parts.append(_text(corner - 8, y + _CELL // 2, name, 'text-anchor="end"'))
        parts.append(_text(8 - corner, y + _CELL // 2, name, 'transform="rotate(-90)"'))
        for column, count in enumerate(counts):
            x, shade = corner + column * _CELL, (count / max(sum(counts), 1)) ** 0.6
            colour = "#14508c" if row == column else "#a8321e"
            parts.append(
                f'<rect x="{x}" y="{y}" width="{_CELL}" height="{_CELL}" fill="{colour}"'
                f' fill-opacity="{shade:.2f}" stroke="#ddd"/>'
            )
            if count:
                style = f'text-anchor="middle" fill="{"white" if shade > 0.65 else "black"}"'
                parts.append(_text(x + _CELL // 2, y + _CELL // 2, str(count), style))
    return "\n".join([*parts, "</svg>\n"])


def _text(x: int, y: int, text: str, style: str) -> str:
    return f'<text x="{x}" y="{y}" dy=".35em" {style}>{escape(text)}</text>'
