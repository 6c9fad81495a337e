"""The one walk of a page. Python is too slow to visit every element, so it is done on arrays over the markup.

The walk yields events. Each has a code, which tells what happened, its details, and the text that follows it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from extractor.markup import UNFOLLOWED_TAG

Indices = NDArray[np.intp]
Bytes = NDArray[np.uint8]

BLOCK_TAGS = (
    *("html", "body", "div", "p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "menu"),
    *("table", "tr", "td", "th", "caption", "pre", "blockquote", "figure", "figcaption", "center", "address"),
    *("main", "article", "section", "nav", "header", "footer", "aside", "hgroup", "details", "summary", "dialog"),
    *("form", "fieldset", "legend", "button", "noscript"),
)
FIRST_TAG = ord("0")
CODES = {tag: FIRST_TAG + n for n, tag in enumerate(BLOCK_TAGS)}
CLOSE, BREAK, LINK, UNFOLLOWED_LINK, LINK_END, IMAGE, CONTROL = b"/!(#)*+"
MARK = b"\0"  # parsed text cannot hold it

_NOTHING, _SPACE = 0, 1  # what a tag leaves in the text if it is no event
_NAMES, _TARGET, _ALTERNATIVE = 1, 2, 3  # kinds of detail
# The codes of each tag's start and end, and the kind of its details.
_TAGS = {tag: (code, CLOSE, _NAMES) for tag, code in CODES.items()} | {
    "a": (LINK, LINK_END, _TARGET),
    UNFOLLOWED_TAG: (UNFOLLOWED_LINK, LINK_END, _TARGET),
    "img": (IMAGE, _NOTHING, _ALTERNATIVE),
    "label": (_NOTHING, _SPACE, 0),
    **dict.fromkeys(["br", "hr"], (BREAK, _NOTHING, 0)),
    **dict.fromkeys(["input", "select", "textarea"], (CONTROL, _NOTHING, 0)),
    "": (_NOTHING, _NOTHING, 0),
}
_ATTRIBUTES = {"href": _TARGET, "alt": _ALTERNATIVE, **dict.fromkeys(["class", "id", "role", "itemprop"], _NAMES)}
_ENTITIES = (b"&lt;", b"<"), (b"&gt;", b">"), (b"&quot;", b'"'), (b"&nbsp;", "\xa0".encode()), (b"&amp;", b"&")


def slices(buffer: bytes, starts: Indices, ends: Indices) -> list[bytes]:
    return [buffer[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


class Details(NamedTuple):
    """The values of each event's attributes, each after a quotation mark and still escaped: a block's class, id and
    role, a link's target or an image's alternative text."""

    buffer: bytes
    bounds: Indices  # where each event's start, and where the last one's end

    def at(self, event: int) -> bytes:
        return self.buffer[self.bounds.item(event) : self.bounds.item(event + 1)]

    def some(self, events: Indices) -> list[bytes]:
        return slices(self.buffer, self.bounds[events], self.bounds[events + 1])

    def joined(self, events: Indices) -> "Details":
        """Only those of some events, which are in order."""
        starts, ends = self.bounds[events], self.bounds[events + 1]
        buffer = _stretches(np.frombuffer(self.buffer, np.uint8), starts, ends).tobytes()
        return Details(buffer, np.append(0, (ends - starts).cumsum()))


class Events(NamedTuple):
    codes: Indices
    details: Details
    texts: bytes  # in UTF-8, each after a mark


def walk(markup: bytes) -> Events:
    """The events of markup from `markup.simplified`. The first opens `html`, and the last closes it."""
    padded = b"%b%b%b" % (bytes(8), markup, bytes(8))
    array, windows = np.frombuffer(padded, np.uint8), np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    starts, ends = (array == ord("<")).nonzero()[0], (array == ord(">")).nonzero()[0]
    if len(starts) > len(ends):  # a name may hold a `<`
        starts = starts[starts.searchsorted(np.append(0, ends[:-1]))]
    is_end = array[starts + 1] == ord("/")
    rows = _rows_of(windows[starts + 1 + is_end])
    codes = _TAG_CODES.take(2 * rows + is_end)
    is_event = codes > _SPACE

    # The last byte of a tag stays in the text, to become a mark or a space.
    leaves = codes.nonzero()[0]
    text_starts, text_ends = ends + (codes == _NOTHING), np.append(starts[1:], ends[-1] + 1)
    texts, sizes = _stretches(array, text_starts, text_ends), text_ends - text_starts
    texts[(sizes.cumsum() - sizes)[leaves]] = np.where(is_event[leaves], 0, ord(" "))

    quotes = (array == ord('"')).nonzero()[0]
    kinds = _kinds_of(windows[quotes[:-1] - 7])
    named = kinds.nonzero()[0]
    tags = starts.searchsorted(quotes[named]) - 1
    wanted = (kinds[named] == _TAG_DETAILS.take(rows[tags])) & (quotes[named + 1] < ends[tags])
    value_starts, value_ends = quotes[named[wanted]], quotes[named[wanted] + 1]
    sizes = np.bincount(tags[wanted], value_ends - value_starts, len(starts)).astype(np.intp)
    details = Details(_stretches(array, value_starts, value_ends).tobytes(), np.append(0, sizes[is_event].cumsum()))
    return Events(codes[is_event], details, unescaped(texts.tobytes()))


def unescaped(text: bytes) -> bytes:
    if b"&" in text:
        for entity, character in _ENTITIES:
            text = text.replace(entity, character)
    return text


def _stretches(array: Bytes, starts: Indices, ends: Indices) -> Bytes:
    """The stretches, which are in order and apart, one after another."""
    bounds = np.zeros(2 * len(starts) + 1, np.intp)
    bounds[1::2], bounds[2::2] = starts, ends
    is_inside = np.frombuffer(b"\0\1" * len(starts), np.bool_).repeat(bounds[1:] - bounds[:-1])
    return array[: len(is_inside)][is_inside]


def _number(text: str) -> int:
    return int.from_bytes(text.encode()[:8], "little")


def _slots(names: NDArray[np.uint64]) -> NDArray[np.int64]:
    return ((names * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(52)).view(np.int64)


# A hash table that needs no probing, since no two of these names share a slot.
_TAG_NAMES = np.array(list(map(_number, _TAGS)), np.uint64)
_TAG_ROWS = np.zeros(1 << 12, np.intp)
_TAG_ROWS[_slots(_TAG_NAMES)] = np.arange(len(_TAGS))
_TAG_CODES = np.array([codes for *codes, _ in _TAGS.values()], np.intp).ravel()
_TAG_DETAILS = np.array([kind for *_, kind in _TAGS.values()], np.uint8)
_ENDS_NAME = bytes(byte in b" >" for byte in range(256))


def _rows_of(windows: NDArray[np.uint64]) -> Indices:
    """The place in `_TAGS` of each tag, given the eight bytes that start with its name."""
    stops = np.frombuffer(windows.tobytes().translate(_ENDS_NAME), "<u8")
    names = windows & (stops - np.uint64(1)) & ~stops
    rows = _TAG_ROWS.take(_slots(names))
    return np.where(_TAG_NAMES.take(rows) == names, rows, len(_TAGS) - 1)


_LEADS = [(f' {name}="'[-8:], kind) for name, kind in _ATTRIBUTES.items()]
_LEAD_SHIFTS = np.array([[64 - 8 * len(lead)] for lead, _ in _LEADS], np.uint64)
_LEAD_NUMBERS = np.array([[_number(lead)] for lead, _ in _LEADS], np.uint64)
_LEAD_KINDS = np.array([[kind] for _, kind in _LEADS], np.uint8)


def _kinds_of(windows: NDArray[np.uint64]) -> Bytes:
    """The kind of detail that each quotation mark opens, or 0, given the eight bytes that end with it."""
    kinds: Bytes = ((windows >> _LEAD_SHIFTS == _LEAD_NUMBERS) * _LEAD_KINDS).max(axis=0)
    return kinds
