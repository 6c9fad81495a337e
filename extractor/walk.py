"""The one walk of the tree. It runs inside libxslt, since Python is too slow to visit every element.

The walk yields events. Each has a head, whose first byte tells what happened, and the text that follows it.
"""

import secrets
from typing import NamedTuple, SupportsBytes, cast

import numpy as np
from lxml import etree
from numpy.typing import NDArray

BLOCK_TAGS = (
    *("html", "body", "div", "p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "menu"),
    *("table", "tr", "td", "th", "caption", "pre", "xmp", "blockquote", "figure", "figcaption", "center", "address"),
    *("main", "article", "section", "nav", "header", "footer", "aside", "hgroup", "details", "summary", "dialog"),
    *("form", "fieldset", "legend", "button", "noscript"),
)
# Heads of block elements start with the tag's code and go on with its class, id and role.
FIRST_TAG = ord("0")
CODES = {tag: FIRST_TAG + n for n, tag in enumerate(BLOCK_TAGS)}
CLOSE, BREAK, LINK, UNFOLLOWED_LINK, LINK_END, IMAGE, CONTROL = b"/!(#)*+"
# Stands before each text in their one buffer. libxml2's strings cannot hold it.
MARK = b"\0"
# A stylesheet cannot write the mark, so it separates its output by eight bytes that no page can guess.
_SEPARATOR = "\x7f" + secrets.token_hex(4)[:7]
_SEPARATOR_BYTES = np.frombuffer(_SEPARATOR.encode(), np.uint8)
_SEPARATOR_NUMBER = _SEPARATOR_BYTES.view("<u8")[0]


def slices(buffer: bytes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> list[bytes]:
    return [buffer[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


class Pieces(NamedTuple):
    """Stretches of one buffer. An object for each would cost more to make, reach and free than to use."""

    buffer: bytes
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]

    def at(self, place: int) -> bytes:
        return self.buffer[self.starts.item(place) : self.ends.item(place)]

    def some(self, places: NDArray[np.intp] | slice, skip: int = 0) -> list[bytes]:
        """Some of the pieces, less their first `skip` bytes."""
        return slices(self.buffer, self.starts[places] + skip, self.ends[places])


class Events(NamedTuple):
    """In UTF-8."""

    heads: Pieces
    texts: bytes  # each after a mark


def _event(code: int, detail: str = "") -> str:
    start = f"<text>{_SEPARATOR}&#{code};"
    return f"{start}</text>{detail}<text>{_SEPARATOR}</text>" if detail else f"{start}{_SEPARATOR}</text>"


def _link(target: str) -> str:
    return f"""<choose>
        <when test="@rel and contains(translate(@rel, 'NOFLW', 'noflw'), 'nofollow')">
          <text>{_SEPARATOR}&#{UNFOLLOWED_LINK};</text></when>
        <otherwise><text>{_SEPARATOR}&#{LINK};</text></otherwise>
        </choose><value-of select="{target}"/><text>{_SEPARATOR}</text>"""


def _stylesheet() -> etree.XSLT:
    inside = "<apply-templates/>"
    attributes = '<apply-templates select="@*"/>'
    image = _event(IMAGE, '<value-of select="@alt"/>')
    templates = {tag: _event(code, attributes) + inside + _event(CLOSE) for tag, code in CODES.items()} | {
        "/": f"{inside}<text>{_SEPARATOR}</text>",
        "@*|title|script|style|template|noframes|noembed|datalist|annotation|rt|rp": "",
        "text|desc|defs|metadata": "",  # of SVG
        # Their own text is not shown, but one that is left unclosed holds the rest of the page.
        "video|audio": '<apply-templates select="div|p|table|ul|h1|h2|section|article|main"/>',
        "@class|@id|@role|@itemprop": '<text> </text><value-of select="."/>',
        "@hidden": "<text> unseen</text>",
        "@aria-hidden": """<if test=". = 'true'"><text> unspoken</text></if>""",
        "@style": """<if test="contains(., 'y:none') or contains(., 'y: none')"><text> unseen</text></if>""",
        "a": f"""<choose><when test="@href">{_link("@href")}{inside}{_event(LINK_END)}</when>
            <otherwise>{inside}</otherwise></choose>""",
        "area": f'<if test="@href">{_link("@href")}{image}{_event(LINK_END)}</if>',
        "frame|iframe": f'<if test="@src">{_link("@src")}{_event(LINK_END)}</if>',
        "br|hr": _event(BREAK),
        "img": image,
        "input|select|textarea": _event(CONTROL),
        "label": f"{inside}<text> </text>",
    }
    rules = "".join(f'<template match="{match}">{body}</template>' for match, body in templates.items())
    sheet = f"""<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
        <output method="text" encoding="utf-8"/>{rules}</stylesheet>"""
    return etree.XSLT(etree.XML(sheet), regexp=False, access_control=etree.XSLTAccessControl.DENY_ALL)


_WALK = _stylesheet()


def walk(tree: etree._Element) -> Events:
    """The events of a tree from `markup.parse`. The first opens `html`, and the last closes it."""
    output = bytes(cast(SupportsBytes, _WALK(tree)))
    array = np.frombuffer(output, np.uint8)
    places = (array == _SEPARATOR_BYTES[0]).nonzero()[0]
    places = places[np.ndarray(len(output) - 7, "<u8", output, strides=(1,))[places] == _SEPARATOR_NUMBER]
    heads = Pieces(output, places[:-1:2] + 8, places[1::2])
    # Keep each text with the last byte of the separator before it, which becomes its mark.
    sizes = places[1:] - places[:-1]
    sizes[::2] += 7
    sizes[1::2] -= 7
    is_text = np.frombuffer(b"\0\1" * (len(sizes) // 2), np.bool_)
    texts = array[places[0] : places[-1]][is_text.repeat(sizes)]
    texts[sizes[1::2].cumsum() - sizes[1::2]] = 0
    return Events(heads, texts.tobytes())
