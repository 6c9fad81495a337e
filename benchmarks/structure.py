"""Structure-driven crawling: learn from one sample, then crawl by the pattern alone.

    uv run python benchmarks/structure.py manuals FOLDER [PACKAGE ...]
    uv run python benchmarks/structure.py large [--pages N] [--opaque]

FOLDER has one subfolder per Debian package of MANUALS, each unpacked with `dpkg -x PACKAGE*.deb FOLDER/PACKAGE`.
A seventh of a manual's targets are published only after learning. The large site is made up.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urljoin

from loopback import Web, host, manual, relink

from crawler.servers.local import LocalServers

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from court_site import CourtSite


class Task(NamedTuple):
    folder: str
    sample: str
    targets: str
    debatable: str = ""  # pages that count neither way
    opaque: bool = False


GTK = Task("libgtk-3-doc/usr/share/gtk-doc/html/gtk3", "GtkButton.html", r"(Gtk|gtk3-[A-Z]).*")
EIGEN = Task(
    "libeigen3-doc/usr/share/doc/libeigen3-dev/html",
    "classEigen_1_1AngleAxis.html",
    r"class(?!.*-members).*",
    r"(struct|unsupported/(class|struct))(?!.*-members).*",
)
# The target sets are model-labelled.
MANUALS = [
    GTK,
    GTK._replace(opaque=True),
    EIGEN,
    EIGEN._replace(opaque=True),
    Task("ant-doc/usr/share/doc/ant/manual", "Tasks/copy.html", "Tasks/.*"),
    Task(
        "python-celery-doc/usr/share/doc/python-celery-doc/html",
        "reference/celery.app.task.html",
        "reference/celery.*",
        "internals/reference/celery.*|reference/cli.html",
    ),
    Task("python-sqlalchemy-doc/usr/share/doc/python-sqlalchemy-doc/html", "changelog/changelog_13.html",
         r"changelog/changelog_\d.*", "changelog/migration_.*"),
]  # fmt: skip


def topichound(*words):
    done = subprocess.run([sys.executable, "-m", "crawler", *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        print(done.stderr.strip().splitlines()[-1])
    return done.stdout


def kept(name):
    rows = topichound("query", name, "--limit", 0, "--duplicates", "--format", "jsonl")
    return {unquote(json.loads(row)["url"]) for row in rows.split("\n") if row}


def crawl(name, pages, entry, *options):
    """The pages kept, the URLs requested and the seconds of CPU that the command took."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with Web(pages) as web:
        topichound("crawl", name, "--seed", entry, "--delay", 0, "--max-pages", 0, *options)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return kept(name), web.requested, seconds


def reachable(pages, entry):
    found = {entry: None}
    for url in (queue := [entry]):
        for href in re.findall(r"""<(?:a|area|i?frame)\s[^>]*?(?:href|src)\s*=\s*["']?([^"'\s>]+)""", pages[url], re.I):
            if (target := unquote(urldefrag(urljoin(url, href)).url)) in pages and target not in found:
                found[target] = None
                queue.append(target)
    return found.keys()


def measure(title, before, after, entry, sample, targets, debatable=frozenset()):
    name, file = f"c{zlib.crc32(title.encode())}", Path(os.environ["TOPICHOUND_HOME"]) / "pattern.json"
    learned, learning, learning_cpu = crawl(name, before, entry, "--like", sample)
    file.write_text(topichound("pattern", name, "--format", "json"))
    found, replay, replay_cpu = crawl(name + "-replay", after, entry, "--pattern", file)
    site = reachable(after, entry)
    targets, early = targets & site, targets & reachable(before, entry)
    learned, found, right = learned - debatable, found - debatable, len(found & targets)
    print(
        f"{title}: {len(targets)} targets of {len(site)} pages\n"
        f"  learning: F1 {2 * len(learned & early) / (len(learned) + len(early)):.3f}, {len(learning)} requests"
        f" ({len(learning) / len(site):.1%} of a full crawl), {learning_cpu:.1f} s of CPU\n"
        f"  replay: precision {right / max(1, len(found)):.3f}, recall {right / len(targets):.3f},"
        f" {right / max(1, len(set(replay) - debatable)):.3f} targets per request, {replay_cpu:.1f} s of CPU",
        flush=True,
    )


def measure_manual(root, task):
    pages, urls = manual(root / task.folder, host(1), task.opaque)
    targets, debatable = ({urls[name] for name in urls if re.fullmatch(names, name)} for names in task[2:4])
    later = {urls[name] for name in urls if name != task.sample and zlib.crc32(name.encode()) % 7 == 0} & targets
    before = {
        url: relink(markup, url, lambda link: None if unquote(link) in later else link, as_written=True)
        for url, markup in pages.items()
        if url not in later
    }
    title = task.folder.partition("/")[0] + " (opaque URLs)" * task.opaque
    measure(title, before, pages, urls["index.html"], urls[task.sample], targets, debatable)


def measure_large(size, opaque):
    site = CourtSite(rulings=size * 9 // 100, others=size * 865 // 1000, per_page=20, opaque=opaque)
    pages = {host(1) + path: markup for path, markup in site.routes.items()}
    targets = {host(1) + path for path in site.targets}
    measure("legal portal" + " (opaque URLs)" * opaque, pages, pages, host(1) + "/", host(1) + site.ruling(17), targets)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    sites = parser.add_subparsers(dest="sites", required=True)
    manuals, large = sites.add_parser("manuals"), sites.add_parser("large")
    manuals.add_argument("folder", type=Path)
    manuals.add_argument("packages", nargs="*")
    large.add_argument("--pages", type=int, default=10_000)
    large.add_argument("--opaque", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"TOPICHOUND_HOME": home, "no_proxy": "*"}
        servers = LocalServers(Path(home))
        servers.start()
        try:
            if options.sites == "large":
                measure_large(options.pages, options.opaque)
            for task in MANUALS if options.sites == "manuals" else ():
                if not options.packages or task.folder.partition("/")[0] in options.packages:
                    measure_manual(options.folder, task)
        finally:
            servers.stop()


if __name__ == "__main__":
    main()
