"""Relabelling by links on WebKB. Each part of the corpus in turn is the crawl, and the others train the model."""

import argparse

import numpy as np
from classification import pages_of
from corpora import read
from sklearn.metrics import f1_score

from classifier.pages.estimators import PageClassifier, PageVectorizer
from classifier.pages.neighbours import PageLink, read_links, relabel
from dedup.urls import canonical_url


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds webkb.jsonl.xz")
    parts = {}
    for record, page in pages_of(read(parser.parse_args().data, "webkb")):
        record["features"] = PageVectorizer().describe([page])[0]
        record["links"] = [(canonical_url(link.href, record["url"]), link.anchor) for link in page.links]
        parts.setdefault(record["university"], []).append(record)
    for part, crawl in parts.items():
        train = [record for other in parts if other != part for record in parts[other]]
        classifier = PageClassifier().fit([r["features"] for r in train], [r["label"] for r in train])
        rows = {canonical_url(record["url"]): row for row, record in enumerate(crawl)}
        links = [
            PageLink(row, rows[url], anchor)
            for row, record in enumerate(crawl)
            for url, anchor in record["links"]
            if url in rows
        ]
        own = classifier.predict_proba([record["features"] for record in crawl])
        truth = [record["label"] for record in crawl]
        print(f"{part}: {len(crawl)} pages, {len(links)} links")
        for name, probabilities in (("by content", own), ("relabelled", relabel(own, read_links(links, len(crawl))))):
            given = classifier.classes_[probabilities.argmax(axis=1)]
            print(
                f"  {name}: accuracy {np.mean(given == truth):.3f},"
                f" macro F1 {f1_score(truth, given, average='macro'):.3f},"
                f" mean confidence {probabilities.max(axis=1).mean():.3f}"
            )


if __name__ == "__main__":
    main()
