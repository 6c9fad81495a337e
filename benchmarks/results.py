"""Time search and export through the command, REST and Python.

    uv run benchmarks/results.py DATA --pages 1000 100000 [--home FOLDER]

The pages are runs of real paragraphs from DATA's `wikispeedia` (four in five) and `fudan` corpora, written straight
into the store. With --home they are kept there, so that a second run skips the loading and the indexing.
"""

import argparse
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from urllib.parse import urlencode

import psutil
from corpora import read

import topichound
from crawler.operations.export import FILE_FORMATS, FOLDER_FORMATS
from crawler.operations.register import register
from crawler.servers.connections import connected
from crawler.servers.local import LocalServers
from crawler.steps import steps
from crawler.store.blobs import Blob
from crawler.store.journal import Addition
from dedup.urls import url_hash

COMMAND = [sys.executable, "-m", "crawler"]
QUERIES = [
    ("treaty", {}),
    ("government trade", {}),
    ('"united states" OR britain -war', {}),
    ("history", {"site": "site7.org"}),
    ("经济", {}),
    ("市场经济 发展", {"lang": "zh"}),
    ("法", {}),
    ("the", {}),
    ('"of the"', {}),
    ("", {}),
]
EXPORTS = [*FILE_FORMATS, *FOLDER_FORMATS]


def real_texts(folder):
    return {lang: [r["text"] for r in read(folder, name)] for lang, name in (("en", "wikispeedia"), ("zh", "fudan"))}


def made_up_pages(texts, count):
    rng = random.Random(1)
    for number in range(count):
        lang = "zh" if number % 5 == 0 else "en"
        source, length = rng.choice(texts[lang]), int(rng.lognormvariate(8.1 if lang == "en" else 7.1, 0.6))
        start = rng.randrange(max(len(source) - length, 1))
        text, site = source[start : start + length], f"site{int(rng.paretovariate(0.5)) % 5000}.org"
        url, score = f"https://{site}/{number}", rng.random()
        place = {"_id": url, "key": url_hash(url), "site": site, "parent": None, "depth": 0, "status": "fetched"}
        content = {"type": "html", "title": text[:40], "text": text, "length": len(text), "lang": lang}
        judgement = {"score": score, "kept": True, "topics": [], "label": rng.choice("abcd"), "page_type": "article"}
        rest = {"hidden": False, "duplicate_of": None, "links": [f"{url}/{n}" for n in range(40)]}
        yield place | content | judgement | rest | {"fetched_at": datetime.now(UTC)}


def paragraphs(page):
    return "<p>" + escape(page["text"]).replace("\n", "<p>")


def load(folder, name, count):
    with connected() as servers:
        store = register(servers, name, {}).store
        if store.pages.estimated_document_count() == count:
            return
        for some in steps(made_up_pages(real_texts(folder), count), 1000):
            originals = [Blob(page["_id"], paragraphs(page).encode(), [("Content-Type", "text/html")]) for page in some]
            store.write(some, originals, Addition(datetime.now(UTC)))
    time.sleep(11)  # the index checks the last ten seconds of changes again, and these pages came all at once


def seconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def cpu_seconds(times, work, *arguments, **options):
    """The mean CPU time of this process and MongoDB together, which other load disturbs less than wall time."""
    mongo = LocalServers().mongo.process()
    before = time.process_time() + sum(mongo.cpu_times()[:2])
    for _ in range(times):
        work(*arguments, **options)
    return (time.process_time() + sum(mongo.cpu_times()[:2]) - before) / times


def median_ms(times, work, *arguments, **options):
    return f"{1000 * statistics.median(seconds(work, *arguments, **options) for _ in range(times)):.0f}"


def command(*words):
    """Run it, and return the peak memory of its largest process in MB."""
    with psutil.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        peak, workers, looks = 0, [], itertools.count(1)
        while process.poll() is None:
            with suppress(psutil.Error):
                workers = workers if next(looks) % 40 else process.children()  # finding them is slow
                peak = max(peak, *(each.memory_info().rss for each in [process, *workers]))
            time.sleep(0.005)
    assert process.returncode == 0, words
    return peak >> 20


@contextmanager
def rest():
    """Yields a function that sends a request under /api/crawls, and returns the answer's last megabyte."""
    serve = [*COMMAND, "serve", "--port", "0", "--allow-private"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def send(path, method="GET", body=None, **parameters):
            address = f"{url}api/crawls/{path}".removesuffix("/") + "?" + urlencode(parameters)
            content, headers = body and json.dumps(body).encode(), {"Content-Type": "application/json"}
            with opener.open(urllib.request.Request(address, content, headers, method=method)) as response:
                last = b""
                while chunk := response.read(1 << 20):
                    last = chunk
                return last

        try:
            yield send
        finally:
            server.terminate()


def time_search(crawl, get):
    started = time.perf_counter()
    print(f"first search: {cpu_seconds(1, crawl.search, 'first'):.1f} s of CPU, {time.perf_counter() - started:.1f} s")
    print("| Query | Matches | CPU, ms | Python, ms | REST, ms | Command, ms |\n" + "| --- " * 6 + "|")
    for text, filters in QUERIES:
        options = [word for name, value in filters.items() for word in (f"--{name}", value)]
        cells = [
            f"`{' '.join([text, *options])}`" if text else "none",
            f"{crawl.search(text, **filters).total:,}",
            f"{1000 * cpu_seconds(5, crawl.search, text, **filters):.0f}",
            median_ms(5, crawl.search, text, **filters),
            median_ms(5, get, f"{crawl.name}/pages", q=text, **filters),
            median_ms(1, command, "query", crawl.name, text, *options, "--format", "jsonl"),
        ]
        print("|", " | ".join(cells), "|", flush=True)


def time_export(crawl, get, formats):
    print("| Format | CPU, s | Python, s | REST, s | Command, s | Its memory, MB |\n" + "| --- " * 6 + "|")
    for format in formats:
        with tempfile.TemporaryDirectory() as folder:
            first, second = (Path(folder, place, format) for place in "ab")
            started = time.perf_counter()
            memory = command("export", crawl.name, "-o", first, "--format", format)
            by_command = time.perf_counter() - started
            cpu = cpu_seconds(1, crawl.export, second, format=format)
            by_python = time.perf_counter() - started - by_command
        by_rest = seconds(get, f"{crawl.name}/export", format=format)
        print(f"| {format} | {cpu:.1f} | {by_python:.1f} | {by_rest:.1f} | {by_command:.1f} | {memory} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--pages", type=int, nargs="+", default=[1000])
    parser.add_argument("--formats", nargs="*", choices=EXPORTS, default=["jsonl"])
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = arguments.home or Path(scratch)
        os.environ["TOPICHOUND_HOME"] = str(home)
        try:
            for count in arguments.pages:
                print(f"\n{count:,} pages")
                load(arguments.data, f"bench-{count}", count)
                crawl = topichound.Crawl(f"bench-{count}")
                with rest() as get:
                    time_search(crawl, get)
                    time_export(crawl, get, arguments.formats)
        finally:
            LocalServers(home).stop()


if __name__ == "__main__":
    main()
