"""Which pages a query is about, read from values as users type them."""

import re
import unicodedata
import warnings
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from crawler.errors import UsageError

TYPES = ("html", "pdf", "text")

_AGO = re.compile(r"(\d{1,4}) *(h|hours?|d|days?|w|weeks?)(?: ago)?")
_HOURS = {"h": 1, "d": 24, "w": 168}
_DAYS_BACK = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}
_YEAR = re.compile(r"(?<![\d:+])(?:19|20)\d\d(?:\d{4})?(?!\d)")
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_LANGUAGE_NAMES = {"english": "en", "英文": "en", "英语": "en", "chinese": "zh", "中文": "zh", "汉语": "zh", "cn": "zh"}


@dataclass(frozen=True)
class Filters:
    """Values in their stored form. `Filters.read` takes them as typed."""

    text: str = ""
    topic: str | None = None
    label: str | None = None
    page_type: str | None = None
    type: str | None = None
    site: str | None = None  # a host, which takes in its subdomains
    lang: str | None = None
    fetched_since: datetime | None = None
    published_since: date | None = None
    min_score: float | None = None
    duplicates: bool = False

    @classmethod
    def read(
        cls,
        text: str = "",
        *,
        topic: str | None = None,
        label: str | None = None,
        page_type: str | None = None,
        type: str | None = None,
        site: str | None = None,
        lang: str | None = None,
        fetched_since: str | date | None = None,
        published_since: str | date | None = None,
        min_score: float | None = None,
        duplicates: bool = False,
    ) -> "Filters":
        """Raises UsageError, naming the filter, for a value that makes no sense."""
        if min_score is not None and not 0 <= min_score <= 1:
            raise UsageError(f"min-score: expected a number from 0 to 1, not {min_score:g}")
        if type and type.lower() not in TYPES:
            raise UsageError(f"type: expected one of {', '.join(TYPES)}, not '{type}'")
        return cls(
            text.strip(),
            topic or None,
            label or None,
            page_type.lower() if page_type else None,
            type.lower() if type else None,
            _host(site) if site else None,
            _language(lang) if lang else None,
            _moment(fetched_since, "fetched-since").astimezone(UTC) if fetched_since else None,
            _moment(published_since, "published-since").date() if published_since else None,
            min_score,
            duplicates,
        )

    @property
    def exact(self) -> dict[str, str]:
        """The stored fields that must have, or in the case of `topics` include, a given value."""
        values = {"topics": self.topic} | {name: getattr(self, name) for name in ("label", "page_type", "type", "lang")}
        return {field: value for field, value in values.items() if value is not None}


def _host(typed: str) -> str:
    from crawler.scope import site_of
    from dedup.urls import canonical_url, host_of

    address = typed.strip().removeprefix("*").removeprefix(".")
    if ":" in address and re.fullmatch(r"[0-9a-f]*(:[0-9a-f]*){2,}", address):  # a bare IPv6 address
        address = f"[{address}]"
    url = canonical_url(address if "://" in address else "http://" + address)
    if url is None:
        raise UsageError(f"site: expected a host name or a URL, such as example.org, not '{typed}'")
    host = host_of(url)
    return site_of(url) if host == "www." + site_of(url) else host


def _language(typed: str) -> str:
    name = typed.strip().lower()
    if code := _LANGUAGE.fullmatch(_LANGUAGE_NAMES.get(name, name)):
        return code[1]
    raise UsageError(f"lang: expected a language code, such as en or zh, not '{typed}'")


def _moment(typed: str | date, option: str) -> datetime:
    """The start of the day, month or year that was typed. Without a zone, it is local time."""
    if isinstance(typed, date):
        return typed if isinstance(typed, datetime) else datetime.combine(typed, time())
    text = unicodedata.normalize("NFKC", typed).strip()
    if ago := _AGO.fullmatch(text.lower()):
        return datetime.now() - timedelta(hours=int(ago[1]) * _HOURS[ago[2][0]])
    if text.lower() in _DAYS_BACK:
        return datetime.combine(date.today() - timedelta(_DAYS_BACK[text.lower()]), time())
    readings = _readings(re.sub(r" *[年月] *(?=\d)", "-", text).translate(str.maketrans("年月日号", "    ")))
    if len(readings) == 1:
        return readings[0]
    if readings:
        raise UsageError(f"{option}: '{typed}' could be {readings[0]:%Y-%m-%d} or {readings[1]:%Y-%m-%d}; write which")
    raise UsageError(f"{option}: '{typed}' is not a date; write it as 2024-03-31, '31 March 2024', 2024 or 7d")


def _readings(text: str) -> list[datetime]:
    from dateutil import parser

    if not _YEAR.search(text):
        return []
    orders = [False] if _YEAR.match(text) else [False, True]
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            return sorted({parser.parse(text, default=datetime(2000, 1, 1), dayfirst=order) for order in orders})
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        return []
