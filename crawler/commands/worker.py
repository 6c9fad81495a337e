"""Work on the named crawls until they have ended; with no name, on every crawl."""

import argparse

from crawler.commands._crawl_options import add_workers_option


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--wait", action="store_true", help="stay and wait for more, as it does with no name")
    add_workers_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.commands._running import work
    from crawler.crawl import Crawl
    from crawler.servers.connections import connected

    with connected() as servers:
        crawls = [Crawl.load(servers, name) for name in dict.fromkeys(arguments.names)]
        try:
            work(servers, crawls, arguments.workers, wait=arguments.wait)
        except KeyboardInterrupt:
            return 0  # leaving is part of a worker's job
    return 0
