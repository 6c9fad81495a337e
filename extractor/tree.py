"""Markup to an lxml tree, losing no text on the way."""

import re

from lxml import etree

# Browsers ignore these end tags. libxml2 closes every open element at them, and may drop what follows.
_EARLY_END = re.compile(rb"</(?:[bB][oO][dD][yY]|[hH][tT][mM][lL])\s*>")
_TAG = re.compile(rb"</?([a-zA-Z][^\s<>/]*+)[^<>]*+>")
_NEVER_NESTED = frozenset(b"area base frame iframe img link meta script select style textarea title".split())
_INLINE = frozenset(b"b big code em font i small span strong sub sup tt u".split())


def tree_of(markup: bytes) -> etree._Element | None:
    """Parse HTML in UTF-8, however broken or deeply nested."""
    source = markup.replace(b"\0", b"")
    tree = _parse(source)
    if tree is not None and tree.getnext() is not None:
        tree = _parse(_EARLY_END.sub(b"", source))
    return _parse(_TAG.sub(_flattened, source)) if tree is None else tree


def _parse(source: bytes) -> etree._Element | None:
    """The tree, or None if there is no element or libxml2 gave up at its nesting limit."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    tree: etree._Element | None = etree.fromstring(source, parser)
    return None if parser.error_log.filter_from_fatals() else tree


def _flattened(tag: re.Match[bytes]) -> bytes:
    name = tag[1].lower()
    if name == b"a":
        return b"</a>" + tag[0]
    if name in _NEVER_NESTED:
        return tag[0]
    return b"" if name in _INLINE else b"<br>"
