"""Show how one crawl stands, or list them all."""

import argparse

from crawler.output import add_format_option, print_record, print_records

_COLUMNS = ["name", "status", "fetched", "kept", "duplicates", "harvest_rate", "queued", "workers"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.crawl import Crawl
    from crawler.operations.status import details, overview
    from crawler.servers.connections import connected
    from crawler.store.crawls import crawl_names

    with connected() as servers:
        if arguments.name:
            print_record(details(Crawl.load(servers, arguments.name)), arguments.format)
        else:
            crawls = (Crawl.load(servers, name) for name in crawl_names(servers.database))
            print_records(map(overview, crawls), arguments.format, _COLUMNS)
    return 0
