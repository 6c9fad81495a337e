"""What a page says. Whatever a crawl does not always need is worked out when first asked for."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from extractor.dates import find_date
from extractor.language import language_of
from extractor.markdown import to_markdown
from extractor.outline import outline_of
from extractor.parts import Attachment, Block, Flow, Heading, Link
from extractor.terms import Terms
from extractor.tokens import tokenize

LONGEST_TITLE = 300
_MOST_KEYWORDS = 50


def split_keywords(text: str) -> list[str]:
    words = filter(None, map(str.strip, re.split("[,;|，；、]", text)))
    return list(dict.fromkeys(words))[:_MOST_KEYWORDS]


class Page:
    """An analysed HTML page, PDF or plain text. The defaults here are those of a document without markup."""

    type: Literal["html", "pdf", "text"]

    def __init__(self, url: str) -> None:
        self.url = url
        self.base = url  # what hrefs resolve against
        self.title_tag = ""  # as written, with the name of the site or section that `title` leaves out
        self.description: str | None = None
        self.canonical: str | None = None
        self.keywords: list[str] = []
        self.noindex = False
        self.nofollow = False
        self.refresh: str | None = None  # the target of a meta refresh, as written
        self.feeds: list[str] = []  # as written
        self._declared_language = ""

    @cached_property
    def tree(self) -> etree._Element | None:
        """For those who need every element. It costs a parse of its own."""
        return None

    @cached_property
    def paragraphs(self) -> list[str]:
        """Of the main text."""
        return []

    @cached_property
    def text(self) -> str:
        return "\n".join(self.paragraphs)

    @cached_property
    def title(self) -> str:
        return ""

    @cached_property
    def author(self) -> str | None:
        return None

    @cached_property
    def published(self) -> str | None:
        """An ISO date."""
        return None

    @cached_property
    def lang(self) -> str | None:
        """The language's primary subtag, such as "zh"."""
        return language_of(self.text or self.title, self._declared_language)

    @cached_property
    def tokens(self) -> list[str]:
        return tokenize(self.text)

    @cached_property
    def terms(self) -> Terms:
        """The same as `tokens`, as arrays."""
        return Terms(self.text)

    @cached_property
    def blocks(self) -> list[Block]:
        return [Block(paragraph, "paragraph", True) for paragraph in self.paragraphs]

    @cached_property
    def full_text(self) -> str:
        """All visible text, main content or not."""
        return "\n".join(block.text for block in self.blocks)

    def leading_text(self, size: int) -> str:
        """The first paragraphs of `full_text`: at least `size` bytes, if there are so many."""
        return self.text[:size]

    @cached_property
    def headings(self) -> list[str]:
        """The first 30 blocks in headings, main content or not."""
        return []

    @cached_property
    def tags(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The code and the depth of each block element, link, image, control and line break, in document order.
        Saved models depend on the codes."""
        return np.zeros(0, np.intp), np.zeros(0, np.intp)

    @cached_property
    def markdown(self) -> str:
        return to_markdown(block for block in self.blocks if block.main)

    @cached_property
    def outline(self) -> list[Heading]:
        return outline_of(block for block in self.blocks if block.main)

    @cached_property
    def flow(self) -> Flow | None:
        """The items of a list page, or None for any other page."""
        return None

    @cached_property
    def hrefs(self) -> list[str]:
        """The target of each link that may be followed, as written and in order."""
        return []

    @cached_property
    def links(self) -> Sequence[Link]:
        """`links[i]` describes `hrefs[i]`."""
        return []

    @cached_property
    def declared(self) -> list[str]:
        """Traits of the markup: the names of its meta tags, `og:type=...`, `generator=...`, its JSON-LD types and the
        classes of its body. Saved models depend on how these are spelled."""
        return []

    @cached_property
    def link_share(self) -> float:
        """The share of the visible text that is inside links."""
        return 0.0

    @cached_property
    def attachments(self) -> list[Attachment]:
        return []

    @cached_property
    def needs_javascript(self) -> bool:
        """Whether the content appears only once scripts have run."""
        return False

    @cached_property
    def script_pager(self) -> bool:
        """Whether further pages can be reached only through scripts."""
        return False


class TextPage(Page):
    """Plain text. Each line is a paragraph, and the first is the title."""

    type = "text"

    def __init__(self, text: str, url: str) -> None:
        super().__init__(url)
        self.paragraphs = [line for line in map(str.strip, text.replace("\0", "").splitlines()) if line]
        self.title = self.text[:LONGEST_TITLE].partition("\n")[0].lstrip("# ")
        self.published = next(filter(None, (find_date(line) for line in self.paragraphs[:5] if len(line) < 80)), None)
