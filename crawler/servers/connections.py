"""Connections to Redis and MongoDB, and what to do when they fail."""

import logging
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, ParamSpec, Self, TypeVar

import pymongo
import pymongo.errors
import redis
from pymongo.database import Database
from redis.backoff import NoBackoff
from redis.retry import Retry

from crawler.errors import TopichoundError, UsageError
from crawler.servers.failures import describe, is_outage, server_of
from crawler.servers.local import server_urls
from crawler.servers.redis_client import RedisClient

logger = logging.getLogger(__name__)

__all__ = [
    "REDIS_SETTINGS",
    "SERVER_ERRORS",
    "Document",
    "Servers",
    "connected",
    "describe",
    "explained",
    "outlasting",
    "server_urls",
]

Document = dict[str, Any]
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

SERVER_ERRORS = (redis.RedisError, pymongo.errors.PyMongoError)

# No silent retries: a script whose reply was lost has still run.
REDIS_SETTINGS: Document = {
    "redis_cls": RedisClient,
    "socket_timeout": 10,
    "socket_connect_timeout": 5,
    "retry": Retry(NoBackoff(), 0),
}

_COMPLAIN_SECONDS = 60
_next_complaints: dict[str, float] = {}  # by server: all threads meet the same outage


class Servers:
    """A client of each server. Both are safe to share between threads."""

    def __init__(self, redis_client: redis.Redis, mongo_url: str) -> None:
        self.redis = redis_client
        try:
            self._mongo: pymongo.MongoClient[Document] = pymongo.MongoClient(
                mongo_url, tz_aware=True, serverSelectionTimeoutMS=5000, connectTimeoutMS=5000
            )
        except OSError as error:
            raise UsageError(f"TOPICHOUND_MONGO_URL names a certificate file that cannot be used: {error}") from None
        except (ValueError, pymongo.errors.ConfigurationError):  # the message may quote the password
            raise UsageError(
                "TOPICHOUND_MONGO_URL is not a usable mongodb:// URL; percent-encode its password"
            ) from None
        self.database: Database[Document] = self._mongo.get_default_database("topichound")

    @classmethod
    def connect(cls) -> Self:
        redis_url, mongo_url = server_urls()
        settings = {name: value for name, value in REDIS_SETTINGS.items() if name != "redis_cls"}
        return cls(RedisClient.from_url(redis_url, **settings), mongo_url)

    def wait_until_loaded(self) -> None:
        """Redis answers nothing while it reads its data after a restart."""
        while True:
            try:
                self.redis.ping()
                return
            except redis.BusyLoadingError:
                time.sleep(0.1)

    def round_trip(self) -> float:
        """The seconds that the farther server takes to answer, at best."""
        pings = (self.redis.ping, lambda: self.database.command("ping"))
        return max(min(timeit.repeat(ping, number=1, repeat=5)) for ping in pings)

    def close(self) -> None:
        # A thread that is still on its last request would take a closed connection for an outage.
        self.redis.connection_pool.disconnect(inuse_connections=False)
        self._mongo.close()


@contextmanager
def explained() -> Iterator[None]:
    """If a server fails, the job fails with a line that says so."""
    try:
        yield
    except SERVER_ERRORS as error:
        raise TopichoundError(describe(error)) from None


@contextmanager
def connected(*, must_answer: bool = True) -> Iterator[Servers]:
    """The servers for one job."""
    with closing(Servers.connect()) as servers, explained():
        if must_answer:
            servers.wait_until_loaded()
        yield servers


def outlasting(step: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
    """Run an idempotent step, again and again for as long as a server is down or full."""
    failures, server = 0, ""
    while True:
        try:
            result = step(*args, **kwargs)
        except SERVER_ERRORS as error:
            if not is_outage(error):
                raise
            failures, server = failures + 1, server_of(error)
            if time.monotonic() >= _next_complaints.get(server, 0):
                _next_complaints[server] = time.monotonic() + _COMPLAIN_SECONDS
                logger.warning("%s. Waiting; nothing is lost.", describe(error).rstrip("."))
            time.sleep(min(0.1 * failures, 1))
        else:
            if _next_complaints.pop(server, None):
                logger.info("%s is back.", server)
            return result
