"""Crawling by a pattern.

The collection `trail` has, for each URL, the steps at which rules have `offered` it and those that it has `taken`.
A URL is fetched once; if it is offered at another step afterwards, `catch_up` takes that step from the stored page.
"""

from collections.abc import Iterable, Mapping, Sequence

from pymongo import UpdateOne

from classifier.templates.pattern import ENTRY, LISTED, TARGET, Pattern, steps_taken
from classifier.templates.records import read_record
from classifier.templates.template import LIKE
from crawler.crawl import Crawl
from crawler.frontier.links import Entry, Link
from crawler.steps import steps
from crawler.store.changes import setting
from crawler.strategies.base import Follow, Verdict, Visit
from crawler.strategies.structural.sights import BATCH, FORMAT, Sight, Sights
from crawler.strategies.structural.topic import TopicFilter
from dedup.urls import url_hash

# Targets first, so that a crawl with a budget spends it on them and the queue stays short.
_TARGET_PRIORITY, _ROUTE_PRIORITY = 0.9, 0.6
_REMEMBERED = 200_000
_OWED = {"$expr": {"$not": {"$setIsSubset": ["$offered", {"$ifNull": ["$taken", []]}]}}}


def rule_name(step: str, number: int) -> str:
    return f'rule {number} of step "{step}"'


class Follower:
    def __init__(self, crawl: Crawl, pattern: Pattern) -> None:
        self._crawl, self.pattern = crawl, pattern
        self._sights = Sights(crawl, pattern.host)
        self.trail = crawl.store.collection("trail")
        self._topic = TopicFilter(crawl)
        self._offered: set[tuple[str, str]] = set()
        self._rule_names = {
            id(rule): rule_name(name, number)
            for name, step in pattern.steps.items()
            for number, rule in enumerate(step.rules, 1)
        }

    def judge(self, visits: Sequence[Visit]) -> list[Verdict]:
        verdicts, marks = self._take_steps([self._sights.of_visit(visit) for visit in visits])
        self.trail.bulk_write(marks, ordered=False)
        return verdicts

    def offer(self, arrivals: Iterable[tuple[str, str]], depth: int = 1, parent: int = 0) -> None:
        """Note that each URL is due at a step."""
        if writes := [_offering(url, step, depth, parent) for url, step in arrivals]:
            self.trail.bulk_write(writes, ordered=False)

    def catch_up(self, *, may_fetch: bool, is_map_current: bool = False) -> bool:
        """Take the steps still owed by pages that were requested before. True if that has queued any link."""
        self.offer(((entry["_id"], ENTRY) for entry in self._crawl.store.entry_points.find()), depth=0)
        unknown: dict[str, Entry] = {}
        owed = list(self.trail.find(_OWED, ["depth", "parent"]))
        while owed:
            unknown |= {mark["_id"]: Entry(depth=mark["depth"], parent=mark["parent"]) for mark in owed}
            sights = self._sights.recall([mark["_id"] for mark in owed], is_map_current=is_map_current)
            onward = set()
            for some in steps(sights, BATCH):
                onward |= self._judge_again(some)
                for sight in some:
                    del unknown[sight.url]
            chunks = steps(onward - unknown.keys(), 1000)
            owed = [mark for urls in chunks for mark in self.trail.find({"_id": {"$in": urls}} | _OWED)]
        if may_fetch:  # `again`, for a page of which the store has kept nothing
            self._crawl.frontier.add([Link(url, _ROUTE_PRIORITY, entry, again=True) for url, entry in unknown.items()])
        return may_fetch and bool(unknown)

    def _judge_again(self, sights: Sequence[Sight]) -> set[str]:
        """Returns the URLs that these pages lead to."""
        verdicts, marks = self._take_steps(sights)
        judgements = ({"score": each.score, "kept": each.kept, "topics": each.topics} | each.extra for each in verdicts)
        pairs = zip(sights, judgements, strict=True)
        if updates := [UpdateOne({"_id": sight.url}, setting(fields)) for sight, fields in pairs if sight.stored]:
            self._crawl.store.pages.bulk_write(updates, ordered=False)
        self.trail.bulk_write(marks, ordered=False)  # last, so that a crash leaves the steps owed
        redirects = {sight.redirect for sight in sights if sight.redirect}
        return redirects | {follow.url for verdict in verdicts for follow in verdict.follow}

    def _take_steps(self, sights: Sequence[Sight]) -> tuple[list[Verdict], list[UpdateOne]]:
        """Judge the pages and offer their links. Returns the verdicts, and the updates that mark the steps taken."""
        found = self.trail.find({"_id": {"$in": [sight.url for sight in sights]}}, ["offered"])
        offered = {mark["_id"]: mark["offered"] for mark in found}
        offers: dict[tuple[str, str], UpdateOne] = {}
        verdicts, marks = [], []
        for sight in sights:
            arrivals = {*offered.get(sight.url, ()), *([ENTRY] if sight.depth == 0 else [])}
            verdict, onward, rules = self._take(sight, arrivals)
            depth, key = sight.depth + (sight.redirect is None), url_hash(sight.url)
            offers |= {offer: _offering(*offer, depth, key) for offer in onward if offer not in self._offered}
            verdicts.append(verdict)
            marks.append(_taking(sight, arrivals, verdict.score, rules))
        if offers:
            self.trail.bulk_write(list(offers.values()), ordered=False)
        if len(self._offered) > _REMEMBERED:
            self._offered.clear()
        self._offered.update(offers)
        self._topic.narrow(sights, verdicts)
        return verdicts, marks

    def _take(self, sight: Sight, arrivals: set[str]) -> tuple[Verdict, Iterable[tuple[str, str]], set[str]]:
        """A page's verdict, the URLs that it leads to with their steps, and the rules that found any."""
        if sight.redirect:
            return Verdict(), [(sight.redirect, step) for step in arrivals], set()
        likeness = self.pattern.likeness(sight.layout.traits, LISTED in arrivals) if sight.layout.traits else 0.0
        onward: dict[tuple[str, str], None] = {}
        rules = set()
        for step in steps_taken(arrivals, likeness >= LIKE):
            for url, rule in self.pattern.follow(step, sight.layout.links, self._sights.address):
                onward[url, rule.arrival] = None
                rules.add(self._rule_names[id(rule)])
        follow = [Follow(url, _TARGET_PRIORITY if to in (TARGET, LISTED) else _ROUTE_PRIORITY) for url, to in onward]
        return Verdict(likeness, likeness >= LIKE, follow=follow, extra=self._record(sight, likeness)), onward, rules

    def _record(self, sight: Sight, likeness: float) -> dict[str, Mapping[str, str]]:
        page = sight.page if likeness >= LIKE and self.pattern.fields else None
        tree = page.tree if page else None
        return {"fields": {} if tree is None else read_record(tree, self.pattern.fields)}


def _offering(url: str, step: str, depth: int, parent: int) -> UpdateOne:
    first = {"format": FORMAT, "depth": depth, "parent": parent}
    return UpdateOne({"_id": url}, {"$addToSet": {"offered": step}, "$setOnInsert": first}, upsert=True)


def _taking(sight: Sight, arrivals: set[str], likeness: float, rules: set[str]) -> UpdateOne:
    # Once a page has been checked leniently, or has passed, arriving as a target again would change nothing.
    implied = {TARGET, LISTED} if likeness >= LIKE or LISTED in arrivals else set()
    outcome = {"taken": sorted(arrivals | implied), "rules": sorted(rules), "likeness": likeness}
    first = {"format": FORMAT, "depth": sight.depth, "parent": 0, "offered": []}
    update = {"$set": outcome | {"is_page": bool(sight.layout.traits)}, "$setOnInsert": first}
    return UpdateOne({"_id": sight.url}, update, upsert=True)
