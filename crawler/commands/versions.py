"""Show the versions of a page that refreshes have found, oldest first."""

import argparse
import sys

from crawler.commands._one_crawl import add_name, named_crawl
from crawler.errors import NotFoundError
from crawler.output import add_format_option, print_records

_COLUMNS = ["version", "fetched_at", "title", "text"]


def configure(parser: argparse.ArgumentParser) -> None:
    add_name(parser)
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--original", type=int, metavar="VERSION", help="write that version's bytes as fetched")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.refresh.versions import original_of, versions_of
    from crawler.seed_lists import entry_url

    url = entry_url(arguments.url)
    with named_crawl(arguments) as crawl:
        versions = list(versions_of(crawl.store, url))
        if not versions:
            raise NotFoundError(f"'{arguments.name}' has not stored {url}")
        if arguments.original is None:
            print_records(versions, arguments.format, _COLUMNS)
        elif original := original_of(crawl.store, url, arguments.original):
            sys.stdout.buffer.write(original.body)
        else:
            raise NotFoundError(f"the bytes of version {arguments.original} of {url} are not stored")
    return 0
