"""The `topichound` command. It loads only the module of the command that is asked for."""

import argparse
import contextlib
import gc
import importlib
import io
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from crawler import commands
from crawler.errors import TopichoundError, UsageError
from crawler.logs import log_to_stderr

logger = logging.getLogger(__name__)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see '{self.prog} --help')")


def _build_parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="topichound", description="Find the pages of a topic, or the pages like a sample.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__) if not module.name.startswith("_")]
    if words[0] in names:
        names = [words[0]]
    else:
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=f"%(prog)s {version('topichound')}")
    for name in names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(run=module.run)
        module.configure(subparser)
    return parser


def main() -> NoReturn:
    status = _run()
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # an ordinary exit waits half a second for PyMongo's sleeping threads


def _run() -> int:
    # Our matrices are small, and more threads would only fight the workers for cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage. Scanning them would double a short command's time.
    gc.set_threshold(100_000)
    log_to_stderr()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # whatever the locale
    words = sys.argv[1:] or ["--help"]
    try:
        arguments = _build_parser(words).parse_args(words)
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except KeyboardInterrupt:
        return 130
    except (TopichoundError, OSError) as error:
        logger.error("topichound: %s", error)
        return 2 if isinstance(error, UsageError) else 1
    return status
