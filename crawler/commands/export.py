"""Write the matches of a query to a file, or to a folder of Markdown or of the original files."""

import argparse
import logging
import signal
import sys

from crawler.commands._filters import IndexingProgress, add_filters, read_filters

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_filters(parser)
    endings = "ending in .jsonl, .csv, .parquet or .warc.gz; or a folder, or a .zip of one; - is standard output"
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=endings)
    parser.add_argument(
        "--format",
        choices=["jsonl", "csv", "parquet", "warc", "markdown", "originals"],
        help="default: what the ending names, and markdown for a folder",
    )
    parser.add_argument("--limit", type=int, default=0, metavar="N", help="the best N only (default: all)")


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.export import Export
    from crawler.operations.query import load_crawls, why_empty
    from crawler.servers.connections import connected

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished file is removed
    filters = read_filters(arguments)
    with connected() as servers:
        crawls = load_crawls(servers, arguments.names)
        export = Export(crawls, filters, arguments.limit, IndexingProgress())
        if arguments.output == "-":
            export.write(sys.stdout.buffer, arguments.format or "jsonl")
        else:
            export.save(arguments.output, arguments.format)
        place = "standard output" if arguments.output == "-" else arguments.output
        logger.info("Wrote %s page%s to %s.", f"{export.written:,}", "s" * (export.written != 1), place)
        if export.pruned:
            logger.warning("Left out %s pages whose originals were pruned.", f"{export.pruned:,}")
        elif not export.written:
            logger.warning("%s", why_empty(crawls, filters))
        if export.cut:
            logger.warning("Cut %s cells to fit Excel; .jsonl and .parquet hold whole texts.", f"{export.cut:,}")
    return 0
