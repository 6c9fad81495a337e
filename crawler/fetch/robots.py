"""robots.txt by RFC 9309, kept in Redis for a day for all workers and crawls."""

from collections.abc import Iterable, Mapping
from typing import cast

from protego import Protego
from redis import Redis
from w3lib.encoding import html_to_unicode
from xxhash import xxh3_64_hexdigest

from crawler.frontier.scripts import SHARED_PREFIX

_FRESH_SECONDS = 24 * 3600
_CACHED_BYTES = 2_000_000  # parsed rules take some thirty times the room of their text


class Rules:
    """One robots.txt, as it applies to `agent`."""

    def __init__(self, body: bytes, agent: str) -> None:
        text = html_to_unicode("text/plain; charset=utf-8", body)[1]
        self._parsed = Protego.parse(text.lstrip("\ufffd"))  # a broken byte order mark must not hide the first group
        self._agent = agent
        self._is_empty = not body
        self.sitemaps = list(self._parsed.sitemaps)

    def allows(self, url: str) -> bool:
        return self._is_empty or self._parsed.can_fetch(url, self._agent)

    @property
    def crawl_delay(self) -> float:
        seconds = self._parsed.crawl_delay(self._agent) or 0
        return min(seconds, _FRESH_SECONDS) if seconds > 0 else 0


class SharedRobots:
    """A lease carries the stamp of its origin's rules, so a worker reads each text only once."""

    def __init__(self, redis: Redis, agent: str) -> None:
        self._redis, self._agent = redis, agent
        self._by_stamp: dict[bytes, Rules] = {}
        self._cached_bytes = 0

    def save(self, bodies: Mapping[str, bytes]) -> None:
        """Store each origin's robots.txt, in one round trip."""
        with self._redis.pipeline() as transaction:
            for origin, body in bodies.items():
                delay = round(1000 * Rules(body, self._agent).crawl_delay)
                stamp = xxh3_64_hexdigest(body)
                transaction.hset(self._key(origin), mapping={"text": body, "stamp": stamp, "delay": delay})
                transaction.expire(self._key(origin), _FRESH_SECONDS)
            transaction.execute()

    def rules(self, stamped_origins: Iterable[tuple[bytes, str]]) -> dict[bytes, Rules]:
        """The rules of each stamp. One that has just expired is left out."""
        if self._cached_bytes > _CACHED_BYTES:
            self._by_stamp, self._cached_bytes = {}, 0
        origins = dict(stamped_origins)
        with self._redis.pipeline(transaction=False) as reads:
            for stamp in origins.keys() - self._by_stamp.keys():
                reads.hmget(self._key(origins[stamp]), "stamp", "text")
            for stamp, text in cast(list[list[bytes]], reads.execute()):
                if stamp:
                    self._by_stamp[stamp] = Rules(text, self._agent)
                    self._cached_bytes += len(text) + 100
        return {stamp: self._by_stamp[stamp] for stamp in origins if stamp in self._by_stamp}

    def _key(self, origin: str) -> str:
        return f"{SHARED_PREFIX}robots:{self._agent}:{origin}"
