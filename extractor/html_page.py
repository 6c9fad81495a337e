"""An HTML page."""

import re
from functools import cached_property

import numpy as np
from lxml import etree

from extractor import scripting
from extractor.byline import Byline
from extractor.content import Content
from extractor.declarations import Declarations
from extractor.flow import find_flow
from extractor.layout import Indices, Layout
from extractor.lexicon import bits
from extractor.links import Links, find_attachments, resolve
from extractor.markup import parse
from extractor.page import Page, split_keywords
from extractor.parts import Attachment, Block, Flow
from extractor.title import SiteNames, find_title
from extractor.walk import CLOSE, LINK_END, walk

_HEADINGS = bits("h1 h2 h3")
_MONTH_FIRST_LANGUAGE = re.compile(r"(?i)$|en$|en.us")


class HtmlPage(Page):
    """The tree is walked once. Everything else is read from the walk's arrays."""

    type = "html"

    def __init__(self, markup: bytes, url: str) -> None:
        """`markup` is in UTF-8."""
        self._markup = markup
        self._tree: etree._Element | None = None
        tree = self.tree
        self._declared = declared = Declarations(tree)
        self._content = content = Content(Layout(walk(tree)), declared.title)
        super().__init__(url, content.paragraphs(content.main.nonzero()[0]))
        language = tree.get("lang") or tree.get("xml:lang") or ""
        self._declared_language = language or declared.meta("content-language", "dc.language", "og:locale")

        self.base = (declared.base and resolve(url, declared.base)) or url
        canonical = declared.canonical or declared.meta("og:url")
        self.canonical = resolve(self.base, canonical) if canonical else None
        robots = declared.robots()
        self.noindex = "noindex" in robots or "none" in robots
        self.nofollow = "nofollow" in robots or "none" in robots
        self.refresh = declared.refresh()
        self.feeds = declared.feeds

        address = url or self.canonical or ""
        site, byline = SiteNames(declared, address), Byline(declared, content)
        self.title = find_title(declared, content, site)
        self.title_tag = declared.title
        self.author = byline.author(site)
        self.published = byline.published(address, not _MONTH_FIRST_LANGUAGE.match(self._declared_language))
        description = declared.meta("citation_abstract", "description", "og:description", "dc.description")
        self.description = description or next(iter(declared.linked_data("description")), None)
        keywords = declared.all_meta("citation_keywords", "keywords", "news_keywords", "dc.subject", "article:tag")
        self.keywords = split_keywords(",".join(keywords or declared.linked_data("keywords")))

    @property
    def tree(self) -> etree._Element:
        if self._tree is None:
            self._tree = parse(self._markup)
        return self._tree

    def drop_tree(self) -> None:
        self._tree = None

    @cached_property
    def blocks(self) -> list[Block]:
        return self._content.blocks()

    @cached_property
    def full_text(self) -> str:
        return "\n".join(self._content.paragraphs(np.arange(len(self._content.layout))))

    def leading_text(self, size: int) -> str:
        lengths = self._content.layout.lengths
        return "\n".join(self._content.paragraphs((lengths.cumsum() - lengths < size).nonzero()[0]))

    @cached_property
    def headings(self) -> list[str]:
        blocks = (self._content.features.block_bits & _HEADINGS).nonzero()[0]
        return self._content.layout.block_texts(blocks[:30])

    @cached_property
    def tags(self) -> tuple[Indices, Indices]:
        codes = self._content.layout.codes
        opening = ((codes != CLOSE) & (codes != LINK_END)).nonzero()[0]
        return codes[opening], self._content.layout.event_depths[opening]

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
        layout = self._content.layout
        return float(layout.linked_lengths.sum() / max(1, layout.lengths.sum()))

    @cached_property
    def attachments(self) -> list[Attachment]:
        return find_attachments(self._content.layout, self.base)

    @cached_property
    def needs_javascript(self) -> bool:
        return self._declared.has_scripts and scripting.needs_javascript(self._content)

    @cached_property
    def script_pager(self) -> bool:
        return scripting.has_script_pager(self._content, self._markup)
