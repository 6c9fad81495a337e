"""One HTTP request, within the limits and behind the address guard."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.request import getproxies, proxy_bypass

import aiohttp
from multidict import CIMultiDictProxy
from yarl import URL

from crawler import limits
from crawler.errors import without_passwords
from crawler.fetch.addresses import PrivateAddressError, is_private
from crawler.fetch.resolver import GuardedResolver
from dedup.urls import absolute_url, host_of, origin_of

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,application/xml;q=0.9,*/*;q=0.5"
_PAGE_TYPES = re.compile(r"html|^text/plain|^text/markdown")
_DOCUMENT_TYPES = re.compile(r"^$|pdf|[/+]xml|gzip|octet-stream|download|rss|atom")


class FetchError(Exception):
    """No usable answer came. A `transient` failure is worth another try."""

    def __init__(self, reason: str, *, transient: bool = False) -> None:
        super().__init__(reason)
        self.transient = transient


class UnwantedError(FetchError):
    """The answer is too large, or of a kind that holds no text."""


@dataclass(slots=True)
class Reply:
    url: str
    status: int
    headers: CIMultiDictProxy[str]
    body: bytes

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "")

    @property
    def location(self) -> str | None:
        """Where a redirect leads, if that is a URL we can fetch."""
        if self.status not in REDIRECT_STATUSES or "Location" not in self.headers:
            return None
        # Bytes that are not UTF-8 go back to the server as it sent them.
        escaped = re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", self.headers["Location"])
        return absolute_url(escaped, self.url)


class Client:
    """An HTTP session with its own cookies. `may_be_private` says which host names may be private addresses."""

    def __init__(self, may_be_private: Callable[[str], bool]) -> None:
        self._may_be_private = may_be_private
        self._proxies = {scheme: url if "://" in url else f"http://{url}" for scheme, url in getproxies().items()}
        self._route = lru_cache(maxsize=4096)(self._find_route)
        self._resolver = GuardedResolver(may_be_private)
        self.cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._direct = self._session(self._resolver)
        self._proxied = self._session(aiohttp.ThreadedResolver())  # it resolves only the operator's proxy

    async def get(self, url: str, headers: Mapping[str, str], cut_at: int | None = None) -> Reply:
        """Fetch `url`, following no redirect. With `cut_at`, take that many bytes of any kind of content."""
        host, literally_private, proxy = self._route(origin_of(url))
        if literally_private and not self._may_be_private(host):
            raise PrivateAddressError(host)
        if proxy:
            with contextlib.suppress(OSError):  # some networks leave public names to the proxy
                await self._resolver.resolve(host)
        session = self._proxied if proxy else self._direct
        try:
            async with session.get(
                URL(url, encoded=True), headers=headers, allow_redirects=False, proxy=proxy
            ) as response:
                body = await _read(response, cut_at) if 200 <= response.status < 300 else await _drain(response)
                return Reply(url, response.status, response.headers, body)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise _explained(error) from error

    async def follow(
        self, url: str, headers_for: Callable[[str], Mapping[str, str]], cut_at: int | None = None, pause: float = 0
    ) -> Reply:
        """Fetch `url` through its redirects, waiting `pause` seconds before each."""
        reply = await self.get(url, headers_for(url), cut_at)
        for _ in range(limits.REDIRECTS):
            if not (target := reply.location):
                break
            await asyncio.sleep(pause)
            reply = await self.get(target, headers_for(target), cut_at)
        return reply

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()

    def _session(self, resolver: aiohttp.ThreadedResolver) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=resolver, limit=0, ttl_dns_cache=300, keepalive_timeout=4),
            cookie_jar=self.cookies,
            headers={"Accept": _ACCEPT},
            max_field_size=65536,  # real security policies outgrow the default
            timeout=aiohttp.ClientTimeout(
                total=limits.REQUEST_SECONDS, sock_connect=limits.CONNECT_SECONDS, sock_read=limits.SILENCE_SECONDS
            ),
        )

    def _find_route(self, origin: str) -> tuple[str, bool, str | None]:
        scheme, _, authority = origin.partition("://")
        proxy = self._proxies.get(scheme) or self._proxies.get("all")
        host = host_of(origin)
        return host, is_private(host), None if not proxy or proxy_bypass(authority) else proxy


async def _read(response: aiohttp.ClientResponse, cut_at: int | None) -> bytes:
    limit = cut_at or _size_limit(response.headers.get("Content-Type", "").partition(";")[0].strip().lower())
    too_large = f"larger than {limit // limits.MEGABYTE} MB"
    if not cut_at and (response.content_length or 0) > limit:
        raise UnwantedError(too_large)
    chunks, size = [], 0
    while chunk := await response.content.readany():
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            if cut_at:
                break
            raise UnwantedError(too_large)
    return b"".join(chunks)[:limit]


async def _drain(response: aiohttp.ClientResponse) -> bytes:
    """Discard what has come of an error page; if that is all of it, the connection stays usable."""
    with contextlib.suppress(aiohttp.ClientPayloadError):
        response.content.read_nowait()
    return b""


def _size_limit(media_type: str) -> int:
    if _PAGE_TYPES.search(media_type):
        return limits.PAGE_BYTES
    if _DOCUMENT_TYPES.search(media_type) and not media_type.startswith("image/"):
        return limits.DOCUMENT_BYTES
    raise UnwantedError(f"not a page ({ascii(media_type[:80])[1:-1]})")


def _explained(error: Exception) -> FetchError:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        detail = getattr(error.certificate_error, "verify_message", error.certificate_error)
        return FetchError(f"certificate not trusted ({detail})")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return FetchError("host name not found", transient=True)
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return FetchError("cannot connect to the proxy", transient=True)
    if isinstance(error, aiohttp.ClientConnectorError):
        refused = isinstance(error.os_error, ConnectionRefusedError)
        return FetchError("connection refused" if refused else f"cannot connect ({error.strerror})", transient=True)
    if isinstance(error, TimeoutError):
        return FetchError("timed out", transient=True)
    detail = ascii(without_passwords(str(error))[:200])[1:-1]
    return FetchError(f"bad answer ({detail})", transient=not isinstance(error, ValueError))
