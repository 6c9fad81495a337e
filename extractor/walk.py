"""The one walk of the tree. It runs inside libxslt, since Python is too slow to visit every element.

The walk yields events. Each has a head, whose first byte tells what happened, and the text that follows it.
"""

import secrets
from typing import NamedTuple, SupportsBytes, cast

from lxml import etree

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
# Joins heads or texts into one buffer. libxml2's strings cannot hold it.
MARK = b"\0"
# A stylesheet cannot write the mark, so it separates its output by something that no page can guess.
_SEPARATOR = "\x7f" + secrets.token_hex(4)


class Events(NamedTuple):
    """Parallel lists, in UTF-8."""

    heads: list[bytes]
    texts: list[bytes]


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
    parts = bytes(cast(SupportsBytes, _WALK(tree))).split(_SEPARATOR.encode())
    return Events(parts[1::2], parts[2::2])
