"""Markup as a browser reads it, and written out again in a form that is simple to walk."""

import re
from typing import cast

import turbohtml
from turbohtml import Document, Element, Node

from extractor.errors import Unreadable

MOST_TAGS = 500_000
UNFOLLOWED_TAG = "a:nofollow"

_UNSHOWN = (
    "title, meta, link, script, style, template, noframes, noembed, datalist, option, annotation, rt, rp, "
    "svg :is(text, desc, defs, metadata), svg:not(:has(a, foreignObject)), "
    # Their own text is not shown, but one that is left unclosed holds the rest of the page.
    ":is(video, audio):not(:has(> :is(div, p, table, ul, h1, h2, section, article, main)))"
)
_HIDDEN = '[hidden], [style*="y:none"], [style*="y: none"]'
_SPECIAL = ("area", "iframe", "textarea", "xmp", "plaintext")
# HTML ignores what follows frames, and does not end these at XHTML's `/>`. Pages have their text there all the same.
_MAY_HIDE_THE_REST = "frameset, iframe, script[src], textarea, title"
_MENDS = (
    (re.compile(r"(?i)<(/?)frameset"), r"<\1div"),
    (re.compile(r"(?i)<frame\s"), "<area "),
    (re.compile(r"(?i)(<(iframe|script|textarea|title)\b[^<>]*+(?<=/)>)"), r"\1</\2>"),
)


def parse(text: str) -> Document:
    """Parse HTML, however broken or deeply nested."""
    if len(text) > 3 * MOST_TAGS and text.count("<") > MOST_TAGS:
        raise Unreadable(f"too large: more than {MOST_TAGS:,} tags")
    document = _parse(text)
    if any(element.tag == "frameset" or "</" in element.text for element in document.select(_MAY_HIDE_THE_REST)):
        for pattern, replacement in _MENDS:
            text = pattern.sub(replacement, text)
        return _parse(text)
    return document


def _parse(text: str) -> Document:
    return turbohtml.parse(text, positions=False, allow_declarative_shadow_roots=False)


def simplified(document: Document) -> bytes:
    """What is shown, in UTF-8. Every link is an `a` or an `UNFOLLOWED_TAG`, every element but a void one is closed,
    every attribute has a quoted value, and `>` only ends tags. This uses up the document."""
    document.remove(_UNSHOWN)
    root = document.root
    assert root is not None
    for node in cast(list[Node], root.xpath("//comment() | //processing-instruction()")):
        node.decompose()
    for element in list(root.iter_elements(_SPECIAL)):
        _make_ordinary(element)
    root.strip_tags("a:not([href])")
    for link in root.select("a[rel*=nofollow i]"):
        link.tag = UNFOLLOWED_TAG
    for selector, word in (_HIDDEN, "unseen"), ("[aria-hidden=true]", "unspoken"):
        for element in root.select(selector):
            element.add_class(word)
    return root.encode()


def _make_ordinary(element: Element) -> None:
    if element.tag in ("xmp", "plaintext"):
        element.tag = "pre"
        return
    element.clear()
    if element.tag == "area":
        element.append(Element("img", {"alt": element.attr("alt") or ""}))
    if element.tag != "textarea" and (target := element.attr("href") or element.attr("src")):
        element.attrs["href"], element.tag = target, "a"
