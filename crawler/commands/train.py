"""Train a page model from one folder of examples per label."""

import argparse

from crawler.commands._model_options import add_model_options, model_settings
from crawler.output import add_format_option, print_record


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="the file to write")
    add_model_options(parser)
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.labelling.training import train_model

    summary = train_model(arguments.model, arguments.folder, **model_settings(arguments))
    if arguments.format == "table":  # each has been named on standard error
        summary["skipped"] = len(summary["skipped"])
    print_record(summary, arguments.format)
    return 0
