"""Canonical URLs and their hashes. Two spellings of one address get the same canonical form."""

import re
import string

from ada_url import join_url
from xxhash import xxh3_64_intdigest

MAX_URL_LENGTH = 2048

_TRACKING = (
    r"utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|ttclid|igshid|srsltid|mc_cid|mc_eid"
    r"|_ga|_gl|_hsenc|_hsmi|mkt_tok|(?:pk|mtm)_(?:campaign|kwd|keyword|source|medium)"
)
_SESSION = r"jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid"
# These names also number real things, such as the sessions of a parliament; only a long token is dropped.
_MAYBE_SESSION = r"sid|sessid|session_?id"
_NEEDLESS_PARAMETER = re.compile(
    rf"(?:{_TRACKING}|{_SESSION})(?:=.*)?|(?:{_MAYBE_SESSION})=(?=.*[a-z])[0-9a-z]{{26,}}|spm=\w+(?:\.[\w-]+){{3,}}",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_STRAY_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_CREDENTIALS = re.compile(r"^(https?://)[^/]*@")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")


def absolute_url(reference: str, base: str | None = None) -> str | None:
    """Resolve as a browser does, less fragment and credentials. None unless it is an http(s) URL of usable length."""
    try:
        url: str = join_url(base or "about:blank", reference).partition("#")[0]
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_LENGTH:
        return None
    return _CREDENTIALS.sub(r"\1", url) if "@" in url else url


def canonical_url(reference: str, base: str | None = None) -> str | None:
    """Like `absolute_url`, also without tracking and session parameters. The other parameters keep their order.

    >>> canonical_url("../b?utm_source=feed&id=7#top", "HTTP://Example.org:80/a/c/")
    'http://example.org/a/b?id=7'
    """
    url = absolute_url(reference, base)
    if url is None:
        return None
    address, _, query = url.partition("?")
    if ";" in address:
        address = absolute_url(_SESSION_IN_PATH.sub("", address)) or address
    if query:
        query = "&".join(part for part in query.split("&") if part and not _NEEDLESS_PARAMETER.fullmatch(part))
    url = f"{address}?{query}" if query else address
    # After a stray percent sign, a decoded character could complete a new escape.
    if "%" in url and not _STRAY_PERCENT.search(url) and (tidier := _ESCAPE.sub(_normal_escape, url)) != url:
        return canonical_url(tidier)
    return url


def url_hash(url: str) -> int:
    """A signed 64-bit hash of a canonical URL, the same on every machine."""
    return xxh3_64_intdigest(url.encode()) - (1 << 63)


def origin_of(url: str) -> str:
    """Scheme, host and port of a canonical URL."""
    return url[: url.index("/", 8)]


def host_of(url: str) -> str:
    """The host name or IP address of a canonical URL or an origin."""
    authority = url.split("/", 3)[2]
    return authority[1 : authority.index("]")] if authority.startswith("[") else authority.partition(":")[0]


def _normal_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()
