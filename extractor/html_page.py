"""An HTML page."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from lxml import etree
from w3lib.encoding import to_unicode

from extractor import scripting
from extractor.byline import Byline
from extractor.content import Content
from extractor.declarations import Declarations
from extractor.features import Features
from extractor.flow import find_flow
from extractor.layout import Indices, Layout
from extractor.lexicon import bits
from extractor.links import Links, find_attachments, resolve
from extractor.markup import parse, simplified
from extractor.page import Page, split_keywords
from extractor.parts import Attachment, Block, Flow
from extractor.title import SiteNames, find_title
from extractor.tree import tree_of
from extractor.walk import CLOSE, LINK_END, Events, walk

_HEADINGS = bits("h1 h2 h3")
_MONTH_FIRST_LANGUAGE = re.compile(r"(?i)$|en$|en.us")


class HtmlPage(Page):
    """The markup is walked once. Everything else is read from the walk's arrays."""

    type = "html"

    def __init__(self, text: str, url: str, body: bytes, encoding: str) -> None:
        """`text` is `body` decoded. Only the body is kept, as its caller keeps it anyway."""
        super().__init__(url)
        document = parse(text)
        self._body, self._encoding = body, encoding
        self._declared = declared = Declarations(document)
        self._shown = simplified(document)
        self._declared_language = declared.language or declared.meta("content-language", "dc.language", "og:locale")

        self.base = (declared.base and resolve(url, declared.base)) or url
        canonical = declared.canonical or declared.meta("og:url")
        self.canonical = resolve(self.base, canonical) if canonical else None
        robots = declared.robots()
        self.noindex = "noindex" in robots or "none" in robots
        self.nofollow = "nofollow" in robots or "none" in robots
        self.refresh = declared.refresh()
        self.feeds = declared.feeds

        self.title_tag = declared.title
        description = declared.meta("citation_abstract", "description", "og:description", "dc.description")
        self.description = description or next(iter(declared.linked_data("description")), None)
        keywords = declared.all_meta("citation_keywords", "keywords", "news_keywords", "dc.subject", "article:tag")
        self.keywords = split_keywords(",".join(keywords or declared.linked_data("keywords")))

    @cached_property
    def tree(self) -> etree._Element | None:
        return tree_of(to_unicode(self._body, self._encoding).removeprefix("\ufeff").encode())

    @cached_property
    def paragraphs(self) -> list[str]:
        return self._content.paragraphs(self._content.main.nonzero()[0])

    @cached_property
    def title(self) -> str:
        return find_title(self._declared, self._content, self._site)

    @cached_property
    def author(self) -> str | None:
        return self._byline.author(self._site)

    @cached_property
    def published(self) -> str | None:
        day_first = not _MONTH_FIRST_LANGUAGE.match(self._declared_language)
        return self._byline.published(self.url or self.canonical or "", day_first)

    @cached_property
    def blocks(self) -> list[Block]:
        return self._content.blocks()

    @cached_property
    def full_text(self) -> str:
        return "\n".join(self._content.paragraphs(np.arange(len(self._layout))))

    def leading_text(self, size: int) -> str:
        lengths = self._layout.lengths
        return "\n".join(self._content.paragraphs((lengths.cumsum() - lengths < size).nonzero()[0]))

    @cached_property
    def headings(self) -> list[str]:
        blocks = (self._features.block_bits & _HEADINGS).nonzero()[0]
        return self._layout.block_texts(blocks[:30])

    @cached_property
    def tags(self) -> tuple[Indices, Indices]:
        codes = self._layout.codes
        opening = ((codes != CLOSE) & (codes != LINK_END)).nonzero()[0]
        return codes[opening], self._layout.event_depths[opening]

    @cached_property
    def flow(self) -> Flow | None:
        return find_flow(self._content, self.title)

    @cached_property
    def hrefs(self) -> list[str]:
        return self.links.hrefs()

    @cached_property
    def links(self) -> Links:
        return Links(self._content)

    @cached_property
    def declared(self) -> list[str]:
        return self._declared.traits()

    @cached_property
    def link_share(self) -> float:
        layout = self._layout
        return float(layout.linked_lengths.sum() / max(1, layout.lengths.sum()))

    @cached_property
    def attachments(self) -> list[Attachment]:
        return find_attachments(self._layout, self.base)

    @cached_property
    def needs_javascript(self) -> bool:
        return self._declared.has_scripts and scripting.needs_javascript(self._content)

    @cached_property
    def script_pager(self) -> bool:
        return scripting.has_script_pager(self._content, self._body)

    @cached_property
    def _events(self) -> Events:
        events, self._shown = walk(self._shown), b""
        return events

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._events)

    @cached_property
    def _features(self) -> Features:
        return Features(self._layout, self._declared.title)

    @cached_property
    def _content(self) -> Content:
        return Content(self._features)

    @cached_property
    def _site(self) -> SiteNames:
        return SiteNames(self._declared, self.url or self.canonical or "")

    @cached_property
    def _byline(self) -> Byline:
        return Byline(self._declared, self._content)


def work_out(pages: Sequence[Page], names: Sequence[str]) -> None:
    """Work out the named attributes now. Taking each step for all pages in turn keeps its code in the processor's
    cache, which saves a fifth of the time."""
    html = [page for page in pages if isinstance(page, HtmlPage)]
    for name in ("_events", "_layout", "_features", "_content", *names):
        for page in html:
            getattr(page, name)
