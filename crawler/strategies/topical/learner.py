"""A round of learning, done by whichever worker finds it due: fit, publish, rescore links, judge pages again."""

import time
from collections.abc import Collection, Iterable, Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace

from classifier.topics.arrays import Floats, Mask, Table, joined
from classifier.topics.learning import RECENT_PAGES, Lesson, Model, learn
from classifier.topics.observations import Observation
from classifier.topics.relevance import THRESHOLD
from classifier.topics.relevance_fitting import Mark
from crawler.crawl import Crawl
from crawler.steps import steps
from crawler.strategies.topical.judge import PageJudge
from crawler.strategies.topical.memory import Memory, State
from crawler.strategies.topical.stored import StoredPages

_TIME_SHARE = 1 / 25  # of a crawl's time, what learning may take once the crawl is large
_MOST_MARKS = 200  # the latest ones teach the model; all hold for their own pages
_MOST_JUDGED_AGAIN = 2000
_SWEEP_TOLERANCE = 0.1
_DRY_SHARE, _PATIENCE = 0.005, 600


class Learner:
    def __init__(self, crawl: Crawl, judge: PageJudge, memory: Memory, requested: Collection[str]) -> None:
        self._crawl, self._judge, self._memory, self._requested = crawl, judge, memory, requested
        self.stored = StoredPages(crawl, judge, memory.stamp)
        # Then no request is wasted, so the order of links matters little and no harvest dries up.
        self.keeps_all = crawl.options.min_score == 0
        self.requests = 0
        self._state: State | None = None

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = self._memory.load() or State(Model.untrained(self._judge.description))
        return self._state

    @property
    def floor(self) -> float:
        return self._state.floor if self._state else 0.0

    def catch_up(self, requests: int = 0) -> None:
        """Count some requests, and take up the latest model."""
        self.requests, version = self._memory.count(requests)
        if version and version != self.state.version:
            self._state = None
        if self.requests - requests < self.state.learned_at:  # Redis has lost its count
            self.requests, _ = self._memory.count(self.state.learned_at - self.requests + requests)

    def wants(self, order: int) -> bool:
        """Whether a page will still be among the latest at the next round."""
        return order > self.state.due_at - RECENT_PAGES

    def learn_if_due(self) -> None:
        self.catch_up()
        if self.requests >= self.state.due_at:
            with self._memory.turn(wait=False) as is_mine:
                self.catch_up()
                if is_mine and self.requests >= self.state.due_at:
                    self._learn(is_crawling=True)

    def conclude(self, tolerance: float, *, only_if_new: bool = False) -> None:
        """Learn from all there is, and judge every stored page again."""
        with self._memory.turn(wait=True):
            self.catch_up()
            if not only_if_new or (self.requests > self.state.learned_at and self.wants(self.requests)):
                self._learn(is_crawling=False)
        self.stored.judge_all(self.state, tolerance)

    def set_priorities(self, changes: Iterable[tuple[str, float]]) -> None:
        """Entry points keep their place at the head of the queue."""
        for some in steps((change for change in changes if change[0] not in self._requested), 5000):
            priorities = dict(some)
            for entry_point in self._crawl.store.entry_points.find({"_id": {"$in": list(priorities)}}, {"_id": 1}):
                del priorities[entry_point["_id"]]
            self._crawl.frontier.set_priorities(priorities.items())

    def _learn(self, *, is_crawling: bool) -> None:
        started, old = time.perf_counter(), self.state
        sample = self._memory.sample()
        marked = list(self._memory.marks.find().sort("at", -1))
        digests = self.stored.digests([mark["_id"] for mark in marked[:_MOST_MARKS]]) if marked else {}
        marks = {m["key"]: Mark(digests[m["_id"]], m["relevant"]) for m in marked if m["_id"] in digests}
        lesson = learn(self._judge.description, sample, marks)
        sent = self._rescore(lesson, [page for page in sample if page.order > old.learned_before])
        self._memory.forget({page.key for page in sample} - lesson.retained)

        state = replace(
            old,
            model=lesson.model,
            version=time.time_ns(),
            learned_at=self.requests,
            learned_before=old.learned_at,
            floor=self._floor(lesson),
            revision=self._crawl.revision,
            marks={int(mark["key"]): mark["relevant"] for mark in marked},
        )
        fresh = self.requests - old.learned_at
        if not is_crawling or old.revision != state.revision or self._bears_fruit(sample[-RECENT_PAGES:], lesson.model):
            state.fruitful_at = self.requests
        elif self.requests - old.fruitful_at >= _PATIENCE:
            self._crawl.frontier.halt("its harvest dried up: next to nothing relevant in the latest requests")
            state.fruitful_at = self.requests  # for when it is run again
        if is_crawling and not self.keeps_all:
            state.swept_to = self.stored.judge_next(state, min(2 * fresh + 8, _MOST_JUDGED_AGAIN), _SWEEP_TOLERANCE)
        state.clock = time.time()
        rate = fresh / max(state.clock - old.clock, 1e-3)
        state.due_at = self.requests + self._interval(rate * (time.perf_counter() - started) / _TIME_SHARE)
        self._memory.save(state, sent)
        self._state = state

    def _interval(self, affordable: float) -> int:
        """Requests until the next round: few at first, whatever it costs, and later as few as time allows."""
        seen = self.requests
        if self.keeps_all:
            return max(100, int(min(7 * seen, 4 * affordable)))
        return max(1, int(min(max(seen / 32, seen**2 / 16_000), affordable)))

    def _rescore(self, lesson: Lesson, lately: Sequence[Observation]) -> Table:
        """Tell the frontier of the priorities that have moved. Returns those that it then has."""
        new = lesson.priorities
        old = self._memory.load_priorities().look_up(lesson.keys, -1.0)
        # A page offers its links with priorities of its own.
        offered = np.isin(lesson.keys, joined([page.targets[page.described] for page in lately], np.int64))
        higher = np.maximum(new, old)
        slack = np.where(higher >= _ranked(new, 50 + self.requests // 4), 0.03, 0.3)
        moved: Mask = offered | (np.abs(new - old) > slack * higher)
        self.set_priorities(compress(zip(lesson.urls, new.tolist(), strict=True), moved.tolist()))
        return Table(lesson.keys, np.where(moved, new, old).astype(np.float32))

    def _floor(self, lesson: Lesson) -> float:
        """The tighter the budget, the better it is to wait for a good link's host than to ask an idle one."""
        budget = self._crawl.options.max_pages
        if self.keeps_all or not budget:
            return 0.0
        waiting = np.array([url not in self._requested for url in lesson.urls], np.bool_)
        left = max(0, budget - self._crawl.frontier.state().requests)
        return _ranked(lesson.priorities[waiting], 2 + left // 20)

    def _bears_fruit(self, latest: Sequence[Observation], model: Model) -> bool:
        if self.keeps_all or not latest or latest[-1].depth == 0:  # entry points are always fetched
            return True
        keys = np.array([page.key for page in latest], np.int64)
        scores = model.relevance.scores([page.digest for page in latest], keys).max(axis=1)
        return bool(np.mean(scores >= min(self._judge.threshold, THRESHOLD)) >= _DRY_SHARE)


def _ranked(priorities: Floats, rank: int) -> float:
    """The priority that so many links exceed, or 0 if there are no more than that."""
    return float(-np.partition(-priorities, rank)[rank]) if rank < len(priorities) else 0.0
