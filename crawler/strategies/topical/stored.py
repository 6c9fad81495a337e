"""Judging stored pages again. Each keeps its digest, so that only a change of topic has them read a second time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from pymongo import UpdateOne

from classifier.topics.arrays import Keys, pack, unpack
from classifier.topics.description import Digest
from crawler.crawl import Crawl
from crawler.duplicate_groups import settle_groups
from crawler.servers.connections import Document
from crawler.sources import analysed
from crawler.steps import steps
from crawler.store.changes import setting
from crawler.strategies.topical.judge import Judgement, PageJudge
from crawler.strategies.topical.memory import State
from extractor import Page

_FIELDS = ["key", "score", "kept", "topics", "topic_digest", "topic_stamp"]
_JUDGEABLE = {"status": "fetched", "pruned": {"$ne": True}}
_PAGES_PER_STEP, _ORIGINALS_PER_STEP = 500, 32


class StoredPages:
    def __init__(self, crawl: Crawl, judge: PageJudge, stamp: str) -> None:
        self._crawl, self._judge, self._stamp = crawl, judge, stamp
        self._pages = crawl.store.pages

    def fields(self, digest: Digest) -> dict[str, Any]:
        return {"topic_digest": pack(digest), "topic_stamp": self._stamp}

    def judge_all(self, state: State, tolerance: float) -> None:
        """A score that has moved by less than `tolerance`, and changes no verdict, is not worth a write."""
        for documents in steps(self._pages.find(_JUDGEABLE, _FIELDS).hint("_id_"), _PAGES_PER_STEP):
            self._judge_again(documents, state, tolerance)

    def judge_next(self, state: State, count: int, tolerance: float) -> str:
        """Judge the pages whose turn it is. Returns the URL after which to go on."""
        found = self._pages.find({"_id": {"$gt": state.swept_to}, **_JUDGEABLE}, _FIELDS)
        documents = list(found.sort("_id").hint("_id_").limit(count))
        for some in steps(documents, _PAGES_PER_STEP):
            self._judge_again(some, state, tolerance)
        return str(documents[-1]["_id"]) if len(documents) == count else ""

    def digests(self, urls: Sequence[str]) -> dict[str, Digest]:
        return self._digests(list(self._pages.find({"_id": {"$in": list(urls)}, "status": "fetched"}, _FIELDS)))

    def replace_digests(self, digests: Mapping[str, Digest]) -> None:
        if digests:
            self._pages.bulk_write([UpdateOne({"_id": url}, setting(self.fields(d))) for url, d in digests.items()])

    def read(self, urls: Sequence[str]) -> Iterator[tuple[Page, Digest]]:
        """Those of the pages whose originals are still there, analysed anew."""
        model = self._crawl.model if self._crawl.options.keep else None
        for some in steps(urls, _ORIGINALS_PER_STEP):
            pages = [page for content in self._crawl.store.read_originals(some) if (page := analysed(content).page)]
            rows = model.probabilities(pages).tolist() if model and pages else [[]] * len(pages)
            for page, row in zip(pages, rows, strict=True):
                labels = dict(zip(model.labels, row, strict=True)) if model else {}
                yield page, self._judge.description.digest(page, labels)

    def _digests(self, documents: Sequence[Document]) -> dict[str, Digest]:
        digests = {
            d["_id"]: unpack(d["topic_digest"], Digest) for d in documents if d.get("topic_stamp") == self._stamp
        }
        renewed = {
            page.url: digest for page, digest in self.read([d["_id"] for d in documents if d["_id"] not in digests])
        }
        self.replace_digests(renewed)
        return digests | renewed

    def _judge_again(self, documents: Sequence[Document], state: State, tolerance: float) -> None:
        digests = self._digests(documents)
        documents = [document for document in documents if document["_id"] in digests]
        keys: Keys = np.array([document["key"] for document in documents], np.int64)
        scores = state.model.relevance.scores([digests[document["_id"]] for document in documents], keys)
        writes, turned = [], []
        for document, judgement in zip(documents, self._judge.judgements(scores), strict=True):
            score, kept, topics = judgement = as_marked(judgement, document["key"], state.marks)
            if kept != document["kept"]:
                turned.append(document["_id"])
            elif topics == document["topics"] and abs(score - document["score"]) <= tolerance:
                continue
            writes.append(UpdateOne({"_id": document["_id"], **_JUDGEABLE}, setting(judgement._asdict())))
        if writes:
            self._pages.bulk_write(writes, ordered=False)
        settle_groups(self._pages, turned)


def as_marked(judgement: Judgement, key: int, marks: Mapping[int, bool]) -> Judgement:
    """A user's word on a page overrules the model's."""
    if key not in marks:
        return judgement
    return Judgement(1.0, True, judgement.topics) if marks[key] else Judgement(0.0, False, [])
