"""Search or list the kept pages of one or more crawls, best first."""

import argparse
import logging
import sys
from collections.abc import Iterable
from itertools import chain

from crawler.commands._filters import IndexingProgress, add_filters, read_filters
from crawler.logs import one_line
from crawler.output import Record, add_format_option, print_records

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_filters(parser)
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="0: all (default: 20)")
    parser.add_argument("--counts", action="store_true", help="count the matches by label, site, language and more")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.query import load_crawls, query, search, why_empty
    from crawler.servers.connections import connected

    filters, is_table = read_filters(arguments), arguments.format == "table"
    with connected() as servers:
        crawls, progress = load_crawls(servers, arguments.names), IndexingProgress()
        records: Iterable[Record]
        if arguments.counts:
            results = search(crawls, filters, 0, most_values=max(arguments.limit, 0) or None, progress=progress)
            facets = {"total": {"": results.total}, **results.counts} if results.total or not is_table else {}
            records = ({"by": by, "value": value, "pages": n} for by in facets for value, n in facets[by].items())
            columns = ["by", "value", "pages"]
        else:
            records = query(crawls, filters, arguments.limit, progress=progress)
            columns = [*["crawl"] * (len(crawls) > 1), "score", "title", "url", *["snippet"] * bool(filters.text)]
        first = next(records := iter(records), None)
        records = chain([first] if first else [], records)
        if is_table and not first:
            logger.info("%s", why_empty(crawls, filters, is_indexed=arguments.counts))
        elif is_table and "snippet" in columns and sys.stdout.isatty():
            _print_highlighted(records)
        else:
            print_records(records, arguments.format, columns)
    return 0


def _print_highlighted(records: Iterable[Record]) -> None:
    from rich.console import Console
    from rich.text import Text

    def marked(record: Record, field: str, style: str = "") -> Text:
        text = Text("".join(map(one_line, record[field] or "")), style)  # by character, so that the spans still fit
        for start, end in record["highlights"][field]:
            text.stylize("bold reverse", start, end)
        return text

    console = Console()
    for record in records:
        console.print(marked(record, "title", "bold"))
        console.print(Text(f"{one_line(record['url'])}  score {record['score']:.2f}", "dim"), soft_wrap=True)
        console.print(marked(record, "snippet"), end="\n\n")
