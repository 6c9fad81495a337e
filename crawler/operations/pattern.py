"""The navigation pattern of a structure-driven crawl."""

from typing import Any

import msgspec

from crawler.crawl import Crawl
from crawler.errors import NotFoundError
from crawler.strategies.structural.state import load_state


def navigation_pattern(crawl: Crawl) -> dict[str, Any]:
    """The pattern as the content of the JSON file that `--pattern` reads."""
    if not crawl.options.is_structural:
        raise NotFoundError(f"'{crawl.name}' has no pattern: only a crawl with --like or --pattern has one")
    pattern = load_state(crawl.store).pattern
    if pattern is None:
        reason = crawl.frontier.state().failure or "it has not finished mapping the site"
        raise NotFoundError(f"'{crawl.name}' has no pattern yet: {reason}")
    document: dict[str, Any] = msgspec.to_builtins(pattern)
    return document
