"""Real servers, a runner for the command, and sites on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid

import pymongo
import pytest
import redis
from local_web import Site

from crawler.servers.local import LocalServers


class Command:
    """Runs `topichound` with its own home folder."""

    def __init__(self, home, folder):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TOPICHOUND_")}
        self.env = {**inherited, "TOPICHOUND_HOME": str(home), "no_proxy": "*"}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # compiling on every start would double the suite's time
        self.folder, self.started = folder, []

    def __call__(self, *words, status=0, timeout=150, stdin=""):
        """Run to the end, check the exit status and return the finished process."""
        process = self.start(*words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate(stdin, timeout)
        assert process.returncode == status, errors
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(words, status, output, errors)

    def rows(self, *words):
        return [json.loads(line) for line in self(*words, "--format", "jsonl").stdout.split("\n") if line]

    def start(self, *words, **streams):
        """Run in the background, in a process group of its own."""
        command = [sys.executable, "-m", "crawler", *map(str, words)]
        process = subprocess.Popen(command, env=self.env, cwd=self.folder, text=True, start_new_session=True, **streams)
        self.started.append(process)
        return process

    def close(self):
        for process in self.started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """One Redis and one MongoDB for all tests; use the `name` fixture to keep crawls apart."""
    servers = LocalServers(tmp_path_factory.mktemp("home"))
    servers.start()
    yield servers
    servers.stop()


@pytest.fixture
def redis_client(servers):
    with redis.Redis.from_url(servers.redis_url) as client:
        yield client


@pytest.fixture
def mongo_client(servers):
    with pymongo.MongoClient(servers.mongo_url, tz_aware=True) as client:
        yield client


@pytest.fixture
def name():
    return f"crawl-{uuid.uuid4().hex[:10]}"


@pytest.fixture
def topichound(servers, tmp_path):
    """The command, on the shared servers."""
    command = Command(servers.folder.parent, tmp_path)
    yield command
    command.close()


@pytest.fixture
def isolated(tmp_path):
    """The command with a home of its own, for tests that need no servers or that break them."""
    command = Command(tmp_path / "home", tmp_path)
    yield command
    command.close()
    LocalServers(tmp_path / "home").stop()


@pytest.fixture
def serve():
    """Start a Site. Its routes may be changed while it runs."""
    sites = []

    def start(routes, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def eventually():
    def wait(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.02)
        return result

    return wait
