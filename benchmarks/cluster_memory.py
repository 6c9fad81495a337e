"""A worker's memory over a long crawl, the bytes per page, seen URL and queued link, and `status` at that size."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from cluster_servers import Rig, Server, command, environment
from cluster_web import WORDS, Web

from crawler.crawl import Crawl
from crawler.frontier.links import Entry, Link
from crawler.frontier.stewardship import Done, Stewardship
from crawler.operations import status
from crawler.operations.register import register
from crawler.servers.connections import Servers
from crawler.steps import steps


def report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def cpu_seconds(pid: int) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2])


def crawl_at_length(web: Web, seeds: Path, pages: int, servers: dict[str, Server]) -> None:
    crawling = subprocess.Popen(command("crawl", "large", "--seeds", seeds, "--max-pages", 0, "--delay", 0))
    megabytes: dict[int, int] = {}  # the most seen in each tenth of the crawl
    cpu = {}
    while crawling.poll() is None:
        for worker in psutil.Process(crawling.pid).children():
            tenth = min(10 * len(web.served) // pages, 9)
            if tenth < 9 or len(web.served) < pages:  # not while it exits
                megabytes[tenth] = max(megabytes.get(tenth, 0), worker.memory_info().rss >> 20)
                cpu["worker"] = cpu_seconds(worker.pid)
        time.sleep(0.5)
    cpu |= {name: cpu_seconds(server.process.pid) for name, server in servers.items()}
    per_page = {name: round(1000 * seconds / len(web.served), 2) for name, seconds in cpu.items()}
    report(pages=len(web.served), worker_megabytes=list(megabytes.values()), cpu_ms_per_page=per_page)


def urls(count: int, hosts: int) -> Iterator[str]:
    """About 75 characters long, as on the open web."""
    rng = random.Random(hosts)
    for number in range(count):
        slug = "-".join(rng.choices(WORDS, k=rng.randint(1, 7)))
        yield f"https://www.site-{number % hosts}-of-{hosts}.test/news/{number}/{slug}"


def fill(crawl: Crawl, seen: int, queued: int) -> None:
    """Nothing here is fetched."""
    frontier = crawl.frontier
    before = frontier.memory().used
    with Stewardship(frontier) as lock:
        for numbers in steps(range(seen), 5000):
            lock.mark_done(Done(f"https://seen.test/{number}", "", 0) for number in numbers)
    if seen:
        report(seen=seen, bytes_per_seen_url=round((frontier.memory().used - before) / seen, 1))
    # Each shape gets a crawl of its own, so it bears all of the fixed cost. Its entries in the seen set count too.
    for hosts in (10, 10_000) if queued else ():
        other = register(Servers.connect(), f"queue{hosts}", {}).frontier
        before = frontier.memory().used
        for some in steps(urls(queued, hosts), 5000):
            other.offer([Link(url, random.random(), Entry(depth=3, parent=1, note=bytes(8))) for url in some])
        report(queued=queued, hosts=hosts, bytes_per_queued_link=round((frontier.memory().used - before) / queued, 1))


def time_status(crawl: Crawl) -> None:
    started = time.monotonic()
    status.details(crawl)
    answered = time.monotonic()
    subprocess.run(command("status", crawl.name), check=True, capture_output=True)
    report(status_seconds=round(answered - started, 2), with_start_up=round(time.monotonic() - answered, 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = {"pages": 200_000, "hosts": 10_000, "paragraphs": 1, "seen": 10_000_000, "queued": 1_000_000}
    for option, default in defaults.items():
        parser.add_argument(f"--{option}", type=int, default=default, help=f"default: {default}")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        redis, mongo = rig.redis(), rig.mongo().wait()
        os.environ |= environment(f"redis://127.0.0.1:{redis.port}", f"mongodb://127.0.0.1:{mongo.port}")
        servers = Servers.connect()
        crawl = register(servers, "large", {})
        if arguments.pages:
            empty = crawl.frontier.memory().used
            with Web(arguments.pages, arguments.hosts, arguments.paragraphs) as web:
                crawl_at_length(web, web.seed_file(rig.folder), arguments.pages, {"redis": redis, "mongo": mongo})
            servers.database.client.admin.command("fsync")
            stored = servers.database.command("dbStats")
            sizes = {"redis": crawl.frontier.memory().used - empty, "mongo_indexes": stored["indexSize"]}
            sizes["mongo_data"] = stored["storageSize"]
            report(bytes_per_page={name: round(size / arguments.pages) for name, size in sizes.items()})
        fill(crawl, arguments.seen, arguments.queued)
        time_status(crawl)


if __name__ == "__main__":
    main()
