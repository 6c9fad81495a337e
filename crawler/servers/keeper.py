"""A small detached process that restarts a local server that died, and stops both when they are long idle."""

import contextlib
import os
import sys
import time
from pathlib import Path

import psutil

from crawler.errors import TopichoundError
from crawler.servers.local import LocalServers
from crawler.servers.programs import program_folder

IDLE_SECONDS = 30 * 60


def keep(servers: LocalServers, idle_seconds: float) -> None:
    programs = program_folder()
    running: list[psutil.Process] = []
    while servers.folder.exists():
        with contextlib.suppress(TopichoundError, OSError, psutil.Error), servers.lock:
            servers.revive(programs)
            running = [process for daemon in (servers.redis, servers.mongo) if (process := daemon.process())]
            if any(len(process.net_connections("unix")) > 1 for process in running):  # one is the listening socket
                servers.last_used.touch()
            elif time.time() - servers.last_used.stat().st_mtime > idle_seconds:
                servers.stop()
                return
        time.sleep(2)
    for process in running:  # their data has been deleted
        with contextlib.suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    keep(LocalServers(Path(sys.argv[1])), float(os.environ.get("TOPICHOUND_IDLE_SECONDS") or IDLE_SECONDS))
