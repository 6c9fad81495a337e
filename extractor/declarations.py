"""What a page declares about itself, in meta and link tags and in JSON-LD."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from turbohtml import Document, Namespace

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;, ]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
_WORK = re.compile("Article|Posting|Report|Recipe|HowTo|Question|Review$|Thesis|Legislation")
_ENTITY = re.compile(r"&#?\w{1,10};")
_PAGE = re.compile("Page$")


class Declarations:
    """Read in one pass over the tree."""

    def __init__(self, document: Document) -> None:
        self.title = self.base = self.canonical = self.first_time = self.language = self._body_classes = ""
        self.feeds: list[str] = []
        self.has_scripts = False
        self._meta: dict[str, list[str]] = {}
        self._things: list[dict[str, Any]] = []
        for element in document.iter_elements(("meta", "link", "script", "title", "base", "time", "html", "body")):
            tag, get = element.tag, element.attr
            if tag == "meta":
                name = get("name") or get("property") or get("itemprop") or get("http-equiv")
                if name and (value := get("content")):
                    self._meta.setdefault(name.lower(), []).append(value)
            elif tag == "script":
                if get("type") == "application/ld+json":
                    self._things += _things(element.text)
                else:
                    self.has_scripts = True
            elif tag == "link":
                relation = (get("rel") or "").lower()
                if relation == "canonical":
                    self.canonical = self.canonical or get("href") or ""
                elif "alternate" in relation and (get("type") or "").lower().startswith(_FEED_TYPES):
                    self.feeds += filter(None, [get("href")])
            elif tag == "time":
                self.first_time = self.first_time or get("datetime") or element.text
            elif tag == "base":
                self.base = self.base or get("href") or ""
            elif tag == "html":
                self.language = self.language or get("lang") or get("xml:lang") or ""
            elif tag == "body":
                self._body_classes = (get("class") or "")[:1000]
            elif not self.title and element.namespace is Namespace.HTML:
                self.title = clean(element.text)
        kinds = [(str(thing.get("@type")).strip("[]'"), thing) for thing in self._things]
        # The things that the page is, as opposed to those that it mentions.
        self._subjects = [thing for pattern in (_WORK, _PAGE) for kind, thing in kinds if pattern.search(kind)]

    def meta(self, *names: str) -> str:
        """The first value of the first of these meta tags that the page has."""
        for name in names:
            if name in self._meta and (value := clean(self._meta[name][0])):
                return value
        return ""

    def all_meta(self, *names: str) -> list[str]:
        """All values of the first of these meta tags that the page has."""
        return next((list(map(clean, self._meta[name])) for name in names if name in self._meta), [])

    def linked_data(self, key: str) -> list[str]:
        """The values of a JSON-LD property of the page. A person or an organisation is given by name."""
        for subject in self._subjects:
            values = subject.get(key)
            if names := [name for value in _listed(values)[:50] if (name := self._name(value))]:
                return names
        return []

    def traits(self) -> list[str]:
        values = [f"{name}={value}" for name in ("og:type", "generator") if (value := self.meta(name))]
        types = [kind for thing in self._things for kind in _listed(thing.get("@type")) if isinstance(kind, str)]
        return [*self._meta, *values, *map(clean, types), *self._body_classes.split()]

    def robots(self) -> set[str]:
        rules = " ".join(self._meta.get("robots", []) + self._meta.get("topichound", []))
        return set(re.split(r"[\s,;]+", re.sub(r":\s+", ":", rules.lower()))) if rules else set()

    def refresh(self) -> str | None:
        match = _REFRESH.match(self.meta("refresh")[:4096])
        return (match[1].strip() or None) if match else None

    def _name(self, value: object) -> str:
        if isinstance(value, dict):
            if "name" not in value and "@id" in value:
                value = next((thing for thing in self._things[:200] if thing.get("@id") == value["@id"]), value)
            value = value.get("name")
        return clean(value) if isinstance(value, str) else ""


def clean(text: str) -> str:
    """One line of valid text. Templates often escape a value twice."""
    text = _ENTITY.sub(lambda entity: unescape(entity[0]), text[:10_000])
    return " ".join(text.encode(errors="ignore").decode().replace("\0", "").split())


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _things(source: str) -> Iterator[dict[str, Any]]:
    try:
        data = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return
    for outer in _listed(data):
        if isinstance(outer, dict):
            inner = [outer, *_listed(outer.get("@graph")), outer.get("mainEntity")]
            yield from (thing for thing in inner if isinstance(thing, dict))
