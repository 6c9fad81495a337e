"""The places on a page that may hold a datum: text that follows a label, and lone elements with a telling name."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from lxml.etree import XML, XSLT, _Element, iterwalk, tostring

from classifier.templates.layout import name_of, text_of

_LONGEST_VALUE = 500
_LONGEST_LABEL = 40
# Not `head`: libxml2 leaves `main` and its like there when a page omits its body tag.
_HIDDEN = frozenset({"title", "script", "style", "noscript", "template", "svg", "select", "nav", "pre"})
_INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "cite", "code", "data", "em", "font", "i", "img", "label", "mark", "q", "s", "samp"}
    | {"small", "span", "strong", "sub", "sup", "time", "tt", "u", "var"}
)
_HEADERS = frozenset({"th", "dt"})
# Labels end in a colon that is not part of a time or a URL. A second one on a line follows a clear gap.
_LABEL = re.compile(
    r"(?:^\s*|(?<=[|｜·•;；\u3000\xa0])\s*|\s{2,}|\s(?=[\u4e00-\u9fff]{2,6}[:：]))"
    r"([\u4e00-\u9fff](?:[\s\u3000\xa0]{1,4}[\u4e00-\u9fff]){1,3}"  # Chinese labels are often spaced out
    r"|[^\W\d_](?:[\w.'’/()（）#&-]| (?! )){0,39}?)\s?[:：](?![/:])"
)
_BRACKETED = re.compile(r"【([^【】:：]{1,12})[:：]?】[:：]?")
_PADDING = re.compile(r"(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff])")

_UNPADDED = re.compile(r"[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+")
_TAG_IN_PLACE = re.compile(r"> ([\w-]+)(?:[.#]\S*)?$")
_LINE_END, _PIECE_END = "\ufdd0", "\ufdd1"  # Unicode sets these aside for a program's own use
# The visible text, with the ends marked. Python is too slow to visit every piece of it.
_MARKED_TEXT = XSLT(
    XML(f"""<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
    <output method="text" encoding="utf-8"/>
    <template match="*">{_LINE_END}<apply-templates/>{_LINE_END}</template>
    <template match="{"|".join(_INLINE)}">{_PIECE_END}<apply-templates/>{_PIECE_END}</template>
    <template match="{"|".join(_HIDDEN)}">{_LINE_END}</template>
    </stylesheet>""")
)


class Sign(Enum):
    """What suggests that a slot is a field."""

    LABEL = "a colon or a header cell"
    NEIGHBOUR = "a short text just before it"
    PLACE = "its element's name"


class Slot(NamedTuple):
    sign: Sign
    value: str


def labelled_slots(tree: _Element, labels: Collection[str] | None = None) -> dict[str, Slot]:
    """Each label's value, where it first occurs. Given `labels`, the search ends as soon as it has those."""
    slots: dict[str, Slot] = {}
    wanted = None if labels is None else _in_the_text(tree, labels)
    for label, slot in () if wanted == set() else chain(_after_colons(tree), _after_elements(tree)):
        label = _tidy(label)
        if label and 0 < len(slot.value) <= _LONGEST_VALUE:
            slots.setdefault(label, slot)
            if wanted and slots.keys() >= wanted:
                break
    return slots


def placed_slots(tree: _Element, places: Collection[str] | None = None) -> dict[str, Slot]:
    """The text of each named element that is the only one in its place, and is more than a link."""
    found, counts = {}, Counter[str]()
    for element in _visible(tree, ["*"] if places is None else map(_tag_in, places)):
        name, parent = name_of(element), element.getparent()
        if itemprop := element.get("itemprop"):
            name = f"[itemprop={itemprop}]"
        if parent is not None and (name != element.tag or name in ("h1", "time")):
            place = f"{name_of(parent)} > {name}"
            found[place] = element
            counts[place] += 1
    lone = ((place, element) for place, element in found.items() if counts[place] == 1 and _is_one_line(element))
    values = (
        (place, text_of(element).rstrip("¶")) for place, element in lone if element.tag == "h1" or not _is_link(element)
    )
    return {place: Slot(Sign.PLACE, value) for place, value in values if 0 < len(value) <= _LONGEST_VALUE}


def _in_the_text(tree: _Element, labels: Iterable[str]) -> set[str]:
    text = tostring(tree, method="text", encoding=str)
    return {label for label in labels if all(part in text for part in _UNPADDED.findall(label))}


def _tag_in(place: str) -> str:
    return match[1] if (match := _TAG_IN_PLACE.search(place)) else "*"


@lru_cache(4096)
def _tidy(label: str) -> str:
    return _PADDING.sub("", " ".join(label.split())).rstrip(":： ")


def _after_colons(tree: _Element) -> Iterator[tuple[str, Slot]]:
    """`Court: Supreme Court`, however the line is marked up. A value runs to the next label or the line's end."""
    for line in filter(_may_hold_a_label, str(_MARKED_TEXT(tree)).split(_LINE_END)):
        labels, values = list[str](), [list[str]()]
        for piece in line.split(_PIECE_END):
            start, *rest = _LABEL.split(_BRACKETED.sub(r"  \1：", piece)) if _may_hold_a_label(piece) else [piece]
            values[-1].append(start)
            labels += rest[::2]
            values += ([value] for value in rest[1::2])
        for label, value in zip(labels, values[1:], strict=True):
            yield label, Slot(Sign.LABEL, " ".join("".join(value).split()).strip(" |｜·•;；"))


def _may_hold_a_label(text: str) -> bool:
    return ":" in text or "：" in text or "【" in text


def _after_elements(tree: _Element) -> Iterator[tuple[str, Slot]]:
    """A label that has an element to itself: a table's header, a term, a bold lead-in or a small heading."""
    for element in _visible(tree):
        if len(element) > 2 or element.tag in ("a", "h1", "p", "li") or not _is_one_line(element):
            continue
        label = text_of(element)
        if not 0 < len(label) <= _LONGEST_LABEL:
            continue
        sure = element.tag in _HEADERS or label.endswith((":", "："))
        sign = Sign.LABEL if sure else Sign.NEIGHBOUR
        if tail := " ".join((element.tail or "").split()):
            if tail[0] in ":：" or (element.getnext() is None and _opens_its_line(element)):
                yield label, Slot(Sign.LABEL if tail[0] in ":：" else sign, tail.lstrip(":： "))
        elif (holder := _value_holder(element)) is not None and (sure or _may_be_a_pair(element, holder)):
            yield label, Slot(sign, "; ".join(map(text_of, holder.iter("li"))) or text_of(holder))


def _opens_its_line(element: _Element) -> bool:
    parent = element.getparent()
    return parent is not None and element.getprevious() is None and not (parent.text or "").strip()


def _may_be_a_pair(label: _Element, holder: _Element) -> bool:
    """Not links, and not two of a row of like items such as tabs."""
    alike = label.get("class") is not None and name_of(label) == name_of(holder) and label.tag != "td"
    return _is_one_line(holder) and not (alike or label.tag == "button" or _is_link(label) or _is_link(holder))


def _value_holder(label: _Element) -> _Element | None:
    """The next element or, for a column's header above a single row, the cell below."""
    following, row = next(label.itersiblings("*"), None), label.getparent()
    if label.tag != "th" or row is None or row.find("td") is not None:
        return following
    table = next(row.iterancestors("table"), None)
    rows = [each for each, _ in zip(table.iter("tr"), range(3), strict=False)] if table is not None else []
    if len(rows) != 2 or rows[0] is not row or len(row) != len(rows[1]) or len(row) > 100:
        return None
    return rows[1][row.index(label)]


def _visible(tree: _Element, tags: Iterable[str] = ("*",)) -> Iterator[_Element]:
    walker = iterwalk(tree, events=("start",), tag=[*tags, *_HIDDEN])
    for _, element in walker:
        if element.tag in _HIDDEN:
            walker.skip_subtree()
        else:
            yield element


def _is_one_line(element: _Element) -> bool:
    if not len(element):
        return True
    return all(inner.tag in _INLINE and count < 12 for count, inner in enumerate(element.iterdescendants("*")))


def _is_link(element: _Element) -> bool:
    link = next(element.iter("a"), None)
    return link is not None and len(text_of(link)) >= len(text_of(element)) - 2
