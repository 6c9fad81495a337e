"""A Redis client from a URL, which may name Sentinels."""

from typing import Any
from urllib.parse import unquote, urlsplit

import redis
from redis.connection import parse_url
from redis.sentinel import Sentinel

from crawler.errors import UsageError

_SENTINEL_FORM = "redis+sentinel://HOST:PORT,HOST:PORT/SERVICE/DB"
_SENTINEL_PORT = 26379
_SENTINEL_SECONDS = 2  # then the next one is asked


class RedisClient(redis.Redis):
    """Also takes `redis+sentinel://` URLs, and `rediss+sentinel://` for TLS."""

    @classmethod
    def from_url(cls, url: str, **settings: Any) -> redis.Redis:
        has_sentinels = url.startswith(("redis+sentinel://", "rediss+sentinel://"))
        try:
            client = _behind_sentinels(url, settings) if has_sentinels else super().from_url(url, **settings)
            client.connection_pool.connection_class(**client.get_connection_kwargs())  # refuses unknown parameters
        except (ValueError, TypeError, redis.RedisError):  # the message may quote the password
            form = _SENTINEL_FORM if has_sentinels else "redis://HOST:PORT/DB, or rediss:// for TLS"
            raise UsageError(
                f"TOPICHOUND_REDIS_URL is not a usable URL; expected {form}, with any password percent-encoded"
            ) from None
        return client


def _behind_sentinels(url: str, settings: dict[str, Any]) -> redis.Redis:
    parts = urlsplit(url.replace("[", "%5B").replace("]", "%5D"))  # it takes only one IPv6 address
    credentials, _, hosts = parts.netloc.rpartition("@")
    service, _, database = parts.path.strip("/").partition("/")
    addresses = [urlsplit(f"//{unquote(host)}") for host in hosts.split(",")]
    if not service or not all(address.hostname for address in addresses):
        raise ValueError
    given: dict[str, Any] = parse_url(f"redis://{credentials}@/{database}?{parts.query}")  # type: ignore[no-untyped-call]
    given["ssl"] = parts.scheme.startswith("rediss")
    of_sentinels = {
        "username": given.pop("sentinel_username", None),
        "password": given.pop("sentinel_password", None),
        "socket_timeout": _SENTINEL_SECONDS,
        **{name: value for name, value in given.items() if name.startswith("ssl")},
    }
    ports = [(address.hostname or "", address.port or _SENTINEL_PORT) for address in addresses]
    sentinels = Sentinel(ports, sentinel_kwargs=of_sentinels, **settings | given)
    primary: redis.Redis = sentinels.master_for(unquote(service))
    return primary
