"""Worker processes on this machine, and their supervision."""

import contextlib
import logging
import select
import socket
import time
from collections.abc import Sequence
from typing import Self

from crawler.errors import TopichoundError
from crawler.frontier.frontier import Frontier
from crawler.operations.launching import Process, launch
from crawler.servers.connections import Servers, outlasting
from crawler.store.crawls import crawl_names

logger = logging.getLogger(__name__)

_MOST_QUICK_DEATHS = 30
_SETTLED_SECONDS = 60


class Workers:
    """Starts workers, replaces any that is killed, and stops them cleanly on leaving the `with` block."""

    def __init__(
        self,
        servers: Servers,
        names: Sequence[str],
        count: int,
        *,
        wait: bool = False,
        ready: list[Process] | None = None,
    ) -> None:
        self._servers, self._names, self._count, self._wait, self._ready = servers, names, count, wait, ready
        self._processes: list[Process] = []
        self._quick_deaths, self._last_death = 0, 0.0

    def __enter__(self) -> Self:
        self._processes = [self._start() for _ in range(self._count)]
        return self

    def __exit__(self, *_: object) -> None:
        try:
            for process in self._processes:
                assert process.stdin
                process.stdin.close()
            for process in self._processes:
                process.wait()
        finally:  # a second Ctrl-C
            for process in self._processes:
                process.kill()

    def wait(self, seconds: float) -> bool:
        """Wait up to `seconds`. True once every worker has finished; raises TopichoundError if one failed."""
        exits = {process.stdout: process for process in self._processes if process.stdout}
        for closed in select.select(list(exits), [], [], seconds)[0]:  # a worker's pipe closes when it exits
            if closed.read(4096):
                continue
            process = exits[closed]
            self._processes.remove(process)
            process.communicate()
            if process.returncode > 0:
                raise TopichoundError("a worker failed; nothing is lost, and the same command resumes")
            if process.returncode < 0:
                self._replace(process)
        return not self._processes

    def _start(self) -> Process:
        process = self._ready.pop() if self._ready else launch(self._names, wait=self._wait)
        assert process.stdin
        with contextlib.suppress(BrokenPipeError):  # it has died already, which `wait` will see
            process.stdin.write(b"\n")
        return process

    def _replace(self, process: Process) -> None:
        self._quick_deaths = self._quick_deaths + 1 if time.monotonic() - self._last_death < _SETTLED_SECONDS else 1
        self._last_death = time.monotonic()
        if self._quick_deaths > _MOST_QUICK_DEATHS * self._count:
            raise TopichoundError(f"workers keep dying (signal {-process.returncode}); is the machine out of memory?")
        logger.warning("A worker died (signal %d). Starting another.", -process.returncode)
        outlasting(self._free_leases, process.pid)
        self._processes.append(self._start())

    def _free_leases(self, pid: int) -> None:
        for name in self._names or crawl_names(self._servers.database):
            frontier = Frontier(self._servers.redis, name)
            for worker, description in frontier.workers().items():
                if (description["machine"], description["pid"]) == (socket.gethostname(), pid):
                    frontier.declare_dead(worker)
