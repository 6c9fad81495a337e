"""Scrapy's download handler for http and https."""

from typing import cast

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

from crawler.worker.spider import CrawlSpider, FetchedResponse


class GuardedHandler(BaseDownloadHandler):
    """Sends a leased request through the crawl's client, with its address guard, limits and cookies."""

    async def download_request(self, request: Request) -> Response:
        dispatcher = cast(CrawlSpider, self.crawler.spider).dispatcher
        headers = cast(dict[str, str], request.headers.to_unicode_dict()) if request.headers else {}
        return FetchedResponse(await dispatcher.fetch(request.meta["job"], headers))
