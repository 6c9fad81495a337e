"""A user's word on whether a stored page is on topic."""

from crawler.crawl import Crawl
from crawler.errors import UsageError
from crawler.seed_lists import entry_url
from crawler.strategies.topical import TopicalStrategy


def give_feedback(crawl: Crawl, url: str, relevant: bool | None) -> None:
    """Mark a page, or with None withdraw its mark. Running workers take up what is learned within a second."""
    if crawl.options.is_structural or not crawl.options.has_topic:
        raise UsageError(f"only a topic-driven crawl learns from feedback, and '{crawl.name}' is not one")
    TopicalStrategy(crawl).feedback(entry_url(url), relevant)
