"""Who wrote an HTML page and when: what it declares, or else what it shows near its headline."""

import re
from functools import cached_property

import numpy as np

from extractor.content import Content
from extractor.dates import date_in_url, find_date
from extractor.declarations import Declarations
from extractor.lexicon import bits
from extractor.links import anchor_at
from extractor.names import author_in_byline, name_beside_date, plausible_name
from extractor.title import SiteNames

_DATE_TAGS = (
    *("citation_publication_date", "citation_date", "article:published_time", "datepublished", "dc.date.issued"),
    *("dcterms.issued", "dc.date", "dcterms.date", "dcterms.created", "pubdate", "publishdate", "publish_date"),
    *("publish-date", "published_time", "og:published_time", "og:release_date", "parsely-pub-date", "date"),
    *("sailthru.date", "firstpublishedtime", "citation_online_date", "og:article:published_time"),
)
_AUTHOR_TAGS = ("author", "article:author", "parsely-author", "sailthru.author", "byl", "og:article:author")
_PUBLISHED = re.compile(r"(?i)publi[sc]|posted|发布|發[布佈]|发表|發表|时间|時間|日期")
_CHANGED = re.compile(r"(?i)updated|modified|edited|reviewed|更新|修改")
_NOT_OF_THE_PAGE = re.compile(r"(?i)joined|since|deadline|注册|註冊|截止")
_PROFILE = re.compile(rb"/(?:authors?/|u/|users?/|members?/|profile/|memberlist\.php\?mode|member\.php|space-uid)")
_AUTHOR, _DATE = int(bits(".author")), int(bits(".date .meta"))
_ELSEWHERE = bits("nav .nav .related .popup .side .footer")
_LONGEST_LINE, _LINES_AFTER, _LINES_BEFORE = 160, 14, 3


class Byline:
    def __init__(self, declared: Declarations, content: Content) -> None:
        self._declared, self._content = declared, content

    def author(self, site: SiteNames) -> str | None:
        """Several authors are separated by semicolons."""
        declared = self._declared
        if names := declared.all_meta("citation_author", "dc.creator", "dcterms.creator"):
            return "; ".join(dict.fromkeys(names))
        linked = "; ".join(dict.fromkeys(filter(None, map(plausible_name, declared.linked_data("author")))))
        stated = [linked, *(plausible_name(name) for tag in _AUTHOR_TAGS if (name := declared.meta(tag)))]
        personal = (name for name in stated if name and name not in site and not declared.title.endswith(name))
        return next(personal, None) or self._shown_author() or linked or None

    def published(self, url: str, day_first: bool) -> str | None:
        declared = self._declared
        stated = declared.linked_data("datePublished") or declared.linked_data("dateCreated")
        for value in stated + declared.all_meta(*_DATE_TAGS):
            if found := find_date(value[:100]):
                return found
        changed = None
        for text, meanings in self._lines:
            if (found := find_date(text, day_first)) and not _NOT_OF_THE_PAGE.search(text):
                labelled = _PUBLISHED.search(text)
                if not labelled and _CHANGED.search(text):
                    changed = changed or found
                elif labelled or meanings & _DATE or (len(text) < 70 and text[-1] not in ".。"):
                    return found
        return date_in_url(url) or changed or self._marked_time()

    def _marked_time(self) -> str | None:
        """The first `time` element, unless the content is largely links, whose dates those would be."""
        content = self._content
        if content.layout.linked_lengths @ content.main > 0.2 * (content.layout.lengths @ content.main):
            return None
        return find_date(self._declared.first_time[:100])

    def _shown_author(self) -> str | None:
        texts = [text for text, _ in self._lines]
        if name := author_in_byline(texts) or self._profile_link():
            return name
        marked = (plausible_name(text, strict=True) for text, meanings in self._lines if meanings & _AUTHOR)
        return next(filter(None, marked), None) or name_beside_date(texts[:6])

    def _profile_link(self) -> str | None:
        """The text of the first link to someone's profile between the headline and the start of the content."""
        layout, headline = self._content.layout, self._content.features.headline
        if headline + 1 >= len(layout):
            return None
        start, end = layout.starts[headline], layout.ends[min(headline + 2 * _LINES_AFTER, len(layout) - 1)]
        for event in (start + (layout.link_steps[start:end] > 0).nonzero()[0])[:60].tolist():
            if _PROFILE.search(layout.details.at(event)) and layout.raw_text(event, event + 1).strip():
                return plausible_name(anchor_at(layout, event)[0])
        return None

    @cached_property
    def _lines(self) -> list[tuple[str, int]]:
        """Short blocks where a byline may be: after the headline, just before it, then at the end of the content."""
        content, layout = self._content, self._content.layout
        headline, count = content.features.headline, len(layout)
        if not count:
            return []
        end, after = count - int(content.main[::-1].argmax()), min(headline + _LINES_AFTER, count)
        spans = (range(headline + 1, after), range(max(0, headline - _LINES_BEFORE), headline))
        blocks = np.array([*spans[0], *spans[1], *range(max(after, end - 2), min(end + 3, count))], np.intp)
        meanings = content.features.block_bits
        # A class that the headline shares, such as that of a "sidebar-layout", sets nothing apart.
        elsewhere = meanings[blocks] & (_ELSEWHERE & ~meanings[headline])
        blocks = blocks[(layout.lengths[blocks] <= _LONGEST_LINE) & (elsewhere == 0)]
        return list(zip(layout.block_texts(blocks), meanings[blocks].tolist(), strict=True))
