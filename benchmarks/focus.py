"""How many of a topic's N pages a crawl fetches in 2N requests, and how well it tells which to keep.

    uv run python benchmarks/focus.py DATA_FOLDER [--web NAME] [--topics fresh] [--workers 4] [--delay 1] [--plot FILE]

Each crawl is the real command against a web on loopback. Breadth-first and best-first order are played in process.
"""

import argparse
import heapq
import json
import os
import subprocess
import sys
import tempfile
from itertools import count, islice
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from focus_webs import WEBS
from loopback import Web

from classifier.topics.description import Description, Topic
from classifier.topics.relevance_fitting import fit_relevance
from crawler.options import parse_keywords
from dedup.urls import canonical_url
from extractor import Unreadable, analyse
from extractor.page import TextPage

ORDERS = ["Topichound", "best-first", "breadth-first"]


def topichound(home, *words):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TOPICHOUND_")}
    env = inherited | {"TOPICHOUND_HOME": str(home), "no_proxy": "*"}
    done = subprocess.run([sys.executable, "-m", "crawler", *map(str, words)], env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def crawl(home, name, task, options):
    """The URLs requested, in order, and those kept."""
    words = [word for seed in task.seeds for word in ("--seed", seed)]
    words += ["--keywords", task.keywords] if task.keywords else []
    for option, pages in ("--example", task.examples), ("--counter-example", task.counter_examples):
        for n, markup in enumerate(pages):
            path = home / f"{name}{option}{n}.html"
            path.write_text(markup, encoding="utf-8-sig")
            words += [option, path]
    words += ["--max-pages", 2 * len(task.relevant), "--delay", options.delay, "--workers", options.workers]
    words += ["--embeddings", options.embeddings]
    with Web(task.pages) as web:
        topichound(home, "crawl", name, "--allow-private", *words)
    rows = topichound(home, "query", name, "--limit", 0, "--duplicates", "--format", "jsonl").split("\n")
    return web.requested, {unquote(json.loads(row)["url"]) for row in rows if row}


def in_order(task, best_first):
    """Best-first goes by the description's score of a link's text plus that of its page, and learns nothing."""

    def read(markup, url=""):
        return analyse(markup.encode(errors="replace"), url, "text/html; charset=utf-8")

    examples = [[read(markup) for markup in pages] for pages in (task.examples, task.counter_examples)]
    description = Description([Topic("", parse_keywords(task.keywords), *examples)])
    relevance, ages = fit_relevance(description), count()
    queue, done = [(-9.0, next(ages), seed) for seed in task.seeds], {}
    while queue and len(done) < 2 * len(task.relevant):
        url = heapq.heappop(queue)[2]
        if url in done:
            continue
        done[url] = None
        try:
            page = read(task.pages.get(url, ""), url)
        except Unreadable:
            continue
        links = [(unquote(to), link) for link in page.links if (to := canonical_url(link.href, url))]
        scores = np.zeros(len(links) + 1)
        if best_first:
            texts = [TextPage(f"{link.anchor} {to.rpartition('/')[2]}", "") for to, link in links]
            scores = relevance.scores([description.digest(text) for text in [page, *texts]])[:, 0]
        for (to, _), score in zip(links, scores[1:], strict=True):
            heapq.heappush(queue, (-scores[0] - score, next(ages), to))
    return list(done)


def curve(task, requested):
    """The share of the relevant pages fetched, at 101 points from no request to 2N."""
    size = len(task.relevant)
    return np.array([len(task.relevant.intersection(requested[: 2 * size * n // 100])) / size for n in range(101)])


def plot(curves, path):
    import matplotlib.pyplot as plt

    plt.rcParams |= {"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
    size = (3.4 * len(curves), 3.2)
    figure, (row,) = plt.subplots(1, len(curves), figsize=size, sharey=True, squeeze=False, layout="constrained")
    for axes, (web, by_order) in zip(row, curves.items(), strict=True):
        for order, style in zip(ORDERS, ["-", "--", ":"], strict=True):
            axes.plot(np.linspace(0, 2, 101), np.mean(by_order[order], axis=0), style, label=order)
        axes.set(title=web, xlabel="requests ÷ relevant pages", xlim=(0, 2), ylim=(0, 1))
    row[0].set_ylabel("share of the relevant pages fetched")
    row[0].legend(frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder")
    parser.add_argument("--web", action="append", choices=list(WEBS))
    parser.add_argument("--topics", choices=["standard", "fresh"], default="standard")
    parser.add_argument("--first", type=int, help="just so many topics of each web")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--delay", type=float, default=0)
    parser.add_argument("--embeddings", default="", metavar="MODEL")
    parser.add_argument("--plot", help="also play the other orders, and draw the harvests in this SVG file")
    options = parser.parse_args()
    curves = {}
    with tempfile.TemporaryDirectory(prefix="th") as folder:
        home = Path(folder)
        try:
            for web in options.web or list(WEBS)[:3]:
                by_order, f1s = curves.setdefault(web, {order: [] for order in ORDERS}), []
                for n, task in enumerate(islice(WEBS[web](options.folder, options.topics), options.first)):
                    requested, kept = crawl(home, f"{web}{n}", task, options)
                    fetched = task.relevant.intersection(requested)
                    f1s.append(2 * len(kept & fetched) / max(1, len(kept) + len(fetched)))
                    print(f"  {task.name}: {len(fetched)} of {len(task.relevant)}, F1 {f1s[-1]:.2f}", flush=True)
                    played = [in_order(task, True), in_order(task, False)] if options.plot else []
                    for order, urls in zip(ORDERS, [requested, *played], strict=False):
                        by_order[order].append(curve(task, urls))
                shares = (f"{order} {np.mean(c, axis=0)[-1]:.3f}" for order, c in by_order.items() if c)
                print(f"{web}: fetched: {', '.join(shares)}; F1 of keeping {np.mean(f1s):.3f}", flush=True)
        finally:
            topichound(home, "servers", "stop")
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
