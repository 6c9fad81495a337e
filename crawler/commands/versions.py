"""Show the versions of a page that refreshes have found, oldest first."""

import argparse
import sys

from crawler.errors import NotFoundError
from crawler.output import add_format_option, print_records

_COLUMNS = ["version", "fetched_at", "title", "text"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--original", type=int, metavar="VERSION", help="write that version's bytes as fetched")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.crawl import Crawl
    from crawler.refresh.versions import original_of, versions_of
    from crawler.seed_lists import entry_url
    from crawler.servers.connections import connected

    url = entry_url(arguments.url)
    with connected() as servers:
        store = Crawl.load(servers, arguments.name).store
        versions = list(versions_of(store, url))
        if not versions:
            raise NotFoundError(f"'{arguments.name}' has not stored {url}")
        if arguments.original is None:
            print_records(versions, arguments.format, _COLUMNS)
        elif original := original_of(store, url, arguments.original):
            sys.stdout.buffer.write(original.body)
        else:
            raise NotFoundError(f"the bytes of version {arguments.original} of {url} are not stored")
    return 0
