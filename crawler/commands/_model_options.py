"""The options that `train` and `evaluate` share."""

import argparse
from typing import Any


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="has a subfolder of HTML, PDF or text files for each label")
    parser.add_argument(
        "--views",
        type=lambda names: [name.strip().lower() for name in names.split(",") if name.strip()],
        help="some of text, key-tags, structure, url and flow, with commas (default: all)",
    )
    parser.add_argument("--weighting", choices=["tfidf", "tf", "binary"], help="default: tfidf")
    parser.add_argument("--combination", choices=["stacking", "vote", "confidence"], help="default: stacking")
    parser.add_argument(
        "--vectors",
        metavar="train|FILE",
        help="add the key tags as word2vec vectors, trained on the pages or read from a word2vec or GloVe file",
    )


def model_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("views", "weighting", "combination", "vectors")
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name)}
