"""A crawl during which workers, Redis and MongoDB are killed and paused at random, against an undisturbed one.

Exits 1 unless both store the same pages and no host's delay was breached.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
import pymongo
import redis
from cluster_servers import Rig, command, environment, until
from cluster_web import Web

from crawler.frontier.frontier import Frontier

_STALL_SECONDS = 180


class Cluster:
    """Two servers and the workers of one crawl. Each fault returns what undoes it."""

    def __init__(self, rig: Rig, rng: random.Random, workers: int) -> None:
        self._rng, self._count = rng, workers
        self.redis, self.mongo = rig.redis("--appendonly", "yes"), rig.mongo().wait()
        self.mongo_url = f"mongodb://127.0.0.1:{self.mongo.port}"
        self.env = environment(f"redis://127.0.0.1:{self.redis.port}", self.mongo_url)
        self.workers: list[subprocess.Popen[bytes]] = []
        rig.callback(lambda: [self._signal(worker, signal.SIGKILL) for worker in self.workers])

    def start_workers(self, name: str) -> None:
        self._name = name
        self.workers = [self._worker() for _ in range(self._count)]

    def kill_worker(self, slot: int) -> Callable[[], None]:
        self._signal(self.workers[slot], signal.SIGKILL)
        self.workers[slot].wait()
        return lambda: self.workers.__setitem__(slot, self._worker())

    def kill_worker_process(self, slot: int) -> Callable[[], None]:
        """Only the process that crawls, which its own command replaces."""
        for child in psutil.Process(self.workers[slot].pid).children():
            child.kill()
        return lambda: None

    def pause_worker(self, slot: int) -> Callable[[], None]:
        self._signal(self.workers[slot], signal.SIGSTOP)
        return lambda: self._signal(self.workers[slot], signal.SIGCONT)

    def kill_redis(self) -> Callable[[], None]:
        self.redis.kill()
        return self.redis.start

    def wipe_redis(self) -> Callable[[], None]:
        self.redis.wipe()
        return self.redis.start

    def roll_back_redis(self) -> Callable[[], None]:
        """It comes back without its last writes, as a replica that lagged would."""
        self.redis.kill()
        for log in self.redis.folder.glob("appendonlydir/*.incr.aof"):
            cut = max(log.stat().st_size - self._rng.randrange(10_000, 1_000_000), 0)
            os.truncate(log, max(log.read_bytes().rfind(b"*1\r\n$5\r\nMULTI\r\n", 0, cut), 0))  # between two scripts
        return self.redis.start

    def pause_redis(self) -> Callable[[], None]:
        self.redis.pause()
        return self.redis.resume

    def kill_mongo(self) -> Callable[[], None]:
        self.mongo.kill()
        return self.mongo.start

    def pause_mongo(self) -> Callable[[], None]:
        self.mongo.pause()
        return self.mongo.resume

    def _worker(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command("worker", self._name, "--wait"), env=self.env, start_new_session=True)

    def _signal(self, worker: subprocess.Popen[bytes], number: int) -> None:
        if worker.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(worker.pid, number)

    def stop_workers(self) -> None:
        if gave_up := [worker.returncode for worker in self.workers if worker.poll() is not None]:
            raise RuntimeError(f"workers exited with {gave_up}")
        for worker in self.workers:
            worker.terminate()
        for worker in self.workers:
            worker.wait()


WORKER_FAULTS = ["kill_worker", "kill_worker_process", "pause_worker"]
FAULTS = [*WORKER_FAULTS, "kill_redis", "wipe_redis", "roll_back_redis", "pause_redis", "kill_mongo", "pause_mongo"]


def disturb(cluster: Cluster, web: Web, arguments: argparse.Namespace, rng: random.Random) -> Counter[str]:
    """Spread the faults evenly over the crawl's pages. Faults of different processes overlap."""
    plan = [FAULTS[number % len(FAULTS)] for number in range(arguments.faults)]
    rng.shuffle(plan)
    undoings: dict[str, tuple[float, Callable[[], None]]] = {}  # by victim

    def mend_until(condition: Callable[[], bool]) -> None:
        def step() -> bool:
            for victim, (due, undo) in list(undoings.items()):
                if time.monotonic() >= due:
                    undo()
                    del undoings[victim]
            return condition()

        until(step, _STALL_SECONDS)

    for number, fault in enumerate(plan, 1):
        slot = [rng.randrange(arguments.workers)] if fault in WORKER_FAULTS else []
        victim = f"worker {slot[0]}" if slot else fault.rpartition("_")[2]
        mark = 0.9 * arguments.pages * number / len(plan)
        mend_until(lambda: len(web.served) >= mark and victim not in undoings)  # noqa: B023
        # Some pauses outlast a lease, and a socket's patience.
        is_long = fault.startswith("pause") and rng.random() < 0.4
        seconds = arguments.longest_pause if is_long else rng.uniform(0.2, 2)
        print(f"fault {number} at page {len(web.served)}: {fault} {slot} for {seconds:.1f} s", file=sys.stderr)
        undoings[victim] = (time.monotonic() + seconds, getattr(cluster, fault)(*slot))
    mend_until(lambda: not undoings)
    return Counter(plan)


def stored(cluster: Cluster, name: str) -> set[tuple[object, ...]]:
    with pymongo.MongoClient[Any](cluster.mongo_url) as client:
        database = client["topichound"]
        originals = {original["_id"] for original in database[f"crawl.{name}.originals"].find({}, {"_id": 1})}
        fields = ["_id", "status", "depth", "title", "text", "kept", "duplicate_of"]
        pages = database[f"crawl.{name}.pages"].find({}, fields)
        return {(*map(page.get, fields), page["_id"] in originals) for page in pages}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = {"pages": 20_000, "hosts": 200, "workers": 4, "faults": 54, "seed": 1, "delay": 0.3}
    for option, default in (defaults | {"longest-pause": 20.0}).items():
        parser.add_argument(f"--{option}", type=type(default), default=default, help=f"default: {default}")
    arguments = parser.parse_args()
    rng, started = random.Random(arguments.seed), time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        Rig(Path(folder)) as rig,
        Web(arguments.pages, arguments.hosts) as web,
    ):
        cluster = Cluster(rig, rng, arguments.workers)
        options = ["--seeds", web.seed_file(rig.folder), "--max-pages", 0]
        subprocess.run(command("crawl", "calm", *options, "--delay", 0), env=cluster.env, check=True)
        web.forget()
        subprocess.run(command("seed", "rough", *options, "--delay", arguments.delay), env=cluster.env, check=True)
        cluster.start_workers("rough")
        faults = disturb(cluster, web, arguments, rng)
        until(lambda: has_ended(cluster), _STALL_SECONDS)
        cluster.stop_workers()
        calm, rough = stored(cluster, "calm"), stored(cluster, "rough")
    for row in list(calm ^ rough)[:10]:
        print("only", "undisturbed:" if row in calm else "disturbed:", row, file=sys.stderr)
    figures = {
        "faults": faults,
        "pages": sum(row[1] == "fetched" for row in rough),
        "differences": len(calm ^ rough),
        "pages_fetched_again": len(web.page_times) - len(web.served),
        "delay": arguments.delay,
        "least_gap": round(web.least_gap(), 4),
        "seconds": round(time.monotonic() - started),
    }
    print(json.dumps(figures, indent=1))
    return int(calm != rough or web.least_gap() < arguments.delay)


def has_ended(cluster: Cluster) -> bool:
    with redis.Redis("127.0.0.1", cluster.redis.port) as client:
        return Frontier(client, "rough").state().status == "ended"


if __name__ == "__main__":
    sys.exit(main())
