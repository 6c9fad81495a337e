"""Find the copies, reprints and excerpts among files, folders and URLs."""

import argparse
import logging

from crawler.output import add_format_option, print_records

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="an HTML, PDF or text file, a folder, or a URL")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.dedup import dedup

    records = dedup(arguments.sources)
    print_records(records, arguments.format, columns=["source", "duplicate_of", "kind", "of_shorter", "of_longer"])
    failures = [record for record in records if record["error"]]
    for record in failures:
        logger.error("%s: %s", record["source"], record["error"])
    return 1 if failures else 0
