"""Pages per second of the whole job on one core, from the first request until the command exits. Linux only.

    uv run python benchmarks/speed.py --manual FOLDER [--manual FOLDER ...] [--data FOLDER] [--peers] [--workers N]

A manual is a folder of HTML with an index.html. With --data, the WCXB pages are crawled as well.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from corpora import read
from loopback import Web, host, linked_to_one_another, manual

from crawler.servers.local import LocalServers

EVERY_PAGE_SCORED = ["--keywords", "database, server, network, security", "--min-score", "0", "--stay-on-site"]


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def measure(title, command, pages, servers, cores):
    environment = os.environ | {"TOPICHOUND_REDIS_URL": servers.redis_url, "TOPICHOUND_MONGO_URL": servers.mongo_url}
    daemons = [servers.redis.process(), servers.mongo.process()]
    before, memory = list(map(cpu_seconds, daemons)), 0
    pinned = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores])), *command]
    with Web(pages) as web:
        process = psutil.Popen(pinned, env=environment | {"no_proxy": "*"}, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                memory = max(memory, *(each.memory_info().rss for each in [process, *process.children()]))
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        seconds = time.monotonic() - web.hits[0][0]
    count = len(set(web.requested) & pages.keys())
    redis, mongo = (1000 * (cpu_seconds(daemon) - start) / count for daemon, start in zip(daemons, before, strict=True))
    print(
        f"{title:22} {count:6} pages {count / seconds:6.0f}/s {memory >> 20:5} MB"
        f"   ms a page in Redis {redis:.2f}, in MongoDB {mongo:.2f}",
        flush=True,
    )


def webs(options):
    if options.manual:
        sites = [manual(folder, host(number)) for number, folder in enumerate(options.manual, 1)]
        pages = {url: markup for site, _ in sites for url, markup in site.items()}
        yield "manuals", pages, [urls["index.html"] for _, urls in sites]
    if options.data:
        yield "modern", *linked_to_one_another(read(options.data, "wcxb"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--manual", action="append", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--workers", type=int, default=1, help="also the number of cores")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        servers = LocalServers(Path(home))
        servers.start()
        try:
            for name, pages, seeds in webs(options):
                crawl = [sys.executable, "-m", "crawler", "crawl", name, *(f"--seed={seed}" for seed in seeds)]
                crawl += [*EVERY_PAGE_SCORED, "--delay", "0", "--workers", str(options.workers)]
                measure(f"{name}: topichound", crawl, pages, servers, options.workers)
                for peer in ["scrapy", "crawlee", "stock"] if options.peers else []:
                    script = ["uv", "run", "--quiet", "--script", Path(__file__).with_name("speed_peers.py")]
                    measure(f"{name}: {peer}", [*script, peer, *seeds], pages, servers, 1)
        finally:
            servers.stop()


if __name__ == "__main__":
    main()
