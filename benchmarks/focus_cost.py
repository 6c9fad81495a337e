"""The CPU time that the topical strategy takes per page, and the size of what it stores.

    uv run python benchmarks/focus_cost.py MANUAL_FOLDER... [--min-score 0] [--copies 3]

Folders of HTML are fed to the strategy breadth-first, in batches, with real servers behind it.
The servers' own time is not counted.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from loopback import host, manual

from crawler.operations.register import register
from crawler.scope import Scope
from crawler.servers.connections import connected
from crawler.servers.local import LocalServers
from crawler.strategies import strategy_for
from crawler.strategies.base import Visit
from crawler.worker.targets import Targets
from dedup.urls import url_hash
from extractor import analyse

KEYWORDS = dict.fromkeys(["database", "server", "network", "security"], 1)
BATCH = 40


def measure(crawl, pages, queue):
    strategy, targets = strategy_for(crawl), Targets(Scope(crawl.options, crawl.frontier.scope_items()))
    seconds, seen, done = Counter(), set(queue), 0

    def timed(step, *arguments):
        started = time.thread_time()
        result = step(*arguments)
        seconds[step.__name__] += time.thread_time() - started
        return result

    while urls := queue[done : done + min(BATCH, strategy.window())]:
        visits = []
        for url in urls:
            page = analyse(pages[url].encode(errors="replace"), url, "text/html; charset=utf-8")
            _ = page.text, page.title, page.hrefs, page.terms  # every crawl pays for these, whatever its strategy
            visits.append(Visit(url, url_hash(url), 1, 0.5, b"", page, targets.of_page(page)[1]))
        verdicts = timed(strategy.judge, visits)
        crawl.store.pages.insert_many(
            {"_id": visit.url, "key": visit.key, "status": "fetched", "score": verdict.score, "kept": verdict.kept}
            | {"topics": verdict.topics, **verdict.extra}
            for visit, verdict in zip(visits, verdicts, strict=True)
        )
        timed(strategy.tend)
        for url in (link.url for verdict in verdicts for link in verdict.follow):
            if url in pages and url not in seen:
                seen.add(url)
                queue.append(url)
        done += len(urls)
    timed(strategy.finish)
    print(f"{done} pages; ms per page:", ", ".join(f"{step} {1000 * s / done:.3f}" for step, s in seconds.items()))
    for kind in "topic_sample", "topic_model":
        sizes = [{"$group": {"_id": None, "bytes": {"$sum": {"$bsonSize": "$$ROOT"}}}}]
        print(f"{kind}: {next(crawl.store.collection(kind).aggregate(sizes))['bytes'] / 1e6:.1f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--min-score", type=float)
    parser.add_argument("--copies", type=int, default=1, help="serve each folder on so many hosts")
    options = parser.parse_args()
    pages, seeds = {}, []
    for number, folder in enumerate(options.folders * options.copies, 1):
        markup, urls = manual(folder, host(number))
        pages |= markup
        seeds.append(urls["index.html"])
    with tempfile.TemporaryDirectory(prefix="th") as home:
        local = LocalServers(Path(home))
        local.start()
        os.environ |= {"TOPICHOUND_REDIS_URL": local.redis_url, "TOPICHOUND_MONGO_URL": local.mongo_url}
        try:
            with connected() as servers:
                changes = {"keywords": KEYWORDS, "min_score": options.min_score, "stay_on_site": True}
                measure(register(servers, "cost", changes, seeds), pages, seeds)
        finally:
            local.stop()


if __name__ == "__main__":
    main()
