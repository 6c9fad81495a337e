"""Scrapy's settings. The frontier and the client do the work of its middlewares, for all workers at once."""

from typing import Any

from crawler.worker.dispatcher import MOST_REQUESTS

BOT_NAME = "topichound"
SPIDER_MODULES = ["crawler.worker.spider"]
SCHEDULER = "crawler.worker.scheduler.FrontierScheduler"

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

# Only http and https, and only through our client: Scrapy's defaults also open file:, data:, ftp: and s3: URLs.
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(["data", "file", "ftp", "ftps", "s3"]),
    **dict.fromkeys(["http", "https"], "crawler.worker.handler.GuardedHandler"),
}
DOWNLOADER_MIDDLEWARES_BASE: dict[str, Any] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, Any] = {}
EXTENSIONS_BASE: dict[str, Any] = {}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# A lease is permission to send at once, so Scrapy holds nothing back.
CONCURRENT_REQUESTS = CONCURRENT_REQUESTS_PER_DOMAIN = 2 * MOST_REQUESTS
RESPONSE_MAX_ACTIVE_SIZE = 0

LOG_LEVEL = "WARNING"
