"""What a page says. Whatever a crawl does not always need is worked out when first asked for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import urljoin

from lxml import etree
from w3lib.encoding import html_to_unicode

from extractor.errors import Unreadable
from extractor.tokens import tokenize

_BLOCKS = re.compile("p|div|li|tr|h[1-6]|pre|d[dt]|br|blockquote|section|article|[uo]l|table|body|html|nav")
_ASIDE = frozenset(("nav", "header", "footer", "aside"))
_UNSEEN = frozenset(("title", "script", "style", "template", "svg", "select"))


class Block(NamedTuple):
    """A run of text between two block-level tags."""

    text: str
    kind: str  # heading, paragraph, item, row, code or quote
    main: bool
    path: str


class Link(NamedTuple):
    """A link with what surrounds it."""

    href: str
    anchor: str
    context: str
    path: str  # such as "html/body/div/ul/li/a"
    block: str  # main, navigation, header, footer, aside or other


class Heading(NamedTuple):
    """An entry of the outline."""

    level: int
    number: str
    text: str


class FlowItem(NamedTuple):
    """One of the repeated items of a list page."""

    title: str
    href: str | None
    date: str | None


class Flow(NamedTuple):
    """The run of repeated items that a list page consists of."""

    subject: str
    header: str
    items: list[FlowItem]


class Attachment(NamedTuple):
    """A linked document."""

    url: str
    title: str
    type: str


@dataclass
class Page:
    """An analysed HTML page, PDF or plain text."""

    url: str
    type: Literal["html", "pdf", "text"]
    blocks: list[Block]
    tree: etree._Element | None = None

    def __post_init__(self) -> None:
        root = self.tree if self.tree is not None else etree.Element("html")
        meta = {(m.get("name") or m.get("http-equiv") or "").lower(): m.get("content", "") for m in root.iter("meta")}
        self.base: str = urljoin(self.url, next((b.get("href", "") for b in root.iter("base")), ""))
        self.paragraphs: list[str] = [block.text for block in self.blocks if block.main]
        self.text: str = "\n".join(self.paragraphs)
        self.markdown: str = "\n\n".join(self.paragraphs)
        self.full_text: str = "\n".join(block.text for block in self.blocks)
        self.title: str = " ".join((root.findtext(".//title") or self.text.partition("\n")[0]).split())
        self.lang: str | None = root.get("lang", "")[:2].lower() or None
        self.author: str | None = meta.get("author")
        self.published: str | None = None
        self.description: str | None = meta.get("description")
        self.canonical: str | None = None
        self.keywords: list[str] = [word.strip() for word in meta.get("keywords", "").split(",") if word.strip()]
        self.noindex: bool = "noindex" in meta.get("robots", "").lower()
        self.nofollow: bool = "nofollow" in meta.get("robots", "").lower()
        self.refresh: str | None = meta.get("refresh", "").partition("=")[2].strip("'\" ") or None
        self.feeds: list[str] = [
            link.get("href", "") for link in root.iter("link") if re.search("rss|atom", link.get("type", ""))
        ]
        self.needs_javascript: bool = len(self.full_text) < 50 and root.find(".//script") is not None
        self.script_pager: bool = False
        self.outline: list[Heading] = [Heading(1, "", block.text) for block in self.blocks if block.kind == "heading"]
        self.flow: Flow | None = None
        self.attachments: list[Attachment] = []
        self._anchors = [
            a
            for a in root.iter("a", "area", "frame", "iframe")
            if (a.get("href") or a.get("src")) and "nofollow" not in a.get("rel", "")
        ]
        self.hrefs: list[str] = [a.get("href") or a.get("src", "") for a in self._anchors]

    @cached_property
    def tokens(self) -> list[str]:
        return tokenize(self.text)

    @cached_property
    def term_counts(self) -> Counter[str]:
        return Counter(self.tokens)

    @cached_property
    def links(self) -> Sequence[Link]:
        links = []
        for href, anchor in zip(self.hrefs, self._anchors, strict=True):
            tags = [str(element.tag) for element in anchor.iterancestors()][::-1]
            before = anchor.getprevious()
            text = " ".join("".join(anchor.itertext()).split())
            context = f"{(before is not None and before.tail) or ''} {anchor.tail or ''}"
            block = "main" if _ASIDE.isdisjoint(tags) else "navigation"
            links.append(Link(href, text, " ".join(context.split())[:200], "/".join([*tags, "a"]), block))
        return links


def analyse(body: bytes, url: str = "", content_type: str = "") -> Page:
    """Analyse an HTML page, a PDF or plain text. Raises `Unreadable` with the reason."""
    if body.startswith(b"%PDF-"):
        import pypdfium2

        try:
            text = "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(body))
        except pypdfium2.PdfiumError as error:
            raise Unreadable(f"broken PDF: {error}") from error
        return Page(url, "pdf", _lines(text))
    text = html_to_unicode(content_type, body, url=url or None)[1]
    if not text.strip():
        raise Unreadable("empty")
    if "text/plain" in content_type or not re.search("<[a-zA-Z!]", text):
        return Page(url, "text", _lines(text))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    tree = etree.fromstring(text.encode(), parser)
    if tree is None:
        raise Unreadable("empty")
    blocks = _blocks(tree)
    if not any(block.main for block in blocks):
        blocks = [block._replace(main=True) for block in blocks]
    return Page(url, "html", blocks, tree)


def _lines(text: str) -> list[Block]:
    return [Block(line.strip(), "paragraph", True, "") for line in text.splitlines() if line.strip()]


def _blocks(tree: etree._Element) -> list[Block]:
    blocks: list[Block] = []
    path: list[str] = []
    parts: list[str] = []
    linked = 0
    walk = etree.iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        tag = str(element.tag)
        if _BLOCKS.fullmatch(tag):
            if text := " ".join("".join(parts).split()):
                kind = "heading" if re.fullmatch(r"h\d", path[-1]) else "paragraph"
                blocks.append(Block(text, kind, linked < len(text) / 2 and _ASIDE.isdisjoint(path), "/".join(path)))
            parts, linked = [], 0
        if event == "end":
            path.pop()
            part = (" " if tag in ("td", "th") else "") + (element.tail or "")
        else:
            path.append(tag)
            if tag in _UNSEEN:
                walk.skip_subtree()
                continue
            part = element.text or ""
        parts.append(part)
        linked += len(part.strip()) * ("a" in path)
    return blocks
