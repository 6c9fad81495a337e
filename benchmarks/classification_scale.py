"""Time and memory of the classification commands on pages that are each spliced from four WebKB pages."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from corpora import read

LABELS = ("course", "faculty", "project", "student")


def measure(*words):
    command = [sys.executable, "-m", "crawler", *words]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed")
    print(f"{words[0]}: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss // 1024} MB")


def write_pages(data, count, folder):
    records, chance = read(data, "webkb"), random.Random(0)
    lines = {label: [r["html"].splitlines() for r in records if r["label"] == label] for label in LABELS}
    for number in range(count):
        label = chance.choice(LABELS)
        spliced = [line for page in chance.sample(lines[label], 4) for line in page if chance.random() < 0.25]
        path = Path(folder, label, f"{number}.html")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(["<html>", *spliced]), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds webkb.jsonl.xz")
    parser.add_argument("pages", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model, pages = f"{scratch}/model", f"{scratch}/pages"
        with ProcessPoolExecutor(1) as writer:  # a command's peak memory would otherwise start at this process's
            writer.submit(write_pages, arguments.data, arguments.pages, pages).result()
        measure("train", model, pages)
        measure("classify", model, pages)
        measure("evaluate", pages)
        measure("cluster", pages)


if __name__ == "__main__":
    main()
