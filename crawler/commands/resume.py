"""Let the workers of a paused crawl go on."""

import argparse
import logging

from crawler.commands._one_crawl import add_name, named_crawl

logger = logging.getLogger(__name__)

configure = add_name


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.steer import resume

    with named_crawl(arguments) as crawl:
        resume(crawl)
        if not crawl.frontier.workers():
            logger.info("No worker is on it. To start one: topichound crawl %s", crawl.name)
    return 0
