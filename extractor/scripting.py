"""Signs that a page, or its further pages, cannot be had without running scripts."""

import re

import numpy as np

from extractor import walk
from extractor.content import Content
from extractor.lexicon import bits

_LITTLE_TEXT, _NO_TEXT = 400, 25
_NOSCRIPT, _PAGER, _BUTTON, _SLIDER = bits("noscript"), bits(".pager"), bits("button .tools"), bits(".slider")
_PLACEHOLDER = re.compile(
    r"(?i)(?:enable|requires?|need|启用|开启|啟用)\w{0,12}javascript|loading(?:\.|…|\0)|加载中|載入中|\{\{"
)
_MOUNT_POINT = re.compile(rb"[ _\"-](?:app|root|next|nuxt|gatsby)\b")
# Matched against text without spaces, from the mark of one event to that of the next.
_MORE = re.compile(
    (
        r"\0(?:(?P<sure>[Nn]ext[Pp]age|NEXTPAGE|[Ll]oad[Mm]ore[A-Za-z]{0,9}|LOADMORE|(?:Show)?[Mm]ore[Rr]esults"
        r"|(?:下|下一|后|后一)(?:页|頁)|(?:点击)?(?:加载|載入)更多)|[Nn]ext|NEXT)(?:[>.]|»|›|→)*(?=\0)"
    ).encode()
)
_STARTS_MORE = np.isin(np.arange(256), [start.encode()[0] for start in "NnLlSMm下后点加載"])
_DEAD_TARGET = re.compile(rb"(?i)\s*(?:#!?\s*$|$|javascript:)")
_WRITES_PAGER = re.compile(rb"createPageHTML\(\s*['\"]?(?!1\b)\d"), re.compile(rb"laypage\.render\(")


def needs_javascript(content: Content) -> bool:
    """For a page with scripts: whether it has next to no content, and room or a promise for more."""
    layout = content.layout
    if layout.lengths @ content.main > _LITTLE_TEXT:
        return False
    shown = content.features.block_bits & _NOSCRIPT == 0
    if layout.lengths @ shown < _NO_TEXT and not (layout.codes == walk.LINK).any():
        return True
    empty = layout.details.some(layout.opens[layout.firsts == layout.lasts])
    return any(map(_MOUNT_POINT.search, empty)) or bool(_PLACEHOLDER.search(layout.squeezed.decode(errors="replace")))


def has_script_pager(content: Content, markup: bytes) -> bool:
    """Whether there is a control for the next page, and none that is a real link."""
    layout = content.layout
    # These pagers belong to Chinese publishing systems, so other pages need not be searched.
    scripted = b"\xe7" in layout.squeezed and any(call.search(markup) for call in _WRITES_PAGER)
    first_bytes = np.frombuffer(layout.squeezed, np.uint8, offset=1)[layout.offsets[:-1]]
    for event in _STARTS_MORE[first_bytes].nonzero()[0].tolist():
        if not (label := _MORE.match(layout.squeezed, layout.offsets.item(event))):
            continue
        is_link = layout.link_steps[event] > 0
        if is_link and not _DEAD_TARGET.match(layout.details.at(event), 1):
            return False
        meanings = content.features.block_bits[layout.starts.searchsorted(event, "right") - 1]
        if (is_link or meanings & _BUTTON) and not meanings & _SLIDER and (label["sure"] or meanings & _PAGER):
            scripted = True
    return scripted
