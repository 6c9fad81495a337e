"""For the commands that act on one existing crawl."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crawler.crawl import Crawl


def add_name(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")


@contextmanager
def named_crawl(arguments: argparse.Namespace) -> Iterator["Crawl"]:
    from crawler.crawl import Crawl
    from crawler.servers.connections import connected

    with connected() as servers:
        yield Crawl.load(servers, arguments.name)
