"""The strategy of a crawl with a topic."""

import json
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from classifier.topics.arrays import Floats
from classifier.topics.graph import Graph
from classifier.topics.observations import MOST_LINKS, Observation, Observer
from crawler.crawl import Crawl
from crawler.errors import NotFoundError, UsageError
from crawler.frontier.leases import NO_LIMIT
from crawler.options import CrawlOptions
from crawler.scope import Scope, site_of
from crawler.steps import steps
from crawler.store.changes import setting
from crawler.strategies.base import Follow, Strategy, Verdict, Visit
from crawler.strategies.topical import reports
from crawler.strategies.topical.judge import PageJudge, topic_stamp
from crawler.strategies.topical.learner import Learner
from crawler.strategies.topical.memory import Memory
from crawler.strategies.topical.stored import as_marked
from crawler.worker.targets import Targets
from dedup.urls import url_hash
from extractor import Link

_UNSCORED = 0.02  # the priority of a link that the model has not seen
_FINAL_TOLERANCE, _KEEPING_ALL_TOLERANCE = 0.02, 0.2
_LEARNED_FROM_LISTING = 2  # parts of MOST_LINKS
_REPORT_LIFE = 20  # times as long as it took
_RESTART_LATEST, _RESTART_BEST = 400, 200


class TopicalStrategy(Strategy):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._judge = PageJudge(crawl)
        self._memory = Memory(crawl, self.prefix)
        self._learner = Learner(crawl, self._judge, self._memory, self.requested)
        self._report = f"{self.prefix}report:{crawl.revision}"
        self._counted, self._counted_at = 0, time.monotonic()

    @cached_property
    def _observer(self) -> Observer:
        return Observer(url_hash, site_of, self._judge.description.embed)

    def prepare(self, previous: CrawlOptions | None) -> None:
        self._judge.prepare()
        if previous is None:
            return
        if previous.is_structural or topic_stamp(previous) != self._memory.stamp:
            self._start_over()
        elif previous.min_score != self.crawl.options.min_score:
            self._learner.stored.judge_all(self._learner.state, 0.0)

    def window(self) -> int:
        if self._learner.keeps_all:
            return NO_LIMIT
        requests = self._learner.requests
        if requests != self._counted:
            self._counted, self._counted_at = requests, time.monotonic()
        # A large budget can spare a few more, and two hosts that do not answer must not hold up the rest.
        stalled = int(time.monotonic() - self._counted_at) // 2
        return max(2, requests // 32, requests**2 // 32_000, min(16, self.crawl.options.max_pages // 1000)) + stalled

    def floor(self) -> float:
        return self._learner.floor

    def judge(self, visits: Sequence[Visit]) -> list[Verdict]:
        learner = self._learner
        learner.catch_up(len(visits))
        self.requested.update(visit.url for visit in visits)
        first = learner.requests - len(visits) + 1
        observations = [self._observe(visit, order) for order, visit in enumerate(visits, first)]
        self._memory.add([page for page in observations if learner.wants(page.order)])

        state, pages = learner.state, [page for page in observations if page.redirect is None]
        scores = state.model.relevance.scores([page.digest for page in pages])
        priorities = self._priorities(pages, scores)
        judgements = iter(self._judge.judgements(scores))
        verdicts = []
        for visit, page in zip(visits, observations, strict=True):
            if page.redirect is not None:
                verdicts.append(Verdict())
                continue
            extra = learner.stored.fields(page.digest) | {"order": page.order}
            if visit.key in state.marks:
                extra["feedback"] = state.marks[visit.key]
            # A link that is not described has been before, and the next round weighs all its sightings.
            rest = _UNSCORED if len(visit.links) > MOST_LINKS else 0.0
            follow = [Follow(url, priorities.get(url, rest)) for url in visit.links if url not in self.requested]
            verdicts.append(Verdict(*as_marked(next(judgements), visit.key, state.marks), follow, extra))
        return verdicts

    def follow_listed(self, titles: Mapping[str, str]) -> Sequence[Follow]:
        """A sitemap or a feed counts as a page that has links and no text."""
        self._learner.catch_up()
        nothing = self._judge.description.digest(None)
        priorities: dict[str, float] = {}
        for part, urls in enumerate(steps((url for url in titles if url not in self.requested), MOST_LINKS)):
            links = [Link(url, titles[url], "", "listing", "main", "listing") for url in urls]
            page = self._observer.observe(urls[0] + "#listing", 1, nothing, {u: [n] for n, u in enumerate(urls)}, links)
            page.order = self._learner.requests
            if part < _LEARNED_FROM_LISTING and self._learner.wants(page.order):
                self._memory.add([page])
            priorities |= self._priorities([page], np.zeros((1, 1)))
        return [Follow(url, priorities.get(url, 0.0)) for url in titles]

    def tend(self) -> None:
        self._learner.learn_if_due()

    def finish(self) -> None:
        tolerance = _KEEPING_ALL_TOLERANCE if self._learner.keeps_all else _FINAL_TOLERANCE
        self._learner.conclude(tolerance, only_if_new=True)
        self.redis.delete(self._report)

    def feedback(self, url: str, relevant: bool | None) -> None:
        """Mark a stored page, or with None withdraw its mark. The model learns, and all pages are judged again."""
        pages = self.crawl.store.pages
        page = pages.find_one({"_id": url, "status": "fetched"}, ["key", "pruned"])
        if page is None:
            raise NotFoundError(f"the crawl '{self.crawl.name}' has not stored {url}")
        if page.get("pruned"):
            raise UsageError(f"{url} has been pruned, so there is nothing to learn from")
        if relevant is None:
            self._memory.marks.delete_one({"_id": url})
        else:
            mark = {"key": page["key"], "relevant": relevant, "at": datetime.now(UTC)}
            self._memory.marks.replace_one({"_id": url}, mark, upsert=True)
        pages.update_one({"_id": url}, setting({"feedback": relevant}))
        self._learner.conclude(_FINAL_TOLERANCE)

    def revise_labels(self, labels: Mapping[str, Mapping[str, float]]) -> None:
        """Judge the stored pages again, some of them by new probabilities of the model's labels, given by URL."""
        stored, sample = self._learner.stored, {page.key: page for page in self._memory.sample()}
        for urls in steps(labels, 1000):
            digests = stored.digests(urls)
            for url, digest in digests.items():
                digest.label_chance = self._judge.description.label_chance(labels[url])
            stored.replace_digests(digests)
            revised = {url_hash(url): digest for url, digest in digests.items()}
            self._memory.add([replace(sample[key], digest=revised[key]) for key in revised.keys() & sample.keys()])
        self._learner.conclude(0.0)

    def explain(self, url: str) -> dict[str, Any]:
        description, model = self._judge.description, self._learner.state.model
        reasons = reports.link_reasons(description, model, self._memory.sample(), url)
        for page, digest in self._learner.stored.read([url]):
            reasons = reports.score_reasons(description, model.relevance, page, digest) | reasons
        return reasons

    def describe(self) -> dict[str, Any]:
        """A dashboard asks every second, so an answer that was slow to work out is used again for a while."""
        started = time.perf_counter()
        if recent := self.redis.get(self._report):
            return dict(json.loads(cast(bytes, recent)))
        self._learner.catch_up()
        pages, relevance = self.crawl.store.pages, self._learner.state.model.relevance
        report = reports.harvest(pages, self._learner.requests) | reports.vocabulary(pages, self._judge, relevance)
        self.redis.set(
            self._report, json.dumps(report), px=1 + round(_REPORT_LIFE * 1000 * (time.perf_counter() - started))
        )
        return report

    def _observe(self, visit: Visit, order: int) -> Observation:
        digest = self._judge.description.digest(visit.page, visit.labels)
        links, in_full = visit.page.links if visit.page else [], self._learner.wants(order)
        page = self._observer.observe(
            visit.url, visit.depth, digest, visit.links, links, self.requested, in_full=in_full
        )
        page.order, page.is_duplicate = order, visit.duplicate_of is not None
        if visit.redirect and visit.redirect != visit.url:
            page.redirect = url_hash(visit.redirect)
        return page

    def _priorities(self, pages: Sequence[Observation], scores: Floats) -> dict[str, float]:
        if not any(page.urls for page in pages):
            return {}
        graph = Graph(pages)
        model = self._learner.state.model
        priorities = model.priorities(graph, model.forecast(graph, self._judge.description, scores))
        return dict(zip(graph.sighting_urls, priorities.tolist(), strict=True))

    def _start_over(self) -> None:
        """Learn a new topic from the stored pages, and put the queue in its order."""
        learner, pages, frontier = self._learner, self.crawl.store.pages, self.crawl.frontier
        self._memory.clear()
        learner.stored.judge_all(learner.state, 0.0)

        fetched = {"status": "fetched"}
        best = list(pages.find({**fetched, "kept": True}, ["parent"]).sort("score", -1).limit(_RESTART_BEST))
        latest = list(pages.find(fetched, ["_id"]).sort("$natural", -1).limit(_RESTART_LATEST))
        chosen = [
            {"_id": {"$in": [page["_id"] for page in best + latest]}},
            {"key": {"$in": [p["parent"] for p in best]}},
        ]
        documents = list(pages.find({"$or": chosen}, ["depth", "fetched_at"]).sort("fetched_at"))
        learner.catch_up()
        learner.catch_up(max(0, pages.estimated_document_count() - learner.requests))
        places = {d["_id"]: (order, d["depth"]) for order, d in enumerate(documents, learner.requests - len(documents))}
        targets = Targets(Scope(self.crawl.options, frontier.scope_items()))
        observations = []
        for page, digest in learner.stored.read(list(places)):
            order, depth = places[page.url]
            observations.append(self._observer.observe(page.url, depth, digest, targets.of_page(page)[1], page.links))
            observations[-1].order = order
        self._memory.add(observations)

        learner.set_priorities((url, _UNSCORED) for url, priority in list(frontier.queued()) if priority > _UNSCORED)
        learner.conclude(0.0)
