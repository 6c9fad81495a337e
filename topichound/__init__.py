"""Topichound from Python. docs/api.md has examples."""

from crawler.errors import NotFoundError, TopichoundError, UsageError
from crawler.records import Matches, Page, Status
from topichound.crawling import Crawl, CrawlOptions, PageFilters, crawl, crawls
from topichound.sources import Classification, classify, extract, train

__all__ = [
    "Classification",
    "Crawl",
    "CrawlOptions",
    "Matches",
    "NotFoundError",
    "Page",
    "PageFilters",
    "Status",
    "TopichoundError",
    "UsageError",
    "classify",
    "crawl",
    "crawls",
    "extract",
    "train",
]
