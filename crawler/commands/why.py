"""Show what became of a URL, the links that led to it and the reasons for its score."""

import argparse

from crawler.commands._one_crawl import add_name, named_crawl
from crawler.output import add_format_option, print_record


def configure(parser: argparse.ArgumentParser) -> None:
    add_name(parser)
    parser.add_argument("url", metavar="URL")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.why import why

    with named_crawl(arguments) as crawl:
        print_record(why(crawl, arguments.url), arguments.format)
    return 0
