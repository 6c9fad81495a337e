"""A page's own title, without the name of its site."""

import re

from extractor.content import Content
from extractor.declarations import Declarations
from extractor.lexicon import bits
from extractor.page import LONGEST_TITLE
from extractor.tokens import tokenize

# Chinese titles need no spaces round a separator.
_SEPARATOR = re.compile(
    r"(\s+(?:[-–—·•»«/~]|::|--|>+)\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])(?:_+|-+|—+)(?!\d)|_+(?=[^\x00-\x7f]))"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_HOST = re.compile(r"\w+://(?:www\.)?([^/:?#]*)")
_H1, _HEADINGS = bits("h1"), bits("h2 h3 .title")
_MOST_HEADINGS = 4


class SiteNames:
    """What the site calls itself, in meta tags and in its host name."""

    def __init__(self, declared: Declarations, url: str) -> None:
        host = match[1] if (match := _HOST.match(url)) else ""
        names = (declared.meta("og:site_name", "application-name", "sitename"), host, *host.split(".")[-3:-1])
        self._names = set(map(_letters, names)) - {""}

    def __contains__(self, name: str) -> bool:
        return _letters(name) in self._names


def _letters(name: str) -> str:
    return _NOT_LETTERS.sub("", name).lower()


def find_title(declared: Declarations, content: Content, site: SiteNames) -> str:
    """The heading that readers see, if the declared title bears it out. Otherwise the declared title."""
    if exact := declared.meta("citation_title", "articletitle"):
        return exact[:LONGEST_TITLE]
    shared = declared.meta("og:title", "dc.title", "twitter:title") or next(iter(declared.linked_data("headline")), "")
    stated = (declared.title or shared)[: 2 * LONGEST_TITLE]
    trimmed = _without_site(stated, site)
    headings = [heading for heading in _headings(content) if heading not in site and len(heading) <= LONGEST_TITLE]
    if trimmed in headings:
        return trimmed
    words = set(tokenize(f"{trimmed} {_without_site(shared[:LONGEST_TITLE], site) if shared != stated else ''}"))
    best, best_score = trimmed, 0.0
    for heading in headings:
        own = set(tokenize(heading))
        score = len(own & words) / (len(own) + len(words) + 1) if words else 1
        if score > best_score and (len(own & words) >= 0.3 * len(own) or not words):
            best, best_score = _without_site(heading, site) if heading == stated else heading, score
    # A declared title that only names the site says less than any heading.
    if not best_score and headings and trimmed in site:
        return headings[0]
    return (best or _first_line(content))[:LONGEST_TITLE]


def _headings(content: Content) -> list[str]:
    """The first few `h1` elements, and any other heading that the declared title holds."""
    layout, features = content.layout, content.features
    elements = (features.own_bits & _H1).nonzero()[0][:_MOST_HEADINGS].tolist()
    # Line breaks cut a heading into several blocks.
    spans = [(layout.firsts.item(element), layout.lasts.item(element)) for element in elements]
    headings = [" ".join(layout.block_texts(slice(first, last))) for first, last in spans if 0 < last - first <= 3]
    if features.headline_in_title and features.block_bits[features.headline] & _HEADINGS:
        headings += layout.block_texts(slice(features.headline, features.headline + 1))
    return headings


def _first_line(content: Content) -> str:
    return "".join(content.layout.block_texts(content.main.nonzero()[0][:1]))


def _without_site(title: str, site: SiteNames) -> str:
    """Drop the site's name, and the section names between it and the title proper."""
    pieces = _SEPARATOR.split(title)
    if len(pieces) == 1:
        return title
    if pieces[0] in site and pieces[-1] not in site:
        return "".join(pieces[2:])
    # A spaced bar or an underscore nearly always comes before such a name. A dash may come before a subtitle.
    ratio = 1.5
    while len(pieces) > 1:
        rest, separator, last = "".join(pieces[:-2]), pieces[-2], pieces[-1]
        if not (last in site or separator in (" | ", "_") or len(last) <= ratio * len(rest)):
            break
        del pieces[-2:]
        ratio = 0.5
    return "".join(pieces)
