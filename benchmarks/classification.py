"""Accuracy and speed of a user's model on five corpora; with --compare, what each view and method adds."""

import argparse
import time

import numpy as np
from corpora import read, split

from classifier.pages.estimators import PageClassifier, PageVectorizer
from classifier.pages.evaluation import evaluate
from classifier.pages.model import PageModel
from dedup.local import find_duplicates
from extractor import Unreadable, analyse

CORPORA = ("ki04", "wcxb", "webkb", "genre7", "fudan")
WEBKB_LABELS = ("course", "faculty", "project", "student")


def pages_of(records):
    """Each readable record with its page, analysed as a saved file is: without its URL."""
    for record in records:
        kind = "html" if "html" in record else "plain"
        try:
            yield record, analyse((record.get("html") or record["text"]).encode(), "", f"text/{kind}; charset=utf-8")
        except Unreadable:
            continue


def examples_of(records, vectors=None):
    """Features, labels and duplicate groups."""
    features, kept = [], []

    def named():
        for record, page in pages_of(records):
            features.extend(PageVectorizer(vectors=vectors).describe([page]))
            kept.append(record)
            yield record["id"], page

    duplicates = find_duplicates(named())
    groups = [duplicates[r["id"]].original if r["id"] in duplicates else r["id"] for r in kept]
    return features, [record["label"] for record in kept], groups


def held_out(name, train, test, vectors):
    started = time.process_time()
    data = PageClassifier(vectors=vectors).fit(*examples_of(train, vectors)).model_.to_bytes()
    training = time.process_time() - started
    model, answers, seconds = PageModel.from_bytes(data), [], 0
    model.predict([analyse(b"The first page builds the tables.")])
    for first in range(0, len(test), 16):
        records, pages = zip(*pages_of(test[first : first + 16]), strict=True)
        for page in pages:
            _ = page.terms, page.title, page.hrefs  # extraction, which a crawl has done already
        started = time.process_time()
        given = model.predict(pages)
        seconds += time.process_time() - started
        answers += [(sure, label == r["label"]) for r, (label, sure) in zip(records, given, strict=True)]
    print(
        f"{name}: accuracy {sum(right for _, right in answers) / len(test):.3f} on {len(test)};"
        f" trained on {len(train)} in {training:.0f} s;"
        f" {len(data) / 1e6:.0f} MB; {seconds / len(test) * 1e3:.2f} ms a page"
    )
    return answers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds the corpora")
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--compare", action="store_true", help="cross-validate on the training parts instead")
    parser.add_argument("--vectors", metavar="train|FILE")
    arguments = parser.parse_args()
    table, answers = {}, []
    for name in arguments.corpora:
        train, test = split([r for r in read(arguments.data, name) if name != "webkb" or r["label"] in WEBKB_LABELS])
        if arguments.compare:
            result = evaluate(PageClassifier(vectors=arguments.vectors), *examples_of(train, arguments.vectors))
            for row in result.comparison():
                table.setdefault(f"{row['kind']}: {row['method']}", {})[name] = f"{row['accuracy']:.3f}"
        else:
            answers += held_out(name, train, test, arguments.vectors)
    for method, row in table.items():
        print("|", " | ".join([method, *(row.get(name, "") for name in arguments.corpora)]), "|")
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1)):
        if band := [answer for answer in answers if low < answer[0] <= high]:
            sure, right = np.mean(band, axis=0)
            print(f"confidence {low} to {high}: mean {sure:.3f}, right {right:.3f} of {len(band)}")


if __name__ == "__main__":
    main()
