"""Title, author and date of an HTML page, from what it declares and what it shows."""

import re
from functools import cached_property
from urllib.parse import urlsplit

import numpy as np

from extractor.content import Content
from extractor.dates import date_in_url, find_date
from extractor.declarations import Declarations
from extractor.lexicon import bits
from extractor.names import author_in_byline, plausible_name
from extractor.page import LONGEST_TITLE

_SEPARATOR = re.compile(
    r"(\s+(?:[-–—·•»«/~]|::|--|>+)\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])(?:_+|-+|—+)(?!\d)|_+(?=[^\x00-\x7f]))"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_DATE_TAGS = (
    *("citation_publication_date", "citation_date", "article:published_time", "datepublished", "dc.date.issued"),
    *("dcterms.issued", "dc.date", "dcterms.date", "dcterms.created", "pubdate", "publishdate", "publish_date"),
    *("publish-date", "published_time", "og:published_time", "og:release_date", "parsely-pub-date", "date"),
    *("sailthru.date", "firstpublishedtime", "citation_online_date"),
)
_AUTHOR_TAGS = ("author", "article:author", "parsely-author", "sailthru.author", "byl", "og:article:author")
_PUBLISHED = re.compile(r"(?i)publi[sc]|posted|发布|發[布佈]|发表|發表|时间|時間|日期")
_CHANGED = re.compile(r"(?i)updated|modified|edited|reviewed|joined|更新|修改|注册")
_H1, _AUTHOR, _DATE = bits("h1"), bits(".author"), bits(".date .meta")
_ELSEWHERE = bits("nav .nav .related .comment .popup .side .footer")
_LONGEST_BYLINE = 160


class Fields:
    """Declared values come first where templates fill them in well, and visible ones where they do not."""

    def __init__(self, declared: Declarations, content: Content, url: str) -> None:
        self._declared, self._content, self._url = declared, content, url

    def title(self) -> str:
        declared, features = self._declared, self._content.features
        if exact := declared.meta("citation_title", "articletitle"):
            return exact[:LONGEST_TITLE]
        stated = declared.title or declared.meta("og:title", "dc.title", "twitter:title")
        stated = self._without_site(stated or next(iter(declared.linked_data("headline")), ""))
        shown = self._headline()
        is_heading = bool(shown) and bool(features.block_bits[features.headline] & _H1)
        if shown and self._is_site(shown):
            shown = ""
        if shown and (not stated or (is_heading and self._content.chances[features.headline] > 0.1)):
            return self._without_site(shown)[:LONGEST_TITLE] if shown == declared.title else shown[:LONGEST_TITLE]
        if shown and features.headline_in_title and len(shown) * 2 > len(stated) and shown != declared.title:
            return shown[:LONGEST_TITLE]
        return stated[:LONGEST_TITLE]

    def author(self) -> str | None:
        declared = self._declared
        names = declared.all_meta("citation_author", "dc.creator", "dcterms.creator")
        names = names or list(filter(None, map(plausible_name, declared.linked_data("author"))))
        if names:
            return "; ".join(dict.fromkeys(names))
        for tag in _AUTHOR_TAGS:
            if (name := plausible_name(declared.meta(tag))) and not self._is_site(name):
                return name
        lines = self._byline_blocks
        for n, (text, _) in enumerate(lines):
            following = lines[n + 1][0] if n + 1 < len(lines) else ""
            if name := author_in_byline(text, following):
                return name
        marked = (plausible_name(text, strict=True) for text, meanings in lines if meanings & _AUTHOR)
        return next(filter(None, marked), None)

    def published(self, day_first: bool) -> str | None:
        declared = self._declared
        for value in declared.linked_data("datePublished") + declared.all_meta(*_DATE_TAGS):
            if found := find_date(value[:100]):
                return found
        dated = [
            (bool(_CHANGED.search(text) and not _PUBLISHED.search(text)), found)
            for text, meanings in self._byline_blocks
            if (found := find_date(text, day_first))
            and ((len(text) < 70 and text[-1] not in ".。") or meanings & _DATE or _PUBLISHED.search(text))
        ]
        if dated:
            return min(dated, key=lambda pair: pair[0])[1]
        return date_in_url(self._url)

    def _headline(self) -> str:
        layout, features = self._content.layout, self._content.features
        if not len(layout):
            return ""
        first = features.headline
        last = first + 1
        # Line breaks cut a heading into several blocks.
        if features.own_bits[owner := layout.owners[first]] & _H1 and layout.lasts[owner] - layout.firsts[owner] <= 3:
            first, last = layout.firsts[owner], layout.lasts[owner]
        return " ".join(layout.block_texts(slice(first, last)))

    def _without_site(self, title: str) -> str:
        """Drop the site's name, and the section names between it and the title proper."""
        pieces = _SEPARATOR.split(title[: 2 * LONGEST_TITLE])
        if len(pieces) > 1 and self._is_site(pieces[0]):
            return "".join(pieces[2:])
        if len(pieces) > 1 and (self._is_site(pieces[-1]) or len(pieces[-1]) <= 1.5 * len("".join(pieces[:-2]))):
            del pieces[-2:]
            while len(pieces) > 1 and pieces[-2].strip() in "|｜_" and len(pieces[-1]) < len(pieces[0]):
                del pieces[-2:]
        return "".join(pieces)

    def _is_site(self, name: str) -> bool:
        return _NOT_LETTERS.sub("", name).lower() in self._site_names

    @cached_property
    def _site_names(self) -> set[str]:
        names = [self._declared.meta("og:site_name", "application-name", "sitename")]
        try:
            host = (urlsplit(self._url).hostname or "").removeprefix("www.")
        except ValueError:
            host = ""
        return {_NOT_LETTERS.sub("", name).lower() for name in (*names, host, *host.split(".")[:-1][-2:])} - {""}

    @cached_property
    def _byline_blocks(self) -> list[tuple[str, np.uint64]]:
        """Short blocks where a byline may be: after the headline, just before it, then at the end of the content."""
        content, layout = self._content, self._content.layout
        headline, count = content.features.headline, len(layout)
        end = count - int(content.main[::-1].argmax()) if count else 0
        near = [*range(headline + 1, min(headline + 13, count)), *range(max(0, headline - 3), headline)]
        blocks = np.array([*near, *range(max(headline + 13, end - 2), min(end + 3, count))], np.intp)
        meanings = content.features.block_bits
        frame = _ELSEWHERE & ~meanings[headline] if count else _ELSEWHERE
        blocks = blocks[(layout.lengths[blocks] <= _LONGEST_BYLINE) & (meanings[blocks] & frame == 0)]
        return list(zip(layout.block_texts(blocks), meanings[blocks], strict=True))
