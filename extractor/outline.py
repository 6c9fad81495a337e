"""A page's outline: its headings, and the numbered items of laws, notices and papers."""

import re
from collections.abc import Iterable

from extractor.parts import Block, Heading

_NUMERAL = "[一二三四五六七八九十百千零〇]{1,8}"
# From the widest division to the narrowest.
_NUMBERINGS = (
    rf"第(?:{_NUMERAL}|\d+)(?:编|編|篇|部分)|(?:Part|PART|Title|TITLE|Titlul|TITLUL) (?:\d+|[IVXLC]+)\b\.?",
    rf"第(?:{_NUMERAL}|\d+)章|(?:Chapter|CHAPTER|Capitolul|CAPITOLUL) (?:\d+|[IVXLC]+)\b\.?",
    rf"第(?:{_NUMERAL}|\d+)[节節]|(?:Section|SECTION|Secțiunea) \d+(?:\.\d+)*\.?(?! [a-z])",
    rf"第(?:{_NUMERAL}|\d+)[条條]|(?:Article|ARTICLE|Articolul|Art\.|§) ?\d+\.?(?! [a-z])",
    rf"{_NUMERAL}[、．]",
    rf"[(（]{_NUMERAL}[)）]",
    r"\d{1,2}(?:(?:\.\d{1,2}){1,4}(?:\.? (?![a-z%万亿倍元])|\.$)|[.．、](?!\d))",
    r"[(（]\d{1,2}[)）]",
)
NUMBER = re.compile("|".join(f"({numbering})" for numbering in _NUMBERINGS))
_HEADING_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*(?= )")
_LONGEST = 120


def outline_of(blocks: Iterable[Block]) -> list[Heading]:
    """A numbered item stands below the last heading, and below any items in a style that was opened before it."""
    outline = []
    heading_level = 0
    styles: list[tuple[int | None, int]] = []
    for block in blocks:
        match = NUMBER.match(block.text) if block.kind not in ("code", "row") else None
        if block.kind == "heading":
            match = match or _HEADING_NUMBER.match(block.text)
            level = heading_level = block.level
            styles = []
        elif match:
            style = (match.lastindex, match[0].rstrip(". ").count("."))
            styles = [*styles[: styles.index(style) if style in styles else None], style]
            level = heading_level + len(styles)
        else:
            continue
        number = match[0] if match else ""
        outline.append(Heading(level, number.rstrip(". "), block.text[len(number) :].strip(" :：")[:_LONGEST]))
    return outline
