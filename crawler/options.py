"""A crawl's options, as they are stored and as every front passes them."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import regex
from msgspec import Meta, Struct

from crawler.errors import UsageError

USER_AGENT = "Topichound/0.1 (focused crawler)"

Count = Annotated[int, Meta(ge=0, le=2**48)]
Weight = Annotated[float, Meta(ge=-1000, le=1000)]

_KEYWORD_SEPARATORS = re.compile(r"[,，、;；\n]")
_DURATION_PART = re.compile(r"(\d+(?:\.\d+)?)\s*([a-z]+)")
_NAMED_DURATIONS = {"0": "0s", "never": "0s", "hourly": "1h", "daily": "1d", "weekly": "1w"}
_SPELLINGS = {
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3600: "h hr hrs hour hours",
    86400: "d day days",
    604800: "w week weeks",
}
_UNITS = {unit: seconds for seconds, units in _SPELLINGS.items() for unit in units.split()}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CODE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_HARMLESS_HEADER = re.compile(r"accept(-.*)?|from|referer|dnt|cache-control|user-agent", re.IGNORECASE)


class Asset(Struct, frozen=True, forbid_unknown_fields=True):
    """A file of the user's, kept in the store so that workers on other machines have it."""

    name: str
    digest: str
    url: str = ""
    content_type: str = ""


class Topic(Struct, frozen=True, forbid_unknown_fields=True):
    keywords: dict[str, Weight] = {}  # a negative weight counts against a page
    examples: list[Asset] = []
    counter_examples: list[Asset] = []


class CrawlOptions(Topic, frozen=True, forbid_unknown_fields=True):
    """The inherited fields describe the unnamed topic of the command line."""

    topics: dict[str, Topic] = {}
    model: Asset | None = None
    keep: list[str] = []
    embeddings: str = ""  # a sentence-embedding model that reads anchors: a folder, or a name on the Hugging Face hub
    like: list[str] = []
    pattern: Asset | None = None
    min_score: Annotated[float, Meta(ge=0, le=1)] | None = None
    max_pages: Count = 10_000
    max_pages_per_site: Count = 0
    max_depth: Count | None = None
    include: list[str] = []
    exclude: list[str] = []
    stay_on_site: bool = False
    delay: Annotated[float, Meta(ge=0, le=3600)] = 1.0
    every: Annotated[float, Meta(ge=0, le=1e9)] = 0  # seconds between refreshes; 0: none
    queue_memory: Annotated[float, Meta(gt=0, le=1e6)] = 512  # MB of Redis; further links wait in MongoDB
    allow_private: bool = False
    user_agent: Annotated[str, Meta(min_length=1)] = USER_AGENT
    headers: dict[str, str] = {}

    @property
    def has_topic(self) -> bool:
        return bool(self.keywords or self.examples or self.topics or self.keep)

    @property
    def is_structural(self) -> bool:
        return bool(self.like or self.pattern)

    @property
    def confined(self) -> bool:
        return self.stay_on_site or self.is_structural or not self.has_topic

    @property
    def robots_agent(self) -> str:
        """The name to look for in robots.txt: `Bot` in `Bot/1.0` and in `Mozilla/5.0 (compatible; Bot/1.0)`."""
        found = re.search(r"(?<=compatible; )[\w-]+", self.user_agent) or re.search(r"[\w-]+", self.user_agent)
        return found[0].lower() if found else "topichound"

    def request_headers(self, *, is_entry_host: bool) -> dict[str, str]:
        """A header that may hold a secret goes only to the hosts of the entry points."""
        extra = {
            name.title(): value
            for name, value in self.headers.items()
            if is_entry_host or _HARMLESS_HEADER.fullmatch(name)
        }
        return {"User-Agent": self.user_agent, **extra}


def changed(options: CrawlOptions, changes: Mapping[str, Any]) -> CrawlOptions:
    """`options` with some fields replaced. Raises UsageError, naming the option, if the result makes no sense."""
    if isinstance(every := changes.get("every"), str):
        changes = {**changes, "every": parse_duration(every)}
    try:
        result = msgspec.convert(
            msgspec.to_builtins(options) | msgspec.to_builtins(changes), CrawlOptions, strict=False
        )
    except msgspec.ValidationError as error:
        problem, _, place = str(error).replace("`", "").partition(" - at $.")
        problem = problem.replace("Object contains unknown field", "unknown option").replace("float", "a number")
        problem = problem.replace("Expected", "expected").replace("int", "a whole number", place != "")
        raise UsageError(f"{place.replace('_', '-')}: {problem}" if place else problem) from None
    _check(result)
    return result


def parse_duration(text: str) -> float:
    """The seconds of `90s`, `30 min`, `1d12h` or `weekly`. A number needs its unit, unless it is 0."""
    spelled = text.strip().lower()
    spelled = _NAMED_DURATIONS.get(spelled, spelled)
    parts = _DURATION_PART.findall(spelled)
    if not parts or _DURATION_PART.sub("", spelled).strip(" ,") or any(unit not in _UNITS for _, unit in parts):
        raise UsageError(f"every: expected a duration such as 30m, 6h, 1d or 2w, or 0 for never; got '{text}'")
    return sum(float(count) * _UNITS[unit] for count, unit in parts)


def parse_keywords(given: object) -> dict[str, float]:
    """Keywords as separated text, a list, or a table of weights. A leading minus makes a keyword negative."""
    if isinstance(given, dict):
        return given
    if not isinstance(given, str | list):
        raise UsageError("keywords: expected text, a list, or a table of weights")
    phrases = _KEYWORD_SEPARATORS.split(given) if isinstance(given, str) else map(str, given)
    keywords = {}
    for phrase in map(str.strip, phrases):
        if words := phrase.removeprefix("-").strip(" \"'“”"):
            keywords[words] = -1.0 if phrase.startswith("-") else 1.0
    return keywords


def _check(options: CrawlOptions) -> None:
    for pattern in options.include + options.exclude:
        try:
            regex.compile(pattern)
        except regex.error as error:
            raise UsageError(f"'{pattern}' is not a regular expression: {error}") from None
    for name, value in {"User-Agent": options.user_agent, **options.headers}.items():
        if not _HEADER_NAME.fullmatch(name) or _CONTROL_CODE.search(value):
            raise UsageError(f"header '{name}': its name or its value holds a character that HTTP forbids")
    if options.keep and not options.model:
        raise UsageError("--keep names labels of a model; give the model with --model")
    if options.embeddings and (options.is_structural or not options.has_topic):
        raise UsageError("--embeddings steers a topic-driven crawl; give a topic, and neither --like nor --pattern")
    for name, topic in options.topics.items():
        if not topic.keywords and not topic.examples:
            raise UsageError(f"topic '{name}' has no keywords and no examples")
