"""The strategies, and which one a crawl's options call for."""

from crawler.crawl import Crawl
from crawler.strategies.base import Strategy


def strategy_for(crawl: Crawl) -> Strategy:
    # Imported on demand: a crawl pays only for the strategy that it uses.
    if crawl.options.is_structural:
        from crawler.strategies.structural import StructuralStrategy

        return StructuralStrategy(crawl)
    if crawl.options.has_topic:
        from crawler.strategies.topical import TopicalStrategy

        return TopicalStrategy(crawl)
    return Strategy(crawl)
