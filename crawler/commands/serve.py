"""Offer the web interface and the REST API."""

import argparse
import os
from pathlib import Path

from crawler.errors import UsageError
from crawler.limits import MOST_WORKERS


def configure(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("--port", type=int, default=8000, help="0: any free one (default: 8000)")
    option("--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs $TOPICHOUND_TOKEN")
    option("--workers", type=int, default=1, metavar="N", help="for each crawl started here; 0: none (default: 1)")
    option("--allow-private", action="store_true", help="let callers crawl private and loopback addresses")
    option("--allow-files", type=Path, metavar="FOLDER", help="let callers name examples and models in this folder")


def run(arguments: argparse.Namespace) -> int:
    from crawler.web.orders import Permissions
    from crawler.web.server import serve

    if not 0 <= arguments.workers <= MOST_WORKERS:
        raise UsageError(f"--workers: expected a whole number from 0 to {MOST_WORKERS}")
    token = os.environ.get("TOPICHOUND_TOKEN", "").strip() or None
    permissions = Permissions(arguments.allow_private, arguments.allow_files)
    serve(arguments.host, arguments.port, token, permissions, arguments.workers)
    return 0
