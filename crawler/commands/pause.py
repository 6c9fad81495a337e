"""Pause a crawl on all its workers."""

import argparse
import logging

from crawler.commands._one_crawl import add_name, named_crawl

logger = logging.getLogger(__name__)

configure = add_name


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.steer import pause

    with named_crawl(arguments) as crawl:
        pause(crawl)
    logger.info("Paused. To go on: topichound resume %s", crawl.name)
    return 0
