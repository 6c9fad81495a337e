"""The spider of one crawl. From a checkout: `scrapy crawl topichound -a crawl=NAME`."""

from typing import Any, Self

from pymongo.errors import PyMongoError
from redis import RedisError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.http import Response
from scrapy_redis.spiders import RedisSpider
from twisted.python.failure import Failure

from crawler.errors import TopichoundError
from crawler.fetch.client import Reply
from crawler.servers.connections import REDIS_SETTINGS, Servers, describe, outlasting, server_urls
from crawler.worker.dispatcher import Dispatcher, Job
from crawler.worker.exchange import Exchange


class FetchedResponse(Response):
    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.url, reply.status, body=reply.body)
        self.reply = reply


class CrawlSpider(RedisSpider):  # type: ignore[misc]
    """scrapy-redis connects it to Redis and names its seed list, which the dispatcher reads as it leases."""

    name = "topichound"
    dispatcher: Dispatcher  # set by the scheduler
    exchange: Exchange

    def __init__(self, crawl: str, **kwargs: Any) -> None:
        super().__init__(redis_key=f"{crawl}:start_urls", **kwargs)
        self.has_failed = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, crawl: str = "", **kwargs: Any) -> Self:
        if not crawl:
            raise UsageError("name a crawl that 'topichound seed' has registered: -a crawl=NAME")
        redis_url, mongo_url = server_urls()
        crawler.settings.setdict({"REDIS_URL": redis_url, "REDIS_PARAMS": REDIS_SETTINGS}, "spider")
        spider: Self = super().from_crawler(crawler, crawl, **kwargs)
        spider.servers = Servers(spider.server, mongo_url)
        spider.exchange = outlasting(Exchange, spider.servers, crawl)
        return spider

    def spider_idle(self) -> None:
        """Not scrapy-redis's, which takes seeds off the list before they are stored anywhere."""

    def request_for(self, job: Job) -> Request:
        meta = {"job": job, "verbatim_url": True, "download_slot": "frontier"}
        return Request(job.lease.url, self.parse, errback=self.failed, meta=meta, dont_filter=True)

    def parse(self, response: Response, **_: Any) -> None:
        assert isinstance(response, FetchedResponse)
        self.dispatcher.on_reply(response.meta["job"], response.reply)

    def failed(self, failure: Failure) -> None:
        self.dispatcher.on_error(failure.request.meta["job"], failure.value)  # type: ignore[attr-defined]

    def fail(self, error: BaseException) -> None:
        self.has_failed = True
        if isinstance(error, RedisError | PyMongoError):
            self.logger.error("%s", describe(error))
        else:
            self.logger.error("%s", error, exc_info=None if isinstance(error, TopichoundError) else error)

    def closed(self, reason: str) -> None:
        self.servers.close()
