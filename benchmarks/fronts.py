"""Time each command, and the matching REST and Python calls, on a small input and on one ten times as large.

    uv run benchmarks/fronts.py DATA [--pages 1000] [--files 100] [--cpu]

The crawls are of a site on loopback whose pages are runs of real text from DATA's `wikispeedia` and `fudan` corpora.
The files are pages of its `wcxb`. Train, evaluate, cluster and classify have benchmarks of their own.
"""

import argparse
import json
import os
import random
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, chdir, suppress
from html import escape
from pathlib import Path

import psutil
from corpora import read
from loopback import Web, host
from results import EXPORTS, command, made_up_pages, paragraphs, real_texts, rest

import topichound
from crawler.servers.local import LocalServers

KEYWORDS = "government, trade, 经济"
KEEP_ALL = {"keywords": KEYWORDS, "min_score": 0, "delay": 0, "max_pages": 0}
STORIES_PER_LIST = 50


class Table:
    """Each job's seconds through each front and the command's peak memory, with one figure for each size."""

    def __init__(self, clock):
        self._clock = clock
        self._rows = defaultdict(lambda: defaultdict(list))

    def time(self, job, words=None, by_rest=None, by_python=None, *, times=1):
        """Of several `times`, the quickest counts."""
        fronts = {"Command": words and (lambda: command(*map(str, words))), "REST": by_rest, "Python": by_python}
        for front, work in fronts.items():
            if work:
                seconds, result = min((self._once(work) for _ in range(times)), key=lambda run: run[0])
                self._rows[job][front].append(f"{seconds:.{3 if seconds < 0.1 else 2 if seconds < 10 else 1}f}")
                if front == "Command":
                    self._rows[job]["Its memory, MB"].append(str(result))

    def show(self):
        columns = ["Command", "REST", "Python", "Its memory, MB"]
        print(f"| Job | {' | '.join(columns)} |\n" + "| --- " * 5 + "|")
        for job, row in self._rows.items():
            print(f"| {job} | {' | '.join(' / '.join(row[column]) for column in columns)} |")

    def _once(self, work):
        started = self._clock()
        result = work()
        return self._clock() - started, result


def cpu_clock():
    """The CPU time of this process and of all below it, the servers among them, whether living or ended."""
    total = time.process_time() + sum(os.times()[2:4])
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def site(origin, texts, count):
    """About `count` pages, by URL: a home page, its lists, and their stories, which link to one another."""
    rng, stories = random.Random(2), list(made_up_pages(texts, count - count // STORIES_PER_LIST - 1))
    links = [f'<li><a href="/story/{n}">{escape(story["title"])}</a>' for n, story in enumerate(stories)]
    starts = range(0, len(stories), STORIES_PER_LIST)
    pages = {f"{origin}/list/{n}": "<ol>" + "".join(links[n : n + STORIES_PER_LIST]) for n in starts}
    pages[origin + "/"] = "".join(f'<p><a href="/list/{n}">From {n}</a>' for n in starts)
    for n, story in enumerate(stories):
        article = f"<title>{escape(story['title'])}</title><article>{paragraphs(story)}</article>"
        pages[f"{origin}/story/{n}"] = f"{article}<aside><ul>{''.join(rng.choices(links, k=20))}</ul></aside>"
    return pages


def crawl_words(name, origin):
    options = (f"--{option.replace('_', '-')}={value}" for option, value in KEEP_ALL.items())
    return ["crawl", name, "--seed", origin, *options]


def time_starting(table, origin, stack):
    """Leaves the servers running, and returns the function that sends REST requests."""
    table.time("`--help`", ["--help"], times=2)
    table.time("`crawl` of 20 pages, servers stopped, new home", crawl_words("cold", origin))
    table.time("`servers stop`", ["servers", "stop"])
    table.time("`servers start`", ["servers", "start"])
    table.time("`servers status`", ["servers", "status"])
    LocalServers().stop()
    LocalServers().start()  # from here, so that `cpu_clock` counts them from now on
    started = []
    table.time(
        "`serve`, to its first answer", by_rest=lambda: started.append(stack.enter_context(rest())) or started[0]("")
    )
    send = started[0]

    def crawl_by_rest():
        send("", "POST", {"name": "by-rest", "seeds": [origin], **KEEP_ALL})
        while json.loads(send("by-rest", brief=True))["status"] != "ended":
            time.sleep(0.05)

    words = crawl_words("warm", origin)
    table.time("`crawl` of 20 pages", words, crawl_by_rest, lambda: topichound.crawl("by-python", origin, **KEEP_ALL))
    table.time("`demo`", ["demo"])
    return send


def time_reading(table, name, story, send):
    crawl = topichound.Crawl(name)
    table.time("`status`", ["status"], lambda: send(""), times=2)
    table.time("`status NAME`", ["status", name], lambda: send(name), crawl.status)
    table.time("`why`", ["why", name, story], lambda: send(f"{name}/page", url=story), lambda: crawl.why(story))
    table.time("`versions`", ["versions", name, story])
    table.time("`query`", ["query", name], None, lambda: list(crawl.pages(limit=20)), times=2)
    table.time("`query --limit 0`", ["query", name, "--limit", 0], None, lambda: sum(1 for _ in crawl.pages()))
    table.time("`query TEXT`, building the index", ["query", name, "first"])
    search = lambda: send(f"{name}/pages", q="treaty"), lambda: crawl.search("treaty")
    table.time("`query TEXT`", ["query", name, "treaty"], *search, times=2)


def time_export(table, name, format, send):
    others = (
        lambda: send(f"{name}/export", format=format),
        lambda: topichound.Crawl(name).export("out/b", format=format),
    )
    words = ["export", name, "-o", "out/a", "--format", format]
    table.time(f"`export`, {format}", words, *others[: 0 if format == "markdown" else 2])  # it is the slow one
    shutil.rmtree("out")


def time_steering(table, name, story, send):
    crawl = topichound.Crawl(name)
    mark = lambda: send(f"{name}/feedback", "PUT", {"url": story, "relevant": True}), lambda: crawl.mark(story, None)
    table.time("marking a page", None, *mark)
    table.time("`seed` with a new threshold", ["seed", name, "--min-score", 0.5])
    more = {"seeds": [story + "?b"], "start": False}
    table.time("`seed` with a URL", ["seed", name, "--seed", story + "?a"], lambda: send(name, "PATCH", more))
    table.time("`pause`", ["pause", name], lambda: send(f"{name}/pause", "POST"), crawl.pause)
    table.time("`resume`", ["resume", name])
    table.time("`worker`, for those URLs", ["worker", name])
    table.time("`prune`", ["prune", name])
    table.time("`delete`", ["delete", name, "--yes"])


def time_models(table, origin, records):
    for label in "ab":
        save(records["ab".index(label) : 10 : 2], Path("examples", label))
    command("train", "model", "examples")
    command("seed", "warm", "--model", "model")
    table.time("`relabel` of 20 pages", ["relabel", "warm"])
    command("crawl", "like", "--seed", origin, "--like", origin + "/story/1", "--delay", "0")
    table.time("`pattern`", ["pattern", "like"])


def time_files(table, records):
    folder = Path(f"files-{len(records)}")
    save(records, folder)
    table.time("`extract`", ["extract", folder, "--format", "jsonl"])
    table.time("`dedup`", ["dedup", folder])


def save(records, folder):
    folder.mkdir(parents=True)
    for number, record in enumerate(records):
        (folder / f"{number}.html").write_text(record["html"], "utf-8", "replace")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--pages", type=int, default=1000, help="of the small crawl")
    parser.add_argument("--files", type=int, default=100, help="of the small folder")
    parser.add_argument("--cpu", action="store_true", help="CPU time, with the servers' from `serve` on")
    arguments = parser.parse_args()
    texts = real_texts(arguments.data)
    records = random.Random(3).sample(read(arguments.data, "wcxb"), 10 * arguments.files)
    sizes = {host(1): 20, host(2): 200, host(3): arguments.pages, host(4): 10 * arguments.pages}
    pages = {url: markup for origin, count in sizes.items() for url, markup in site(origin, texts, count).items()}
    table = Table(cpu_clock if arguments.cpu else time.perf_counter)
    with tempfile.TemporaryDirectory() as home, chdir(home), Web(pages), ExitStack() as stack:
        os.environ |= {"TOPICHOUND_HOME": home, "no_proxy": "*"}
        stack.callback(LocalServers().stop)
        send = time_starting(table, host(1), stack)
        for name, origin in {"small": host(3), "large": host(4)}.items():
            table.time("`crawl`", crawl_words(name, origin))
            time_reading(table, name, origin + "/story/1", send)
            for format in EXPORTS:
                time_export(table, name, format, send)
            time_steering(table, name, origin + "/story/1", send)
        time_models(table, host(2), records)
        time_files(table, records[: arguments.files])
        time_files(table, records)
    print(f"{'CPU' if arguments.cpu else 'Wall'} seconds", end=", ")
    print(f"at {arguments.pages:,} / {sizes[host(4)]:,} pages, or {arguments.files:,} / {len(records):,} files")
    table.show()


if __name__ == "__main__":
    main()
