"""Revise the labels of a crawl's stored pages by anchor text and by the labels of linked pages."""

import argparse
import logging

from crawler.commands._one_crawl import add_name, named_crawl
from crawler.output import add_format_option, print_records

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_name(parser)
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.labelling.relabelling import relabel_crawl

    with named_crawl(arguments) as crawl:
        changes = relabel_crawl(crawl)
    print_records(changes, arguments.format)
    logger.info("%d label(s) changed.", len(changes))
    return 0
