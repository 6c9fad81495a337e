"""What finding duplicates costs a crawl: CPU for real pages, and the index's time and memory as it grows.

    uv run python benchmarks/duplicates_cost.py pages FOLDER_OF_HTML
    uv run python benchmarks/duplicates_cost.py growth --pages 1000000

Both start a Redis and a MongoDB of their own. Times are CPU times.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from pymongo import MongoClient
from redis import Redis

from crawler.duplicates import CrawlDuplicates, settle_groups
from crawler.servers.local import LocalServers
from crawler.sources import read_pages
from crawler.steps import steps
from dedup.fingerprint import KEY_BYTES, Fingerprint
from dedup.redis_index import RedisIndex

BATCH = 64
KEYS, SKETCH_BYTES = 23, 192  # the most that a page has
SAMPLE = 5000


@contextmanager
def fresh_servers():
    with tempfile.TemporaryDirectory() as home:
        servers = LocalServers(Path(home))
        servers.start()
        try:
            with Redis.from_url(servers.redis_url) as redis, MongoClient(servers.mongo_url) as mongo:
                yield redis, mongo.benchmark.pages
        finally:
            servers.stop()


@contextmanager
def counted(seconds, redis):
    def clocks():
        cpu = redis.info("cpu")
        return cpu["used_cpu_user"] + cpu["used_cpu_sys"]

    server, client = clocks(), time.process_time()
    yield
    seconds["worker"] += time.process_time() - client
    seconds["Redis"] += clocks() - server


def report(label, seconds, timed, redis, indexed):
    memory = sum(redis.memory_usage(key, samples=0) for key in redis.scan_iter("*") if b"batch" not in key)
    times = ", ".join(f"{who} {spent / timed * 1000:.3f} ms" for who, spent in seconds.items())
    print(f"{label}: {times}, {memory / indexed:.0f} bytes of Redis a page", flush=True)


def real_pages(folder, redis, collection):
    duplicates, seconds, found = CrawlDuplicates(redis, "", collection), Counter(), 0
    duplicates.rebuild()
    files = sorted(Path(folder).rglob("*.html"))
    for sources in steps(read_pages(files), BATCH):
        batch = {source.name: source.page for source in sources if source.page}
        for page in batch.values():
            _ = page.terms, page.title, page.canonical  # other stages need these too
        with counted(seconds, redis):
            matches = duplicates.find(list(batch.items()))
        collection.insert_many(
            {"_id": name, "title": page.title, "text": page.text, "length": len(page.text), "kept": True}
            | {"duplicate_of": match and match.original, "hidden": bool(match)}
            for (name, page), match in zip(batch.items(), matches, strict=True)
        )
        with counted(seconds, redis):
            settle_groups(collection, batch)
        found += sum(map(bool, matches))
    size = sum(file.stat().st_size for file in files) / len(files) / 1000
    report(f"{len(files)} pages of {size:.0f} kB, {found} duplicates", seconds, len(files), redis, len(files))


def growth(most, redis):
    """Made-up fingerprints. Every tenth page shares a paragraph, and with it five keys, with all other tenth pages."""
    rng, index = random.Random(0), RedisIndex(redis, "")
    index.mark_complete()
    paragraph = rng.randbytes(5 * KEY_BYTES)

    def page(number):
        shared = b"" if number % 10 else paragraph
        keys = rng.randbytes(KEYS * KEY_BYTES - len(shared)) + shared
        return f"https://www.example.org/archive/2024/articles/{number}.html", Fingerprint(
            keys, rng.randbytes(SKETCH_BYTES)
        )

    done, size = 0, 10_000
    while size <= most:
        for batch in steps(map(page, range(done, size - SAMPLE)), BATCH):
            index.add(batch)
        sample, seconds = list(map(page, range(size - SAMPLE, size))), Counter()
        with counted(seconds, redis):
            index.add(sample)
        report(f"{size:>9,} pages", seconds, SAMPLE, redis, size)
        done, size = size, size * 10


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("pages").add_argument("folder")
    commands.add_parser("growth").add_argument("--pages", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with fresh_servers() as (redis, collection):
        if arguments.command == "pages":
            real_pages(arguments.folder, redis, collection)
        else:
            growth(arguments.pages, redis)


if __name__ == "__main__":
    main()
