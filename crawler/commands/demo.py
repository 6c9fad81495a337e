"""Crawl a small made-up web on this machine for law pages, into a crawl named demo."""

import argparse
import logging
import os

from crawler.commands._crawl_options import add_workers_option
from crawler.errors import TopichoundError
from crawler.output import print_records

logger = logging.getLogger(__name__)

_NAME = "demo"
_KEYWORDS = "contract, court, 合同, 法院"

configure = add_workers_option


def run(arguments: argparse.Namespace) -> int:
    from crawler.commands._running import crawl_to_the_end
    from crawler.crawl import Crawl
    from crawler.demo.web import demo_web
    from crawler.operations.query import Filters, query
    from crawler.operations.register import register
    from crawler.operations.steer import delete
    from crawler.options import USER_AGENT, parse_keywords
    from crawler.servers.connections import connected
    from crawler.store.crawls import CrawlStore

    agent = USER_AGENT + " demo"  # marks the crawl as ours to replace
    with connected() as servers, demo_web() as entry_point:
        if CrawlStore(servers.database, _NAME).exists():
            earlier = Crawl.load(servers, _NAME)
            if earlier.options.user_agent != agent:
                raise TopichoundError(f"you have a crawl of your own named '{_NAME}', and the demo would replace it")
            delete(earlier)
        os.environ["no_proxy"] = "127.0.0.1"  # for the workers: no proxy could reach this web
        logger.info('Crawling %s for "%s"', entry_point, _KEYWORDS)
        options = {"keywords": parse_keywords(_KEYWORDS), "delay": 0.02, "user_agent": agent}
        crawl = register(servers, _NAME, options, [entry_point])
        crawl_to_the_end(servers, crawl, arguments.workers)
        print_records(query([crawl], Filters(), limit=10), "table", ["score", "lang", "title", "url"])
    return 0
