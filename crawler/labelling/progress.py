"""Progress on standard error: a bar on a terminal, a line for each quarter elsewhere."""

import logging
import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

logger = logging.getLogger(__name__)

Step = TypeVar("Step")


def with_progress(steps: Sequence[Step], doing: str) -> Iterator[Step]:
    if sys.stderr.isatty() and logger.isEnabledFor(logging.INFO):
        from rich.console import Console
        from rich.progress import track

        yield from track(steps, doing, console=Console(stderr=True), transient=True)
        return
    for done, step in enumerate(steps, 1):
        yield step
        if 4 * done // len(steps) > 4 * (done - 1) // len(steps):
            logger.info("%s: %d of %d", doing, done, len(steps))
