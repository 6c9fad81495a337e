"""Which URLs a crawl may follow."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from ipaddress import ip_address
from typing import Any

import regex

from crawler.options import CrawlOptions
from dedup.urls import host_of, origin_of

_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|eps|ps|mp[34]|m4[av]|wav|ogg|flac|avi|mov|mkv|webm|wmv|flv|swf"
    r"|zip|rar|7z|tar|tgz|tar\.gz|bz2|xz|iso|dmg|exe|msi|apk|deb|rpm|jar|whl|woff2?|ttf|otf|eot"
    r"|docx?|xlsx?|pptx?|od[tsp]|wps|epub)$",
    re.IGNORECASE,
)
# A wiki's page about a file is named like the file.
_PAGE_ABOUT_A_FILE = re.compile(r"/[^/:]+:[^/]*$")
_PDF = re.compile(r"\.pdf(?:$|[?&])|/pdf/", re.IGNORECASE)
_PATTERN_SECONDS = 1.0


@cache
def public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


@lru_cache(maxsize=20_000)
def site_of(origin: str) -> str:
    """The registrable domain of an origin. An IP address is its own site."""
    host = host_of(origin)
    try:
        ip_address(host)
    except ValueError:
        return str(public_suffixes().privatesuffix(host) or host)
    return host


class Scope:
    """The options' bounds, with the sites and the named hosts that the frontier has announced so far."""

    def __init__(self, options: CrawlOptions, items: Iterable[str] = ()) -> None:
        self.options = options
        self.sites: set[str] = set()
        self.named_hosts: set[str] = set()
        self._include = [regex.compile(pattern) for pattern in options.include]
        self._exclude = [regex.compile(pattern) for pattern in options.exclude]
        self.extend(items)

    def __len__(self) -> int:
        return len(self.sites) + len(self.named_hosts)

    def extend(self, items: Iterable[str]) -> None:
        for item in items:
            kind, _, name = item.partition(" ")
            (self.sites if kind == "site" else self.named_hosts).add(name)

    def may_be_private(self, host: str) -> bool:
        return self.options.allow_private or host in self.named_hosts

    def is_off_site(self, url: str) -> bool:
        return self.options.confined and site_of(origin_of(url)) not in self.sites

    def is_too_deep(self, depth: int) -> bool:
        return self.options.max_depth is not None and depth > self.options.max_depth

    def objection(self, url: str, depth: int = 0) -> str | None:
        """Why a link to `url` is not followed, or None if it is."""
        if self.is_too_deep(depth):
            return "deeper than --max-depth"
        if "?" not in url and _NOT_A_PAGE.search(url[-8:]) and not _PAGE_ABOUT_A_FILE.search(url):
            return "its ending names a kind of file that is not read"
        if self.is_off_site(url) and not _PDF.search(url):
            return "outside the entry points' sites"
        try:
            if any(pattern.search(url, timeout=_PATTERN_SECONDS) for pattern in self._exclude):
                return "matches --exclude"
            if self._include and not any(pattern.search(url, timeout=_PATTERN_SECONDS) for pattern in self._include):
                return "matches no --include"
        except TimeoutError:
            return "--include or --exclude took over a second on this URL"
        return None
