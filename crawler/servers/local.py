"""The local Redis and MongoDB: detached processes that listen on sockets in a private folder."""

import contextlib
import hashlib
import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import psutil
from filelock import FileLock
from platformdirs import user_data_path

from crawler.errors import TopichoundError, UsageError
from crawler.servers.programs import MONGO_SERIES, USE_YOUR_OWN, mongo_version, program_folder

_LONGEST_SOCKET_PATH = 100  # macOS allows 104 bytes and Linux 108
_START_SECONDS = 300  # recovering a large store takes a while
_STOP_SECONDS = 60


@dataclass(frozen=True)
class Daemon:
    """A detached process, known by its pid file and by `mark`, a word of its command line."""

    name: str
    home: Path
    mark: str

    @property
    def log(self) -> Path:
        return self.home / f"{self.name}.log"

    def process(self) -> psutil.Process | None:
        try:
            process = psutil.Process(int((self.home / f"{self.name}.pid").read_text()))
            return process if self.mark in process.cmdline() else None  # a pid may have been reused
        except (OSError, ValueError, psutil.Error):
            return None

    def start(self, command: Sequence[str | Path]) -> None:
        with self.log.open("wb") as log:
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.home, start_new_session=True
            )
        (self.home / f"{self.name}.pid").write_text(str(child.pid))
        while not self.process() and child.poll() is None:  # the command line appears a moment after the process
            time.sleep(0.002)

    def stop(self) -> None:
        process = self.process()
        if process is None or process.pid == os.getpid():
            return
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
            deadline = time.monotonic() + _STOP_SECONDS
            while self.process():
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.02)


class LocalServers:
    """The pair of servers whose data is in `home`. Any number of commands may use it at once."""

    def __init__(self, home: Path | None = None) -> None:
        chosen = home or os.environ.get("TOPICHOUND_HOME") or user_data_path("topichound")
        self.folder = Path(chosen).expanduser().resolve() / "servers"
        self._sockets = self.folder
        if len(os.fsencode(self.folder / "mongo.sock")) > _LONGEST_SOCKET_PATH:
            self._sockets = Path("/tmp") / f"topichound-{hashlib.sha256(bytes(self.folder)).hexdigest()[:16]}"
        self.redis = Daemon("redis", self.folder, str(self._sockets / "redis.sock"))
        self.mongo = Daemon("mongo", self.folder, str(self._sockets / "mongo.sock"))
        self.keeper = Daemon("keeper", self.folder, str(self.folder.parent))
        self.last_used = self.folder / "last-used"
        self.lock = FileLock(self.folder / "lock")

    @property
    def redis_url(self) -> str:
        return f"unix://{quote(self.redis.mark)}"

    @property
    def mongo_url(self) -> str:
        return f"mongodb://{quote(self.mongo.mark, safe='')}"

    def status(self) -> dict[str, object]:
        redis, mongo = self.redis.process(), self.mongo.process()
        return {
            "running": bool(redis and mongo),
            "redis_url": self.redis_url,
            "mongo_url": self.mongo_url,
            "redis_pid": redis and redis.pid,
            "mongo_pid": mongo and mongo.pid,
            "data": str(self.folder),
        }

    def start(self, *, wait: bool = True) -> None:
        """Start whatever is not running. With `wait`, return only once both servers accept connections."""
        programs = program_folder()
        for folder in {self.folder, self._sockets}:
            _make_private(folder)
        with self.lock:
            self.last_used.touch()
            self.revive(programs, wait=wait)
            if not self.keeper.process():
                self.keeper.start([sys.executable, "-P", "-m", "crawler.servers.keeper", self.keeper.mark])

    def revive(self, programs: Path, *, wait: bool = True) -> None:
        """Start the servers that are down. The caller holds the lock."""
        commands = {self.redis: self._redis_command, self.mongo: self._mongo_command}
        for daemon, command in commands.items():
            if not daemon.process():
                daemon.start(command(programs))
        for daemon, command in commands.items():
            if wait and not _wait_for_socket(daemon):
                time.sleep(1)  # a killed server holds its files for a moment longer
                daemon.start(command(programs))
                if not _wait_for_socket(daemon):
                    raise TopichoundError(f"the local {daemon.name} did not start; see {daemon.log}. {USE_YOUR_OWN}")

    def stop(self) -> None:
        if not self.folder.exists():
            return
        with self.lock:
            for daemon in (self.keeper, self.redis, self.mongo):
                daemon.stop()
            if self._sockets != self.folder:
                with contextlib.suppress(OSError):
                    self._sockets.rmdir()

    def _redis_command(self, programs: Path) -> list[str | Path]:
        data = self.folder / "redis"
        data.mkdir(exist_ok=True)
        listen = ["--port", "0", "--unixsocket", self.redis.mark, "--unixsocketperm", "600"]
        persist = ["--dir", str(data), "--appendonly", "yes", "--save", ""]
        compact = ["--set-max-intset-entries", "65536"]  # keeps the seen set small past 30 million URLs
        return [programs / "redis-server", *listen, *persist, *compact, "--set-proc-title", "no"]

    def _mongo_command(self, programs: Path) -> list[str | Path]:
        data = self.folder / "mongo"
        data.mkdir(exist_ok=True)
        record = self.folder / "mongo-version"
        if record.exists() and not (writer := record.read_text().strip() or MONGO_SERIES).startswith(MONGO_SERIES):
            raise TopichoundError(f"MongoDB {writer} wrote {data}; this release runs {MONGO_SERIES}. {USE_YOUR_OWN}")
        record.write_text(mongo_version() + "\n")
        listen = ["--bind_ip", self.mongo.mark, "--nounixsocket", "--filePermissions", "0600"]
        stay_small = ["--wiredTigerCacheSizeGB", "1", "--setParameter", "diagnosticDataCollectionEnabled=false"]
        return [programs / "mongod", "--dbpath", data, *listen, *stay_small, "--quiet", "--slowms", "10000"]


def server_urls(*, wait: bool = True) -> tuple[str, str]:
    """The URLs of Redis and MongoDB, starting the local ones unless the user has named their own."""
    redis_url, mongo_url = os.environ.get("TOPICHOUND_REDIS_URL"), os.environ.get("TOPICHOUND_MONGO_URL")
    if redis_url and mongo_url:
        return redis_url, mongo_url
    if redis_url or mongo_url:
        raise UsageError("set both TOPICHOUND_REDIS_URL and TOPICHOUND_MONGO_URL, or neither to use local servers")
    local = LocalServers()
    local.start(wait=wait)
    return local.redis_url, local.mongo_url


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise TopichoundError(f"{folder} belongs to another user; set TOPICHOUND_HOME to a folder of your own")
    folder.chmod(0o700)


def _wait_for_socket(daemon: Daemon) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while daemon.process():
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(daemon.mark) == 0:
                return True
        if time.monotonic() > deadline:
            raise TopichoundError(f"the local {daemon.name} runs but does not answer; see {daemon.log}")
        time.sleep(0.005)
    return False
