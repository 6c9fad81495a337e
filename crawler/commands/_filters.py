"""The filters that `query` and `export` share, and the progress of indexing."""

import argparse
import logging
import sys
import time

from crawler.search.filters import TYPES, Filters

logger = logging.getLogger(__name__)


def add_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", help="one crawl, or several with commas")
    text = parser.add_argument("words", nargs="+", default=[], metavar="TEXT", help='words, "phrases", OR, -excluded')
    text.required = False  # unlike nargs="*", this lets TEXT follow an option
    option = parser.add_argument_group("filters").add_argument
    option("--topic", help="one of the crawl's named topics")
    option("--label", help="a label of the crawl's --model")
    option("--page-type", help="a label of the built-in model, such as article or forum")
    option("--type", metavar="|".join(TYPES))
    option("--site", metavar="HOST", help="a host with its subdomains, or any URL on it")
    option("--lang", metavar="CODE", help="such as en or zh")
    option("--fetched-since", metavar="DATE", help="such as 2024-03-31, '31 March 2024', yesterday or 7d")
    option("--published-since", metavar="DATE")
    option("--min-score", type=float, metavar="X", help="from 0 to 1; may reach below the crawl's own")
    option("--duplicates", action="store_true", help="include them")


def read_filters(arguments: argparse.Namespace) -> Filters:
    given = {name: getattr(arguments, name) for name in Filters.__dataclass_fields__ if name != "text"}
    return Filters.read(" ".join(arguments.words), **given)


class IndexingProgress:
    """Says how indexing goes, once it has taken long enough for the user to wonder."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, crawl: str, done: int, total: int) -> None:
        if time.monotonic() - self._last > (2 if sys.stderr.isatty() else 10):
            self._last = time.monotonic()
            logger.info("Indexing '%s' for search, once only: %s of %s pages", crawl, f"{done:,}", f"{total:,}")
