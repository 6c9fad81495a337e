"""Topic-driven crawling: cosine to the topic's terms, and the best links first."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from crawler.strategies.base import Follow, Strategy, Verdict, Visit
from extractor import tokenize

_THRESHOLD = 0.1


class TopicalStrategy(Strategy):
    @cached_property
    def _topic(self) -> Counter[str]:
        return Counter(tokenize(" ".join(self.crawl.options.keywords)))

    def judge(self, visits: Sequence[Visit]) -> list[Verdict]:
        return [self._verdict(visit) for visit in visits]

    def _verdict(self, visit: Visit) -> Verdict:
        if visit.page is None:
            return Verdict()
        score, least = self._cosine(visit.page.term_counts), self.crawl.options.min_score
        follow = [Follow(url, score) for url in visit.links]
        return Verdict(score, score >= (_THRESHOLD if least is None else least), follow=follow)

    def _cosine(self, counts: Mapping[str, int]) -> float:
        product = sum(weight * counts.get(term, 0) for term, weight in self._topic.items())
        return product / (math.hypot(*counts.values()) * math.hypot(*self._topic.values()) or 1)
