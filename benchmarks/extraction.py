"""Main text, title, author and date against the gold labels, beside trafilatura.

uv run --group benchmarks python benchmarks/extraction.py FOLDER
"""

import argparse
import re
from collections import defaultdict
from statistics import mean

import trafilatura
from corpora import read, split

from extractor import analyse, tokenize
from extractor.training.labels import text_f1

FIELDS = ("title", "author", "published")


def ours(record):
    page = analyse(record["html"].encode(), record.get("url") or "", "text/html; charset=utf-8")
    return {"text": page.text, **{field: getattr(page, field) for field in FIELDS}}


def theirs(record):
    found = trafilatura.extract_metadata(record["html"], default_url=record.get("url"))
    text = trafilatura.extract(record["html"]) or ""
    return {"text": text, "title": found.title, "author": found.author, "published": found.date}


def same(field, found, gold):
    """Equal but for case and punctuation. Authors may come in any order, and dates with a time."""
    if field == "published":
        return found == gold[:10]
    if field == "author":
        return set(tokenize(found)) - {"and"} == set(tokenize(gold)) - {"and"}
    return tokenize(found) == tokenize(gold)


def field_scores(field, results, records):
    pairs = [(result[field], record.get(field)) for result, record in zip(results, records, strict=True)]
    if field == "published":
        pairs = [(found, gold) for found, gold in pairs if not gold or re.match(r"\d{4}-\d\d-\d\d", gold)]
    right = sum(bool(found and gold and same(field, found, gold)) for found, gold in pairs)
    given, labelled = sum(bool(found) for found, _ in pairs), sum(bool(gold) for _, gold in pairs)
    return f"recall {right / labelled:.3f} F1 {2 * right / (given + labelled):.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds wcxb.jsonl.xz and magic.jsonl.xz")
    folder = parser.parse_args().folder
    print(f"{'':22}{'Topichound':24}trafilatura")
    for name, records, run in (("wcxb", split(read(folder, "wcxb"))[1], 1), ("magic", read(folder, "magic"), 2)):
        results = [list(map(extract, records)) for extract in (ours, theirs)]
        scores = defaultdict(list)
        for record, *found in zip(records, *results, strict=True):
            for group in ("all", record["label"]):
                scores[group].append([text_f1(each["text"], record["gold"], run) for each in found])
        for group, pairs in sorted(scores.items()):
            print(f"{name:6}{group:16}" + "".join(f"{mean(f1):<24.3f}" for f1 in zip(*pairs, strict=True)), len(pairs))
        for field in FIELDS if name == "wcxb" else ():
            print(f"{name:6}{field:16}" + "".join(f"{field_scores(field, each, records):24}" for each in results))


if __name__ == "__main__":
    main()
