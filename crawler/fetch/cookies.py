"""Cookies that one worker of a crawl receives, passed on to the others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from aiohttp import CookieJar
from yarl import URL

from crawler.frontier.frontier import Frontier

_REMEMBERED = 5000


class Cookie(NamedTuple):
    url: str
    header: str  # the value of a Set-Cookie header

    def put_in(self, jar: CookieJar) -> None:
        jar.update_cookies_from_headers([self.header], URL(self.url, encoded=True))


class SharedCookies:
    def __init__(self, frontier: Frontier, worker: str) -> None:
        self._redis, self._prefix, self._worker = frontier.redis, frontier.prefix, worker.encode()
        self._count, self._last_id = 0, b"0-0"

    def publish(self, cookies: Sequence[Cookie]) -> None:
        with self._redis.pipeline() as transaction:
            for url, header in cookies:
                fields: Any = {"by": self._worker, "url": url, "header": header.encode(errors="surrogateescape")}
                transaction.xadd(self._prefix + "cookies", fields, maxlen=_REMEMBERED)
                transaction.hincrby(self._prefix + "state", "cookies")
            transaction.execute()

    def news(self, count: int) -> list[Cookie]:
        """Other workers' cookies since the last call. `count` is the frontier's count of all published."""
        if count == self._count:
            return []
        entries: Any = self._redis.xrange(self._prefix + "cookies", b"(" + self._last_id)
        self._count, self._last_id = count, entries[-1][0] if entries else self._last_id
        return [
            Cookie(fields[b"url"].decode(), fields[b"header"].decode(errors="surrogateescape"))
            for _, fields in entries
            if fields[b"by"] != self._worker
        ]
