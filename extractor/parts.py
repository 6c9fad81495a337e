"""The parts of a page, as plain records."""

from typing import Literal, NamedTuple

BlockKind = Literal["heading", "paragraph", "item", "row", "code", "quote"]
Region = Literal["main", "navigation", "header", "footer", "aside", "other"]


class Block(NamedTuple):
    """A paragraph of the page, main content or not."""

    text: str
    kind: BlockKind
    main: bool
    path: str = ""  # of block-level tags, such as "html/body/div/p"
    level: int = 0  # of a heading, or how deeply an item's list is nested
    number: int = 0  # of an item in an ordered list
    cells: tuple[str, ...] = ()  # of a row
    group: int = 0  # the same for the rows of one table and the lines of one listing


class Link(NamedTuple):
    """A link with what surrounds it."""

    href: str
    anchor: str
    context: str  # the text just before and after the anchor
    path: str  # of block-level tags, such as "html/body/div/ul/li/a"
    block: Region
    style_path: str  # with each element's first class or id, such as "html/body/div.news/ul/li/a"


class Heading(NamedTuple):
    """An entry of the outline: a heading, or a numbered item."""

    level: int
    number: str  # such as "1.2", "一、" or "第三条"; empty if it has none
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
    type: str  # pdf, word, excel or powerpoint
