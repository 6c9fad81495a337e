"""A page's links: their targets, what surrounds them, and the documents among them."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import overload
from urllib.parse import unquote, urljoin

import numpy as np

from extractor import walk
from extractor.content import Content
from extractor.layout import Indices, Layout
from extractor.lexicon import bits
from extractor.parts import Attachment, Link, Region

_CONTEXT_CHARACTERS, _LONGEST_ANCHOR = 100, 300
# Bounds that keep the work for one link constant, whatever the page.
_CONTEXT_EVENTS, _CONTEXT_BYTES, _ANCHOR_EVENTS, _ANCHOR_BYTES = 8, 1000, 60, 5000
_LINK_EDGES = {walk.LINK_END, walk.LINK, walk.UNFOLLOWED_LINK}
_REGIONS: list[tuple[int, Region]] = [
    (int(bits("footer .footer")), "footer"),
    (int(bits("nav .nav .crumbs .pager")), "navigation"),
    (int(bits("header .header")), "header"),
    (int(bits("aside .side .related .widget .advert")), "aside"),
]
_DOCUMENT = re.compile(rb"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|wps|PDF|DOCX?|XLSX?|PPTX?)(?=[\0?#&\s])")
_DOCUMENT_TYPES = {"pdf": "pdf", "xls": "excel", "ods": "excel", "ppt": "powerpoint", "odp": "powerpoint"}


def resolve(base: str, href: str) -> str | None:
    """The absolute form of an href, as far as the base is known, or None if it is not a web address."""
    try:
        url = urljoin(base, href.strip())
    except ValueError:
        return None
    return url if re.match(r"(?i)https?:|(?![a-z][\w+.-]*:)", url) else None


def href_at(layout: Layout, event: int) -> str:
    return walk.unescaped(layout.details.at(event)[1:]).decode(errors="replace")


def anchor_at(layout: Layout, event: int) -> tuple[str, int]:
    """The text of the link that starts at an event, or else that of its images, and the event that ends it."""
    codes = layout.codes[event + 1 : event + _ANCHOR_EVENTS].tolist()
    inside = next((n for n, code in enumerate(codes) if code in _LINK_EDGES), len(codes) - 1)
    end = event + 1 + inside
    if not (anchor := _spaced(layout.marked_text(event, end)[:_ANCHOR_BYTES])):
        images = (layout.details.at(event + 1 + n) for n, code in enumerate(codes[:inside]) if code == walk.IMAGE)
        anchor = _spaced(walk.unescaped(b" ".join(image[1:_ANCHOR_BYTES] for image in images)))
    return anchor[:_LONGEST_ANCHOR], end


def _spaced(text: bytes | memoryview) -> str:
    return " ".join(str(text, "utf-8", "ignore").replace("\0", " ").split())


class Links(Sequence[Link]):
    """The links that may be followed, each described when it is asked for."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._events: Indices = (content.layout.codes == walk.LINK).nonzero()[0]

    def hrefs(self) -> list[str]:
        layout = self._content.layout
        targets = layout.link_targets.decode(errors="replace").split("\0")
        return list(compress(targets, (layout.codes[layout.link_events] == walk.LINK).tolist()))

    def __len__(self) -> int:
        return len(self._events)

    @overload
    def __getitem__(self, index: int) -> Link: ...
    @overload
    def __getitem__(self, index: slice) -> list[Link]: ...
    def __getitem__(self, index: int | slice) -> Link | list[Link]:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        layout = self._content.layout
        event, element, low, high, main, meanings = self._settings[index].tolist()
        anchor, end = anchor_at(layout, event)
        before = _spaced(layout.marked_text(max(low, event - _CONTEXT_EVENTS), event)[-_CONTEXT_BYTES:])
        after = _spaced(layout.marked_text(end, min(high, end + _CONTEXT_EVENTS))[:_CONTEXT_BYTES])
        context = f"{before[-_CONTEXT_CHARACTERS:]} {after[:_CONTEXT_CHARACTERS]}".strip()
        region: Region = "main" if main else next((name for mask, name in _REGIONS if meanings & mask), "other")
        place = self._content.place(element)
        return Link(href_at(layout, event), anchor, context, f"{place.path}/a", region, f"{place.style_path}/a")

    @cached_property
    def _settings(self) -> Indices:
        """For each link: its event, its element, the events that its context lies between, and its kind of block."""
        content, layout, events = self._content, self._content.layout, self._events
        elements = layout.element_at(events)
        # The context of a link that is a teaser's heading is the whole teaser. That of a menu entry is not the menu.
        parents = layout.parents[elements]
        alone = layout.lasts[elements] - layout.firsts[elements] <= 1
        holders = np.where(alone & (layout.lasts[parents] - layout.firsts[parents] <= 4), parents, elements)
        holders = np.where(layout.tags[elements] == walk.CODES["li"], elements, holders)
        blocks = layout.ends.searchsorted(events, "right")
        main = np.append(content.main, False)[blocks] & (blocks < layout.lasts[elements])
        meanings = layout.inherited(content.features.own_bits)[elements].view(np.intp)
        return np.array([events, elements, layout.opens[holders], layout.closes[holders], main, meanings]).T


def find_attachments(layout: Layout, base: str) -> list[Attachment]:
    """Links whose target or text ends in a document's extension: `download?id=7` is often named "Form.doc"."""
    events, targets = layout.link_events, layout.link_targets
    extensions: dict[int, bytes] = {}
    for match in _DOCUMENT.finditer(layout.squeezed):
        event = int(layout.offsets.searchsorted(match.start())) - 1
        if layout.link_steps[event] > 0:
            extensions[event] = match[1]
    link = counted = 0
    for match in _DOCUMENT.finditer(targets):
        link, counted = link + targets.count(walk.MARK, counted, match.start()), match.start()
        extensions[events.item(link)] = match[1]
    found: dict[str, Attachment] = {}
    for event, extension in sorted(extensions.items()):
        url = resolve(base, href_at(layout, event).partition("#")[0] or "about:")
        if url and url not in found:
            title = anchor_at(layout, event)[0] or unquote(url.partition("?")[0].rpartition("/")[2])
            found[url] = Attachment(url, title, _DOCUMENT_TYPES.get(extension[:3].lower().decode(), "word"))
    return list(found.values())
