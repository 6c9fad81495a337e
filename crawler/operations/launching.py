"""Starting worker processes. It imports nothing heavy, so that they can load theirs while a command loads its own."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

Process = subprocess.Popen[bytes]


def launch(names: Sequence[str], *, wait: bool = False) -> Process:
    """A worker that begins when a byte comes on its standard input, and stops when that is closed."""
    command = [sys.executable, "-P", "-m", "crawler.worker", *names, *(["--wait"] if wait else [])]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


@contextmanager
def launched(names: Sequence[str], count: int) -> Iterator[list[Process]]:
    """Workers for `Workers` to take from the list. Those that it does not take are ended."""
    waiting = [launch(names) for _ in range(count)]
    try:
        yield waiting
    finally:
        for process in waiting:
            process.kill()
            process.communicate()
