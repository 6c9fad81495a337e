"""Label files, folders and URLs with a trained model."""

import argparse
import logging
import os.path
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
    skipped: list[str] = []
    labelled = 0

    def reported() -> Iterator[Record]:
        nonlocal labelled
        for record in classify_sources(model, arguments.sources):
            if record["error"]:
                logger.warning("skipped %s: %s", record["source"], record["error"])
                skipped.append(record["source"])
            else:
                labelled += 1
            yield record

    print_records(reported(), arguments.format, columns=["source", "label", "confidence"])
    if not labelled:
        raise TopichoundError("there was no page to label")
    # A stray file among pages is no failure. A file that is missing, or a URL that did not answer, is.
    return int(not all(map(os.path.exists, set(skipped).intersection(arguments.sources))))
