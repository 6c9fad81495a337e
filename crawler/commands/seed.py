"""Register or change a crawl and add entry points, without fetching anything."""

import argparse
import logging

from crawler.commands._crawl_options import add_crawl_options, read_crawl_options

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_crawl_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.register import register
    from crawler.servers.connections import connected

    changes, seeds = read_crawl_options(arguments)
    with connected() as servers:
        crawl = register(servers, arguments.name, changes, seeds, refresh=arguments.refresh)
        queued = crawl.frontier.state().queued + crawl.store.spilled.count()
    logger.info("'%s' has %d links queued. To fetch them: topichound worker %s", crawl.name, queued, crawl.name)
    return 0
