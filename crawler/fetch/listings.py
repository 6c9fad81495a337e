"""Sitemaps, sitemap indexes and RSS and Atom feeds: documents that only list URLs."""

import contextlib
import io
import re
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from lxml import etree

from crawler import limits
from dedup.urls import canonical_url

_XML_ROOT = re.compile(
    rb"(?:\s|\xef\xbb\xbf|<\?[^>]*>|<!--(?:[^-]|-[^-])*-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]"
)
_URL_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*https?://\S++)++\s*")
_URL_LINE = re.compile(r"^\s*(https?://\S+)\s*$", re.MULTILINE)


@dataclass(slots=True)
class Listing:
    pages: dict[str, str] = field(default_factory=dict)  # canonical URL: title, which may be empty
    sitemaps: list[str] = field(default_factory=list)
    modified: dict[str, datetime] = field(default_factory=dict)  # the latest moment that a page's date can mean
    is_feed: bool = False


def read_listing(body: bytes, url: str, *, expected: bool = False, dated: bool = False) -> Listing | None:
    """None if `body` is no sitemap or feed. Where one is `expected`, a text file may hold other lines too."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, limits.DOCUMENT_BYTES)
        except zlib.error:
            return None
    if _XML_ROOT.match(body, 0, 8192):
        return _read_xml(body, url, dated)
    if _URL_LINES.fullmatch(body) or (expected and b"<" not in body[:1024]):
        lines = _URL_LINE.findall(body.decode("utf-8-sig", errors="replace"))
        return Listing(dict.fromkeys(filter(None, map(canonical_url, lines)), ""))
    return None


def _read_xml(body: bytes, url: str, dated: bool) -> Listing:
    listing = Listing()
    # Servers often send a blank line first, and leave ampersands in URLs unescaped.
    mended = re.sub(rb"<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|&(?!#?\w+;)", _escape_ampersand, body[body.index(b"<") :])
    tags = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    with contextlib.suppress(etree.XMLSyntaxError):  # what came before the damage still counts
        for _, item in etree.iterparse(io.BytesIO(mended), tag=tags, recover=True, resolve_entities=False):
            address = _address(item)
            if address and (target := canonical_url(address, url)):
                if str(item.tag).endswith("sitemap"):
                    listing.sitemaps.append(target)
                else:
                    listing.pages[target] = (item.findtext(".//{*}title") or "").strip()
                    if dated and (moment := _latest_moment(item.findtext("{*}lastmod") or "")):
                        listing.modified[target] = moment
            listing.is_feed |= str(item.tag).endswith(("item", "entry"))
            item.clear()
    return listing


def _latest_moment(date: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(date.strip())
        if moment.tzinfo:
            return moment + timedelta(seconds=1 if moment.second else 60)
        rest_of_the_day = 0 if ":" in date else 24
        return moment.replace(tzinfo=UTC) + timedelta(hours=rest_of_the_day + 12)  # in the last time zone
    except (ValueError, OverflowError):
        return None


def _escape_ampersand(found: re.Match[bytes]) -> bytes:
    return b"&amp;" if found[0] == b"&" else found[0]


def _address(item: etree._Element) -> str | None:
    for child in item.iterchildren("{*}loc", "{*}link"):
        if child.get("rel", "alternate") == "alternate" and (
            address := child.get("href") or (child.text or "").strip()
        ):
            return address
    permalink = (item.findtext("{*}guid") or item.text or "").strip()
    return permalink if permalink.startswith("http") else None
