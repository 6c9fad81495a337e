"""Free the text and the originals of the pages that were not kept."""

import argparse
import logging

from crawler.commands._one_crawl import add_name, named_crawl

logger = logging.getLogger(__name__)

configure = add_name


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.steer import prune

    with named_crawl(arguments) as crawl:
        logger.info("Freed the content of %d pages that were not kept.", prune(crawl))
    return 0
