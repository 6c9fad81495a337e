"""A page reduced to what says which template made it, and to its links with their places.

A trait is a short readable string, such as `tag:div.main > h1` or `text:th:Court`. Traits form a set, so a list of
three items and a list of three hundred look the same.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lxml.etree import _Element, tostring

from classifier.templates.addresses import address_traits

_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_LABELLED = re.compile(r"[^:：]{1,24}[:：]")
_STATE = re.compile(r"odd|even|first|last|active|current|selected|open|on|cur|hover|clearfix|\d+|.*-(?:odd|even)-.*")
_NAMED_BY_ID = frozenset({"div", "ul", "ol", "table", "nav", "td", "main", "aside"})
_NO_TEXT = frozenset({"script", "style", "code", "pre", "var", "tt", "kbd", "samp", "option", "title"})
_LINK_ATTRIBUTE = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_LONGEST_LABEL = 48
_PLACE_DEPTH = 5


class Link(NamedTuple):
    url: str
    place: str
    """The nearest elements around the link, outermost first, as in CSS: `div.main > ul > li > a`."""
    anchor: str


@dataclass(frozen=True, slots=True)
class Layout:
    traits: set[str]
    links: list[Link]


def read_layout(
    tree: _Element, url: str, resolve: Callable[[str], str | None], address: Callable[[str], str]
) -> Layout:
    """Walk a page once. `resolve` gives an href's canonical URL, or None if it is not to be followed."""
    traits = {"url:" + trait for trait in address_traits(address(url))}
    links: dict[Link, None] = {}
    places: dict[_Element | None, str] = {None: ""}
    for element in tree.iter("*"):
        tag = str(element.tag)
        place = places[element] = _place(places[element.getparent()], name_of(element))
        if tag in _LINK_ATTRIBUTE:
            href = element.get(_LINK_ATTRIBUTE[tag])
            if href is not None and (target := resolve(href)) and target != url:
                anchor = _anchor(element)
                links[Link(target, place, anchor)] = None
                traits.add(f"link:{anchor}:{address(target)}")
                continue
        elif tag in ("title", "h1"):
            traits.update("title:" + word for word in _WORD.findall(text_of(element)[:200].lower()))
        elif tag == "meta" and (name := element.get("name") or element.get("property")):
            traits.add(f"meta:{name}={element.get('content')}" if name == "og:type" else f"meta:{name}")
        if tag not in _NO_TEXT and (text := element.text) and (label := _label(text[:200])):
            traits.add(f"text:{tag}:{label}")
    del places[None]
    traits.update(*map(_nestings, set(places.values())))
    return Layout(traits, list(links))


def name_of(element: _Element) -> str:
    """An element as a CSS selector would name it, without the numbers and states that differ between its kin."""
    tag = str(element.tag)
    return _name(tag, element.get("class", "")[:200], element.get("id", "")[:200] if tag in _NAMED_BY_ID else "")


def text_of(element: _Element) -> str:
    text = tostring(element, method="text", encoding=str, with_tail=False) if len(element) else element.text
    return " ".join(text.split()) if text else ""


@lru_cache(8192)
def _place(outer: str, name: str) -> str:
    around = outer.split(" > ")[1 - _PLACE_DEPTH :] if outer else []
    return " > ".join([*around, name])


@lru_cache(8192)
def _nestings(place: str) -> list[str]:
    names = place.split(" > ")[-3:]
    return ["tag:" + " > ".join(names[start:]) for start in range(len(names))]


@lru_cache(4096)
def _name(tag: str, classes: str, identifier: str) -> str:
    names = [name.partition(":")[0] for name in classes.split() if not _STATE.fullmatch(name)]
    if names:
        return f"{tag}.{_NUMBER.sub(lambda number: number[0] if len(number[0]) == 1 else '', names[0][:40])}"
    if identifier and len(identifier) <= 24 and not _NUMBER.search(identifier):
        return f"{tag}#{''.join(identifier.split())}"
    return tag


def _anchor(element: _Element) -> str:
    return (text_of(element) or element.get("title") or element.get("aria-label") or "")[:_LONGEST_LABEL].strip()


@lru_cache(4096)
def _label(text: str) -> str:
    """The part of a text that a template may have written: a label before a colon, or else its first words."""
    text = " ".join(text.split())
    if labelled := _LABELLED.match(text):
        text = labelled[0]
    return _NUMBER.sub("0", text[:_LONGEST_LABEL]) if _WORD.search(text) else ""
