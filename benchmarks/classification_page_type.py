"""Score the built-in page-type model on the held-out fifth of WCXB; with --train, rebuild it from the rest first."""

import argparse
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from corpora import read, split

from classifier.pages import page_type
from classifier.pages.estimators import PageClassifier
from extractor import analyse
from extractor.training.constructed import constructed_pages

TYPES = {"article": "article", "forum": "forum", "notices": "listing", "manual": "documentation"}


def page_of(record):
    return analyse(record["html"].encode(), record.get("url", ""), "text/html; charset=utf-8")


def site_of(record):
    return urlsplit(record["url"]).hostname


def rebuild(records):
    real = [(page_of(record), record["label"], site_of(record)) for record in records]
    made_up = enumerate(constructed_pages(600, seed=0))
    constructed = [(analyse(markup.encode()), TYPES[kind], str(n)) for n, (markup, _, kind) in made_up if kind in TYPES]
    for file, examples in {page_type.ENGLISH: real, page_type.OTHER_LANGUAGES: real + constructed}.items():
        classifier = PageClassifier(page_type.CHANNELS[file], max_features=8000)
        classifier.fit(*map(list, zip(*examples, strict=True)))
        Path(page_type.__file__).with_name(file).write_bytes(classifier.model_.to_bytes())


def typed(records):
    """Each record's type, and the milliseconds that a page takes in batches of 16."""
    types, seconds = [], 0
    for first in range(0, len(records), 16):
        pages = [page_of(record) for record in records[first : first + 16]]
        for page in pages:
            _ = page.terms, page.title, page.lang, page.hrefs  # extraction, which a crawl has done already
        started = time.process_time()
        types += page_type.page_types(pages)
        seconds += time.process_time() - started
    return types, seconds / len(records) * 1e3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds wcxb.jsonl.xz and magic.jsonl.xz")
    parser.add_argument("--train", action="store_true")
    arguments = parser.parse_args()
    train, test = split(read(arguments.data, "wcxb"))
    chinese = read(arguments.data, "magic")
    if arguments.train:
        rebuild(train)
    typed([train[0], chinese[0]])  # loads the models

    types, milliseconds = typed(test)
    right = np.array(types) == [record["label"] for record in test]
    new = ~np.isin(list(map(site_of, test)), list(map(site_of, train)))
    commonest = Counter(record["label"] for record in test).most_common(1)[0][1] / len(test)
    print(f"accuracy {right.mean():.3f} on {len(test)} pages (always the commonest type: {commonest:.3f})")
    print(f"accuracy {right[new].mean():.3f} on the {new.sum()} pages of sites not trained on")
    print(f"{milliseconds:.2f} ms a page")

    types, milliseconds = typed(chinese)
    print("Chinese pages:", dict(Counter(f"{r['label']} as {kind}" for r, kind in zip(chinese, types, strict=True))))
    print(f"{milliseconds:.2f} ms a page")


if __name__ == "__main__":
    main()
