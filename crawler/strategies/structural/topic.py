"""An added topic, or a least score, narrows the targets that are kept."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from crawler.crawl import Crawl
from crawler.strategies.base import Verdict
from crawler.strategies.structural.sights import Sight
from extractor import Page

if TYPE_CHECKING:
    from crawler.strategies.topical import PageJudge


class TopicFilter:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl

    def prepare(self) -> None:
        """Raises UsageError if the topic cannot be used."""
        if self._crawl.options.has_topic:
            self._judge.prepare()

    def narrow(self, sights: Sequence[Sight], verdicts: Sequence[Verdict]) -> None:
        """With a topic, a target's score becomes its relevance, and that of any other page 0."""
        options = self._crawl.options
        if not options.has_topic:
            for verdict in verdicts if options.min_score is not None else ():
                verdict.kept = verdict.score >= (options.min_score or 0)
            return
        pairs = zip(sights, verdicts, strict=True)
        targets = [(page, verdict) for sight, verdict in pairs if verdict.kept and (page := sight.page)]
        for verdict in verdicts:
            verdict.score, verdict.kept = 0.0, False
        if targets:
            like = [page for page, _ in targets]
            for (_, verdict), judgement in zip(targets, self._judge.judge(like, self._labels(like)), strict=True):
                verdict.score, verdict.kept, verdict.topics = judgement

    def _labels(self, pages: Sequence[Page]) -> list[dict[str, float]]:
        model = self._crawl.model if self._crawl.options.keep else None
        return (
            [dict(zip(model.labels, row, strict=True)) for row in model.probabilities(pages).tolist()] if model else []
        )

    @cached_property
    def _judge(self) -> "PageJudge":
        from crawler.strategies.topical import PageJudge  # most structure-driven crawls never need it

        return PageJudge(self._crawl)
