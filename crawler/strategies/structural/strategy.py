"""The strategy of `--like` and `--pattern`: map the site if there is no pattern yet, then follow it."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from classifier.templates.pattern import LISTED, TARGET, BadPattern, Pattern, read_pattern
from classifier.templates.template import LIKE
from crawler.crawl import Crawl
from crawler.errors import TopichoundError, UsageError
from crawler.options import Asset, CrawlOptions
from crawler.store.changes import setting
from crawler.strategies.base import Follow, Strategy, Verdict, Visit
from crawler.strategies.structural.following import Follower
from crawler.strategies.structural.health import breakage, idle_rule_warnings, script_warning
from crawler.strategies.structural.mapping import Findings, Mapper
from crawler.strategies.structural.state import State, load_state, save_state
from crawler.strategies.structural.topic import TopicFilter

logger = logging.getLogger(__name__)

_SCOPE_OPTIONS = ("include", "exclude", "max_depth")
_JUDGING_OPTIONS = ("keywords", "examples", "counter_examples", "topics", "model", "keep", "min_score")
_CANNOT_FOLLOW = "the pattern cannot be followed: {}"
_NOT_KEPT = setting({"kept": False, "score": 0.0, "topics": [], "fields": {}})


class StructuralStrategy(Strategy):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._follower: Follower | None = None

    def prepare(self, previous: CrawlOptions | None) -> None:
        options, store = self.crawl.options, self.crawl.store
        before = previous or CrawlOptions()

        def differs(*names: str) -> bool:
            return any(getattr(options, name) != getattr(before, name) for name in names)

        is_new_sample = options.like and (differs("like") or (differs("counter_examples") and not options.has_topic))
        if options.pattern and options.like and differs("pattern") and differs("like"):
            raise UsageError("give --like to learn a pattern or --pattern to follow one, not both")
        TopicFilter(self.crawl).prepare()
        if options.pattern and (differs("pattern") or (differs("like") and not options.like)):
            self._start_over(State(False, self._read_file(options.pattern)))
        elif is_new_sample or (options.like and not options.pattern and differs("pattern", *_SCOPE_OPTIONS)):
            # What the store can give again is read again, since it may be newer and the bounds may be others.
            store.collection("map").delete_many({"only_copy": False})
            self._start_over(State(is_mapping=True))
        elif differs(*_SCOPE_OPTIONS, *_JUDGING_OPTIONS):
            store.collection("trail").update_many({}, {"$set": {"taken": []}})

    def judge(self, visits: Sequence[Visit]) -> list[Verdict]:
        try:
            return (self._current_follower() or self._mapper).judge(visits)
        except BadPattern as error:
            self.crawl.frontier.halt(_CANNOT_FOLLOW.format(error))
            return [Verdict() for _ in visits]

    def follow_listed(self, titles: Mapping[str, str]) -> Sequence[Follow]:
        return ()

    def finish(self) -> None:
        try:
            if halt := self.crawl.frontier.state().halt:
                raise TopichoundError(halt)
            follower = self._current_follower()
            if follower is None:
                self._advance_mapping()
            elif not follower.catch_up(may_fetch=True) or self.crawl.frontier.state().queued:
                self._check(follower.pattern)
        except BadPattern as error:
            raise TopichoundError(_CANNOT_FOLLOW.format(error)) from None

    def explain(self, url: str) -> dict[str, Any]:
        mark = self.crawl.store.collection("trail").find_one(url)
        if mark is None:
            is_mapped = self.crawl.store.collection("map").find_one(url, ["_id"])
            return {"structure": "fetched to map the site" if is_mapped else "no rule of the pattern leads to it"}
        return {"reached_as": mark["offered"], "likeness": mark.get("likeness"), "leads_on_by": mark.get("rules")}

    def describe(self) -> dict[str, Any]:
        state, store = load_state(self.crawl.store), self.crawl.store
        has_ended = self.crawl.frontier.state().status == "ended"
        return {
            "structure": "mapping the site" if state.is_mapping else "following its pattern",
            "like_pages": store.collection("trail").count_documents({"likeness": {"$gte": LIKE}})
            if state.pattern
            else None,
            "warnings": self._warnings(state.pattern) if state.pattern and has_ended else [],
        }

    @cached_property
    def _mapper(self) -> Mapper:
        return Mapper(self.crawl)

    def _current_follower(self) -> Follower | None:
        """None while the site is being mapped. Any worker may end that, so until then the store is asked each time."""
        if self._follower is None:
            state = load_state(self.crawl.store)
            if state.pattern and not state.is_mapping:
                self._follower = Follower(self.crawl, state.pattern)
        return self._follower

    def _advance_mapping(self) -> None:
        try:
            findings = self._mapper.advance()
        except TopichoundError as error:
            self.crawl.store.pages.update_many({"kept": True}, _NOT_KEPT)
            raise TopichoundError(
                "; ".join(filter(None, [str(error), script_warning(self.crawl, anywhere=True)]))
            ) from None
        if findings:
            self._collect(findings)

    def _collect(self, findings: Findings) -> None:
        """Judge the mapped pages as a crawl by the pattern would, and keep the targets that it misses too."""
        follower = Follower(self.crawl, findings.pattern)
        self._start_over(State(is_mapping=True))
        likeness = findings.likeness
        missed = (url for url in likeness.targets - findings.walk.kept if "#" not in url)
        follower.offer((url, TARGET if url in likeness.self_evident else LISTED) for url in missed)
        save_state(self.crawl.store, State(not findings.is_final, findings.pattern))
        if not follower.catch_up(may_fetch=findings.is_final, is_map_current=True):
            self._warn(findings.pattern)

    def _start_over(self, state: State) -> None:
        store = self.crawl.store
        store.collection("trail").delete_many({})
        store.pages.update_many({"status": "fetched", "$or": [{"kept": True}, {"score": {"$ne": 0}}]}, _NOT_KEPT)
        save_state(store, state)

    def _check(self, pattern: Pattern) -> None:
        has_run_its_course = not self.crawl.frontier.state().queued
        could_enter = self.crawl.store.collection("trail").find_one({"is_page": True}, ["_id"])
        if has_run_its_course and could_enter and (cause := breakage(self.crawl, pattern)):
            advice = (
                script_warning(self.crawl, anywhere=True) or "if it was redesigned, learn a new pattern with --like"
            )
            raise TopichoundError(f"the pattern does not fit the site: {cause}; {advice}")
        self._warn(pattern)

    def _warn(self, pattern: Pattern) -> None:
        for warning in self._warnings(pattern):
            logger.warning("%s", warning)

    def _warnings(self, pattern: Pattern) -> list[str]:
        warnings = [script_warning(self.crawl, anywhere=False)]
        if not self.crawl.frontier.state().queued:
            warnings += idle_rule_warnings(self.crawl, pattern)
        elif load_state(self.crawl.store).is_mapping:
            warnings.append("the mapping was cut short, so the pattern may miss targets; run the crawl again with room")
        return [warning for warning in warnings if warning]

    def _read_file(self, asset: Asset) -> Pattern:
        try:
            return read_pattern(self.crawl.store.read_asset(asset).body)
        except BadPattern as error:
            raise UsageError(f"{asset.name}: {error}") from None
