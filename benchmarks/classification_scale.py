"""Time and memory of the classification commands on pages that are each spliced from four WebKB pages."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from classification import WEBKB_LABELS
from corpora import read


def measure(*words):
    command = [sys.executable, "-m", "crawler", *words]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words[0]} failed")
    print(f"{words[0]}: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss // 1024} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds webkb.jsonl.xz")
    parser.add_argument("pages", type=int)
    arguments = parser.parse_args()
    records, chance = read(arguments.data, "webkb"), random.Random(0)
    lines = {label: [r["html"].splitlines() for r in records if r["label"] == label] for label in WEBKB_LABELS}
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(arguments.pages):
            label = chance.choice(WEBKB_LABELS)
            spliced = [line for page in chance.sample(lines[label], 4) for line in page if chance.random() < 0.25]
            path = Path(scratch, "pages", label, f"{number}.html")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(["<html>", *spliced]), encoding="utf-8")
        measure("train", f"{scratch}/model", f"{scratch}/pages")
        measure("classify", f"{scratch}/model", f"{scratch}/pages")
        measure("evaluate", f"{scratch}/pages")
        measure("cluster", f"{scratch}/pages")


if __name__ == "__main__":
    main()
