"""Label files, folders and URLs with a trained model."""

import argparse
import logging
from collections.abc import Iterator

from crawler.errors import TopichoundError
from crawler.output import Record, add_format_option, print_records

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file that 'train' wrote, or page-type for the built-in model")
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="an HTML, PDF or text file, a folder, or a URL")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.labelling.classifying import classify_sources, load_model

    model = load_model(arguments.model)
    failed: list[bool] = []

    def reported() -> Iterator[Record]:
        for record in classify_sources(model, arguments.sources):
            if record["error"]:
                logger.warning("skipped %s: %s", record["source"], record["error"])
            # A stray file in a folder is no failure; a source named on the command line is.
            failed.append(bool(record["error"]) and record["source"] in named)
            yield record

    named = set(arguments.sources)
    print_records(reported(), arguments.format, columns=["source", "label", "confidence"])
    if not failed:
        raise TopichoundError(f"no files in {', '.join(arguments.sources)}")
    return int(any(failed))
