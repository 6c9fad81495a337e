"""What a caller may ask of a crawl. Unlike the command line, a caller is not trusted with this machine."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from crawler.crawl import Crawl
from crawler.errors import TopichoundError, UsageError
from crawler.fetch.addresses import is_private
from crawler.options import parse_keywords
from crawler.scope import Scope
from crawler.seed_lists import entry_url
from crawler.sources import Content, analysed, download, is_url, read_contents
from crawler.topic_file import SHIPPED, read_topic, shipped_topics
from dedup.urls import host_of

Examples = Annotated[list[str], Field(max_length=100, description="URLs, or files in the folder of --allow-files")]
Keywords = Annotated[str | list[str] | dict[str, float], Field(description="With commas, as a list, or with weights")]


class ForbiddenError(TopichoundError):
    """Whoever started the server has not allowed this."""


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TopicOrder(_Strict):
    keywords: Keywords | None = None
    examples: Examples | None = None
    counter_examples: Examples | None = None


class Change(TopicOrder):
    """What can be changed later. Entry points are added; the other options given replace the stored ones."""

    seeds: list[str] = []
    topics: Annotated[dict[str, TopicOrder], Field(max_length=50)] | None = None
    min_score: float | None = None
    max_pages: int | None = None
    max_pages_per_site: int | None = None
    refresh: bool = Field(False, description="Revisit a crawl that has ended, for new and changed pages")
    every: str | float | None = Field(None, description="Refresh this often, such as 6h, while a worker waits on it")
    start: bool = Field(True, description="False only registers it, for workers that are started elsewhere")


class Order(Change):
    """A new crawl. The options are those of `topichound crawl`."""

    name: str
    topic: str | None = Field(None, description="The name of a shipped topic")
    like: list[str] | None = None
    pattern: dict[str, Any] | None = Field(None, description="A navigation pattern, as the API gives it")
    model: str | None = Field(None, description="A file in the folder of --allow-files")
    keep: list[str] | None = None
    max_depth: int | None = None
    include: list[str] | None = None
    exclude: list[str] | None = None
    stay_on_site: bool | None = None
    delay: float | None = None
    allow_private: bool | None = None
    user_agent: str | None = None
    headers: dict[str, str] | None = None


@dataclass(frozen=True)
class Permissions:
    private: bool = False
    folder: Path | None = None  # whose files callers may name

    def read(self, order: Change, crawl: Crawl | None = None) -> tuple[dict[str, Any], list[str]]:
        """The option changes and the entry points for `register`. `crawl` is the one to change, if it exists."""
        given = order.model_dump(exclude_none=True, exclude={"name", "start", "refresh"})
        shipped, seeds = _shipped_topic(given.pop("topic")) if "topic" in given else ({}, [])
        seeds += map(self._address, given.pop("seeds"))
        if crawl and seeds:
            self._check_may_add_entry_points(crawl)
        if given.get("allow_private") and not self.private:
            raise ForbiddenError("allow_private needs a server that was started with --allow-private")
        if "like" in given:
            given["like"] = list(map(self._address, given["like"]))
        if "pattern" in given:
            given["pattern"] = Content("pattern", json.dumps(given["pattern"]).encode())
        if "model" in given:
            given["model"] = self._file(given["model"])
        if "topics" in given:
            given["topics"] = {name: self._topic(topic) for name, topic in given["topics"].items()}
        return shipped | self._topic(given), seeds

    def _topic(self, given: dict[str, Any]) -> dict[str, Any]:
        read: dict[str, Any] = {"keywords": parse_keywords(given["keywords"])} if "keywords" in given else {}
        for field in given.keys() & {"examples", "counter_examples"}:
            read[field] = list(map(self._example, given[field]))
        return given | read

    def _address(self, typed: str) -> str:
        url = entry_url(typed)
        if is_private(host_of(url)) and not self.private:
            raise ForbiddenError(f"{host_of(url)} is a private address; that needs 'topichound serve --allow-private'")
        return url

    def _example(self, source: str) -> Content:
        content = download(self._address(source), trusted=self.private) if is_url(source) else self._file(source)
        if error := analysed(content).error:
            raise UsageError(f"example {source}: {error}")
        return content

    def _file(self, name: str) -> Content:
        if self.folder is None:
            raise ForbiddenError(f"'{name}' is not a URL, and files need 'topichound serve --allow-files FOLDER'")
        try:
            path = (self.folder / name).resolve()
            is_allowed = path.is_relative_to(self.folder.resolve()) and path.is_file()
        except (ValueError, OSError, RuntimeError):
            is_allowed = False
        if not is_allowed:
            raise ForbiddenError(f"'{name}' is not a file in the folder of --allow-files")
        [content] = read_contents([path])
        if content.error:
            raise UsageError(f"{name}: {content.error}")
        content.name = name
        return content

    def _check_may_add_entry_points(self, crawl: Crawl) -> None:
        advice = f"add entry points with 'topichound seed {crawl.name} --seed URL'"
        if crawl.options.headers:  # they would be sent to the new host
            raise ForbiddenError(f"this crawl sends headers that may be secret; {advice}")
        scope = Scope(crawl.options, crawl.frontier.scope_items())
        if not self.private and (crawl.options.allow_private or scope.named_hosts):
            raise ForbiddenError(f"this crawl was given hosts on the command line, which may be private; {advice}")


def _shipped_topic(name: str) -> tuple[dict[str, Any], list[str]]:
    if name.lower() not in shipped_topics():
        raise UsageError(f"topic: '{name}' is not a shipped topic ({', '.join(shipped_topics())})")
    return read_topic(str(SHIPPED / f"{name.lower()}.toml"))
