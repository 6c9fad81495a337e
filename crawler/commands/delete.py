"""Delete a crawl with all its pages."""

import argparse
import logging
import sys

from crawler.commands._one_crawl import add_name, named_crawl
from crawler.errors import TopichoundError

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_name(parser)
    parser.add_argument("--yes", action="store_true", help="do not ask")


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.status import progress
    from crawler.operations.steer import delete

    with named_crawl(arguments) as crawl:
        if not arguments.yes:
            question = f"Delete '{crawl.name}' and its {progress(crawl).fetched:,} pages for good? [y/N] "
            print(question, end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() not in {"y", "yes"}:
                raise TopichoundError("nothing was deleted; answer y, or give --yes")
        delete(crawl)
    logger.info("Deleted '%s'.", crawl.name)
    return 0
