"""Train the main-content model from labelled pages, or cross-validate it.

The corpus is xz-compressed JSON Lines with `id`, `url`, `label` (the type of page), `html` and `gold` (the main text).
The fifth of its pages whose id has a CRC-32 divisible by 5 is held out for the benchmarks.
"""

import argparse
import json
import lzma
from collections import defaultdict
from itertools import compress
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any
from urllib.parse import urlsplit
from zlib import crc32

from extractor.model import MODEL_FILE, Model, choose
from extractor.training.constructed import constructed_pages
from extractor.training.examples import Example, example, shortened
from extractor.training.fitting import fit
from extractor.training.labels import text_f1

Labelled = list[tuple[dict[str, Any], Example]]

_CONSTRUCTED_PAGES, _CONSTRUCTED_WEIGHT = 600, 0.35


def main() -> None:
    parser = argparse.ArgumentParser("python -m extractor.training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="such as wcxb.jsonl.xz")
    parser.add_argument("-o", "--output", type=Path, default=MODEL_FILE, help="default: the shipped model")
    parser.add_argument("--folds", type=int, help="print the F1 of cross-validation over sites, and write nothing")
    arguments = parser.parse_args()

    with lzma.open(arguments.corpus, "rt", encoding="utf-8") as lines:
        records = (record for record in map(json.loads, lines) if crc32(record["id"].encode()) % 5)
        labelled = [(record, page) for record in records if (page := _example(record))]
    made_up = enumerate(constructed_pages(_CONSTRUCTED_PAGES, seed=0))
    constructed = [
        page for n, (markup, gold, _) in made_up if (page := example(n // 10, markup, gold, _CONSTRUCTED_WEIGHT))
    ]
    if arguments.folds:
        _cross_validate(labelled, constructed, arguments.folds)
    else:
        _fit(labelled, constructed).save(arguments.output)


def _example(record: dict[str, Any]) -> Example | None:
    site = crc32((urlsplit(record["url"] or "").hostname or record["id"]).encode())
    # The gold text of a long thread or manual page often covers only its start.
    may_stop_early = record["label"] in ("forum", "documentation")
    return example(site, record.pop("html"), record["gold"], may_stop_early=may_stop_early)


def _fit(labelled: Labelled, constructed: list[Example]) -> Model:
    random = Random(0)
    short = [shortened(page, random) for record, page in labelled if record["label"] == "article"]
    return fit([page for _, page in labelled] + constructed, short)


def _cross_validate(labelled: Labelled, constructed: list[Example], folds: int) -> None:
    scores = defaultdict(list)
    for fold in range(folds):
        # The low bits of a site's number choose the folds within `fit`.
        held_out = [(page.site >> 8) % folds == fold for _, page in labelled]
        model = _fit([pair for pair, held in zip(labelled, held_out, strict=True) if not held], constructed)
        for record, page in compress(labelled, held_out):
            layout = page.features.layout
            text = "\n".join(layout.block_texts(choose(model.chances(page.features), layout.lengths).nonzero()[0]))
            for group in ("all", record["label"]):
                scores[group].append(text_f1(text, record["gold"]))
    for group, values in sorted(scores.items()):
        print(f"{group:15} {mean(values):.3f}  ({len(values)} pages)")


if __name__ == "__main__":
    main()
