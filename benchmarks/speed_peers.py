# /// script
# requires-python = ">=3.11"
# dependencies = ["scrapy", "scrapy-redis", "pymongo", "simhash", "scikit-learn", "trafilatura", "crawlee[parsel]"]
# ///
"""The peers of speed.py: `speed_peers.py PEER SEED...`.

scrapy and crawlee only follow links. stock is scrapy-redis, trafilatura, simhash, scikit-learn and pymongo.
"""

import asyncio
import contextlib
import os
import re
import sys


def stock_pipeline():
    import pymongo
    import trafilatura
    from simhash import Simhash, SimhashIndex
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pages = pymongo.MongoClient(os.environ["TOPICHOUND_MONGO_URL"]).peer.pages
    model = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(["database server", "other words"], [1, 0])
    index = SimhashIndex([], k=3)

    def process(response):
        text, original = trafilatura.extract(response.text) or "", None
        with contextlib.suppress(OverflowError):  # simhash on NumPy 2, once a feature occurs 256 times
            fingerprint = Simhash(text)
            original = next(iter(index.get_near_dups(fingerprint)), None) or index.add(response.url, fingerprint)
        score = float(model.decision_function([text])[0])
        pages.insert_one({"url": response.url, "text": text, "score": score, "duplicate_of": original})

    return process


def run_scrapy(seeds, is_stock):
    import scrapy
    from scrapy.crawler import CrawlerProcess
    from scrapy.linkextractors import LinkExtractor

    settings = {"LOG_LEVEL": "CRITICAL", "CONCURRENT_REQUESTS": 64, "CONCURRENT_REQUESTS_PER_DOMAIN": 8}
    settings |= {"COOKIES_ENABLED": False, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    if is_stock:
        settings["SCHEDULER"] = "scrapy_redis.scheduler.Scheduler"
        settings["DUPEFILTER_CLASS"] = "scrapy_redis.dupefilter.RFPDupeFilter"
        settings["REDIS_URL"] = os.environ["TOPICHOUND_REDIS_URL"]
    process = stock_pipeline() if is_stock else lambda response: None
    links = LinkExtractor(allow=["^" + re.escape(seed[: seed.index("/", 8) + 1]) for seed in seeds])

    class Follower(scrapy.Spider):
        name, start_urls = f"peer{os.getpid()}", seeds

        def parse(self, response):
            process(response)
            yield from (scrapy.Request(link.url) for link in links.extract_links(response))

    crawler = CrawlerProcess(settings)
    crawler.crawl(Follower)
    crawler.start()


async def run_crawlee(seeds):
    from crawlee import ConcurrencySettings
    from crawlee.crawlers import ParselCrawler
    from crawlee.storage_clients import MemoryStorageClient

    crawler = ParselCrawler(
        max_request_retries=0,
        storage_client=MemoryStorageClient(),
        configure_logging=False,
        use_session_pool=False,
        concurrency_settings=ConcurrencySettings(min_concurrency=32, desired_concurrency=64, max_concurrency=64),
    )

    @crawler.router.default_handler
    async def follow(context):
        await context.enqueue_links(strategy="same-origin")

    await crawler.run(seeds)


if __name__ == "__main__":
    peer, *seeds = sys.argv[1:]
    if peer == "crawlee":
        asyncio.run(run_crawlee(seeds))
    else:
        run_scrapy(seeds, is_stock=peer == "stock")
