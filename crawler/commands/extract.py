"""Print the title, fields and main text of files, folders or URLs."""

import argparse
import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from crawler.errors import TopichoundError
from crawler.logs import one_line
from crawler.output import Record, add_format_option, print_record, print_records

if TYPE_CHECKING:
    from crawler.sources import Source

_FIELDS = ("title", "author", "published", "lang", "type", "description", "keywords", "canonical")
_PARTS = ("outline", "flow", "links", "attachments", "blocks")

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="an HTML, PDF or text file, a folder or a URL")
    parser.add_argument("--markdown", action="store_true", help="keep headings, lists, tables and code, as Markdown")
    parser.add_argument(
        "--with", dest="parts", action="append", default=[], choices=_PARTS, help="add this part (repeatable)"
    )
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.sources import read_pages

    failed = []

    def records() -> Iterator[Record]:
        for source in read_pages(arguments.sources):
            failed.append(source.page is None)
            if source.page is None:
                logger.error("%s: %s", source.name, source.error)
            yield _record(source, arguments.markdown, arguments.parts)

    if arguments.format == "table":
        _print_for_reading(records())
    else:
        print_records(records(), arguments.format)
    if not failed:
        raise TopichoundError(f"no files in {', '.join(arguments.sources)}")
    return int(any(failed))


def _record(source: "Source", markdown: bool, parts: list[str]) -> Record:
    page = source.page
    return {
        "source": source.name,
        **{name: page and getattr(page, name) for name in _FIELDS},
        "text": page and (page.markdown if markdown else page.text),
        **{name: page and _plain(getattr(page, name)) for name in parts},
        "error": source.error,
    }


def _plain(value: object) -> object:
    """A part of a page as dictionaries and lists."""
    if hasattr(value, "_asdict"):
        return {name: _plain(member) for name, member in value._asdict().items()}
    return list(map(_plain, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value


def _print_for_reading(records: Iterable[Record]) -> None:
    """Each source's fields, then its whole text, which no table cell has room for."""
    for record in records:
        if record["error"] is None:
            print_record({**record, "text": None}, "table")
            print("", *(one_line(line.expandtabs(4)) for line in record["text"].split("\n")), "", sep="\n")
