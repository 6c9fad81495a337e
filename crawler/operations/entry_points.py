"""Entry points: from the user, or pushed to Redis in the way of scrapy-redis."""

import json
import logging
from collections.abc import Sequence
from typing import cast

from crawler.crawl import Crawl
from crawler.errors import UsageError
from crawler.frontier.links import Link
from crawler.frontier.scripts import in_chunks
from crawler.scope import site_of
from crawler.seed_lists import entry_url
from dedup.urls import host_of, origin_of

logger = logging.getLogger(__name__)

_PUSHED_AT_ONCE = 1000


def add_entry_points(crawl: Crawl, urls: Sequence[str], *, trusted: bool) -> None:
    """Queue canonical URLs first in line. The hosts of `trusted` ones may be private addresses."""
    for chunk in in_chunks(urls):
        crawl.store.add_entry_points(chunk, trusted=trusted)
        crawl.frontier.widen({site_of(origin_of(url)) for url in chunk}, map(host_of, chunk) if trusted else ())
        turned_down = {"_id": {"$in": chunk}, "status": {"$in": ["failed", "refused", "skipped"]}}
        again = {document["_id"] for document in crawl.store.pages.find(turned_down, {"_id": 1})}
        crawl.frontier.add([Link(url, 1.0, again=url in again) for url in chunk])


def take_pushed_seeds(crawl: Crawl) -> None:
    """Move entries of `NAME:start_urls` into the crawl. They leave the list only once they are queued."""
    redis, key = crawl.frontier.redis, crawl.frontier.seed_list
    entries = cast(list[bytes], redis.lrange(key, 0, _PUSHED_AT_ONCE - 1))
    if not entries:
        return
    add_entry_points(crawl, [url for entry in entries if (url := _pushed_url(entry, key))], trusted=True)
    crawl.frontier.open(crawl.options, crawl.revision)
    with redis.pipeline(transaction=False) as removals:
        for entry in entries:
            removals.lrem(key, 1, entry)  # type: ignore[arg-type]
        removals.execute()


def _pushed_url(entry: bytes, key: str) -> str | None:
    try:
        text = entry.decode().strip()
        return entry_url(json.loads(text)["url"] if text.startswith("{") else text)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, UsageError):
        logger.warning('Skipped an entry of %s that is neither a URL nor {"url": URL}: %r', key, entry[:200])
        return None
