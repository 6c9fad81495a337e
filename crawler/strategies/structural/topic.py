"""An added topic, or a least score, narrows the targets that are kept."""

from collections.abc import Sequence

from crawler.crawl import Crawl
from crawler.strategies.base import Verdict
from extractor import Page


class TopicFilter:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl

    def narrow(self, pages: Sequence[Page | None], verdicts: Sequence[Verdict]) -> None:
        if (least := self._crawl.options.min_score) is not None:
            for verdict in verdicts:
                verdict.kept = verdict.score >= least
