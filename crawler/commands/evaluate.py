"""Cross-validate on one folder of examples per label, and compare views and methods."""

import argparse
from typing import Any

from crawler.commands._model_options import add_model_options, model_settings
from crawler.output import add_format_option, print_record, print_records


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--folds", type=int, default=5, metavar="N", help="default: 5")
    parser.add_argument("--picture", metavar="FILE.svg", help="also draw the confusion matrix")
    add_format_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from crawler.labelling.training import evaluate_folder

    report = evaluate_folder(arguments.folder, arguments.folds, arguments.picture, **model_settings(arguments))
    if arguments.format == "table":
        _print_tables(report)
    elif arguments.format == "csv":
        print_records(report["methods"], "csv")
    else:
        print_record(report, arguments.format)
    return 0


def _print_tables(report: dict[str, Any]) -> None:
    print(f"Accuracy {report['accuracy']:.3f} on {report['pages']} pages, of which {report['duplicates']} duplicates")
    confusion = [
        {"true label": f"{number} {row['label']}"} | {str(given): count for given, count in enumerate(counts, 1)}
        for number, (row, counts) in enumerate(zip(report["labels"], report["confusion"], strict=True), 1)
    ]
    tables = {
        "Labels": report["labels"],
        "Confusion (columns are the labels given)": confusion,
        "Calibration": report["calibration"],
        "Methods": report["methods"],
    }
    for title, rows in tables.items():
        print(f"\n{title}")
        print_records(rows, "table")
