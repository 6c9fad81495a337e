"""Structure-driven crawling: learn from one sample, then crawl by the pattern alone. A plain crawl is the yardstick.

    uv run python benchmarks/structure.py [--manuals FOLDER] SITE ...

A site is the name of a manual, or a number of pages for a made-up portal on which 9% are targets. With `-dense`
after the number, 80% are. With `-opaque`, URLs say nothing. A seventh of a manual's targets are published only after
learning. FOLDER has each manual's Debian package, unpacked with `dpkg -x PACKAGE*.deb FOLDER/PACKAGE`.
"""

import argparse
import contextlib
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urljoin

import psutil
from loopback import Web, host, manual, relink

from crawler.servers.local import LocalServers

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from court_site import CourtSite


class Task(NamedTuple):
    folder: str
    sample: str
    targets: str
    debatable: str = ""  # pages that count neither way


class Run(NamedTuple):
    """One crawl. Its seconds are CPU time: of the command with its worker, and of MongoDB."""

    kept: set[str]
    requested: list[str]
    seconds: float
    mongo_seconds: float
    megabytes: int


# The target sets are model-labelled.
MANUALS = {
    "gtk": Task("libgtk-3-doc/usr/share/gtk-doc/html/gtk3", "GtkButton.html", r"(Gtk|gtk3-[A-Z]).*"),
    "ant": Task("ant-doc/usr/share/doc/ant/manual", "Tasks/copy.html", "Tasks/.*"),
    "celery": Task(
        "python-celery-doc/usr/share/doc/python-celery-doc/html",
        "reference/celery.app.task.html",
        "reference/celery.*",
        "internals/reference/celery.*|reference/cli.html",
    ),
    "sqlalchemy": Task(
        "python-sqlalchemy-doc/usr/share/doc/python-sqlalchemy-doc/html",
        "changelog/changelog_13.html",
        r"changelog/changelog_\d.*",
        "changelog/migration_.*",
    ),
    "eigen": Task(
        "libeigen3-doc/usr/share/doc/libeigen3-dev/html",
        "classEigen_1_1AngleAxis.html",
        r"class(?!.*-members).*",
        r"(struct|unsupported/(class|struct))(?!.*-members).*",
    ),
}
COMMAND = [sys.executable, "-m", "crawler"]


def topichound(*words):
    return subprocess.run([*COMMAND, *words], stdout=subprocess.PIPE, text=True).stdout


def kept(name):
    rows = topichound("query", name, "--limit", "0", "--duplicates", "--format", "jsonl")
    return {unquote(json.loads(row)["url"]) for row in rows.split("\n") if row}


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), sum(LocalServers().mongo.process().cpu_times()[:2])


def crawl(name, pages, entry, *options):
    command = [*COMMAND, "crawl", name, "--seed", entry, "--stay-on-site", "--delay", "0", "--max-pages", "0", *options]
    before, memory = cpu_seconds(), 0
    with Web(pages) as web, psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                memory = max([memory, *(worker.memory_info().rss for worker in process.children())])
            time.sleep(0.1)
        if process.returncode:
            print(process.stderr.read().strip().splitlines()[-1])
    seconds = [end - start for start, end in zip(before, cpu_seconds(), strict=True)]
    return Run(kept(name), web.requested, *seconds, memory >> 20)


def reachable(pages, entry):
    found = {entry: None}
    for url in (queue := [entry]):
        for href in re.findall(r"""<(?:a|area|i?frame)\s[^>]*?(?:href|src)\s*=\s*["']?([^"'\s>]+)""", pages[url], re.I):
            if (target := unquote(urldefrag(urljoin(url, href)).url)) in pages and target not in found:
                found[target] = None
                queue.append(target)
    return found.keys()


def measure(name, before, after, entry, sample, targets, debatable=frozenset()):
    file = Path(os.environ["TOPICHOUND_HOME"]) / "pattern.json"
    start = crawl(f"{name}-start", after, entry, "--max-depth", "0")
    plain = crawl(f"{name}-plain", after, entry)
    learning = crawl(name, before, entry, "--like", sample)
    topichound("pattern", name, "-o", file)
    replay = crawl(f"{name}-replay", after, entry, "--pattern", file)
    site = reachable(after, entry)
    targets, early = targets & site, targets & reachable(before, entry)
    learned, found = learning.kept - debatable, replay.kept - debatable
    right = len(found & targets)
    print(
        f"{name}: {len(targets)} targets of {len(site)} pages\n"
        f"  F1 of learning {2 * len(learned & early) / (len(learned) + len(early)):.3f};"
        f" on replay, precision {right / max(1, len(found)):.3f}, recall {right / len(targets):.3f},"
        f" {right / max(1, len(set(replay.requested) - debatable)):.3f} targets per request"
    )
    for title, run in {"plain": plain, "--like": learning, "--pattern": replay}.items():
        count = len(run.requested)
        print(
            f"  {title:10}{count:6} requests {run.seconds:6.1f} s of CPU {run.megabytes:4} MB;"
            f" ms a request past the start {1000 * (run.seconds - start.seconds) / count:5.1f},"
            f" in MongoDB {1000 * (run.mongo_seconds - start.mongo_seconds) / count:4.1f}",
            flush=True,
        )


def manual_site(root, task, opaque):
    pages, urls = manual(root / task.folder, host(1), opaque)
    targets, debatable = ({urls[name] for name in urls if re.fullmatch(names, name)} for names in task[2:])
    later = {urls[name] for name in urls if name != task.sample and zlib.crc32(name.encode()) % 7 == 0} & targets
    before = {
        url: relink(markup, url, lambda link: None if unquote(link) in later else link, as_written=True)
        for url, markup in pages.items()
        if url not in later
    }
    return before, pages, urls["index.html"], urls[task.sample], targets, debatable


def portal_site(size, share, opaque):
    site = CourtSite(rulings=round(size * share), others=round(size * (0.955 - share)), per_page=20, opaque=opaque)
    pages = {host(1) + path: markup for path, markup in site.routes.items()}
    return pages, pages, host(1) + "/", host(1) + site.ruling(17), {host(1) + path for path in site.targets}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", nargs="+", metavar="SITE", help=f"such as 10000-opaque, or {', '.join(MANUALS)}")
    parser.add_argument("--manuals", type=Path, default=Path(), metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        servers = LocalServers(Path(home))
        servers.start()
        os.environ |= {"TOPICHOUND_HOME": home, "no_proxy": "*"}
        try:
            for name in options.sites:
                site, opaque = name.partition("-")[0], "-opaque" in name
                if site.isdecimal():
                    measure(name, *portal_site(int(site), 0.8 if "-dense" in name else 0.09, opaque))
                else:
                    measure(name, *manual_site(options.manuals, MANUALS[site], opaque))
        finally:
            servers.stop()


if __name__ == "__main__":
    main()
