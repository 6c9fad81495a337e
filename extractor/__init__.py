"""Page analysis: from bytes to a `Page` with its main text, fields, links and terms."""

from extractor.analysis import analyse
from extractor.errors import Unreadable
from extractor.html_page import work_out
from extractor.page import Page
from extractor.parts import Attachment, Block, Flow, FlowItem, Heading, Link
from extractor.terms import Terms
from extractor.tokens import fold, tokenize

__all__ = [
    "Attachment",
    "Block",
    "Flow",
    "FlowItem",
    "Heading",
    "Link",
    "Page",
    "Terms",
    "Unreadable",
    "analyse",
    "fold",
    "tokenize",
    "work_out",
]
