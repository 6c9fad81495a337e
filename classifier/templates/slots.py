"""The places on a page that may hold a datum: text that follows a label, and lone elements with a telling name."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from lxml.etree import _Element, iterwalk

from classifier.templates.layout import name_of, text_of

LONGEST_VALUE = 500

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


class Sign(Enum):
    """What suggests that a slot is a field."""

    LABEL = "a colon or a header cell"
    NEIGHBOUR = "a short text just before it"
    PLACE = "its element's name"


class Slot(NamedTuple):
    sign: Sign
    value: str


def labelled_slots(tree: _Element) -> dict[str, Slot]:
    """Each label's value, where it first occurs."""
    slots: dict[str, Slot] = {}
    for pairs in (_after_colons(tree), _after_elements(tree)):
        for label, slot in pairs:
            label = _PADDING.sub("", " ".join(label.split())).rstrip(":： ")
            if label and 0 < len(slot.value) <= LONGEST_VALUE:
                slots.setdefault(label, slot)
    return slots


def placed_slots(tree: _Element) -> dict[str, Slot]:
    """The text of each named element that is the only one in its place, and is more than a link."""
    found, counts = {}, Counter[str]()
    for element in _visible(tree):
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
    return {place: Slot(Sign.PLACE, value) for place, value in values if 0 < len(value) <= LONGEST_VALUE}


def _after_colons(tree: _Element) -> Iterator[tuple[str, Slot]]:
    """`Court: Supreme Court`, however the line is marked up. A value runs to the next label or the line's end."""
    label, value = "", list[str]()
    for text in _texts(tree):
        text = _BRACKETED.sub(r"  \1：", text) if text and "【" in text else text
        parts = _LABEL.split(text) if text and (":" in text or "：" in text) else [text or ""]
        value.append(parts[0])
        following = [("", "")] if text is None else zip(parts[1::2], parts[2::2], strict=True)
        for next_label, start in following:
            if label:
                yield label, Slot(Sign.LABEL, " ".join("".join(value).split()).strip(" |｜·•;；"))
            label, value = next_label, [start]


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


def _texts(tree: _Element) -> Iterator[str | None]:
    """The visible pieces of text in order, with None wherever a line ends."""
    walker = iterwalk(tree, events=("start", "end", "comment"))
    for event, element in walker:
        if event != "comment" and element.tag not in _INLINE:
            yield None
        if event == "start" and element.tag in _HIDDEN:
            walker.skip_subtree()
        elif text := element.text if event == "start" else element.tail:
            yield text


def _visible(tree: _Element) -> Iterator[_Element]:
    walker = iterwalk(tree, events=("start",))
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
