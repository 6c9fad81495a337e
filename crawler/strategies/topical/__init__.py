"""Topic-driven crawling. The models are in `classifier.topics`; docs/topics.md describes the whole."""

from crawler.strategies.topical.judge import PageJudge
from crawler.strategies.topical.strategy import TopicalStrategy

__all__ = ["PageJudge", "TopicalStrategy"]
