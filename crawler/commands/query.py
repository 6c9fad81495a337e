"""List the kept pages of one or more crawls, best first."""

import argparse
from datetime import date, datetime

from crawler.output import add_format_option, print_records


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", help="one crawl, or several with commas")
    parser.add_argument("text", nargs="?", default="", metavar="TEXT", help="words that a page must hold")
    for option in ("--topic", "--label", "--page-type", "--site", "--lang"):
        parser.add_argument(option)
    parser.add_argument("--type", choices=["html", "pdf", "text"])
    parser.add_argument("--fetched-since", type=datetime.fromisoformat, metavar="DATE")
    parser.add_argument("--published-since", type=date.fromisoformat, metavar="DATE")
    parser.add_argument("--min-score", type=float, metavar="X", help="may reach below the crawl's own")
    parser.add_argument("--duplicates", action="store_true", help="include them")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="0: all (default: 20)")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.crawl import Crawl
    from crawler.operations.query import Filters, query
    from crawler.servers.connections import connected

    filters = Filters(**{field: getattr(arguments, field) for field in Filters.__dataclass_fields__})
    with connected() as servers:
        crawls = [Crawl.load(servers, name) for name in arguments.names.split(",")]
        print_records(query(crawls, filters, arguments.limit), arguments.format, ["score", "title", "url"])
    return 0
