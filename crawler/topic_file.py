"""A crawl's options as a TOML file: the user's own, or one of the shipped topics."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from crawler.errors import UsageError
from crawler.options import CrawlOptions, Topic, parse_keywords
from crawler.seed_lists import read_seed_list
from crawler.sources import Content, analysed, is_url, read_contents
from crawler.user_text import read_user_file, user_text

SHIPPED = Path(__file__).parent / "topics"

_SPELLINGS = {
    "seed": "seeds",
    "keyword": "keywords",
    "example": "examples",
    "counter_example": "counter_examples",
    "header": "headers",
    "topic": "topics",
}
_LISTS = {"examples", "counter_examples", "keep", "like", "include", "exclude"}


def shipped_topics() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def read_topic(file_or_name: str) -> tuple[dict[str, Any], list[str]]:
    """The option changes and the entry points of a topic file. Paths in it are relative to it."""
    path = Path(file_or_name)
    if not path.is_file() and file_or_name.lower() in shipped_topics():
        path = SHIPPED / f"{file_or_name.lower()}.toml"
    elif not path.exists():
        raise UsageError(f"'{file_or_name}' is neither a file nor a shipped topic ({', '.join(shipped_topics())})")
    try:
        table = _tidied(tomllib.loads(user_text(read_user_file(path))), {"seeds", *CrawlOptions.__struct_fields__})
        seeds = [url for seed in listed(table.pop("seeds", [])) for url in _seeds(seed, path.parent)]
        return with_contents(table, path.parent), seeds
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "Text, and keys in Chinese or with spaces, go in straight quotes; a Windows path goes in single ones."
        raise UsageError(f"{path} is not valid TOML: {error}. {hint}") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def with_contents(options: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Options as `register` takes them: keywords parsed, and the files and pages that they name read."""
    changes = {field: listed(value) if field in _LISTS else value for field, value in options.items()}
    if "keywords" in changes:
        changes["keywords"] = parse_keywords(changes["keywords"])
    for field in changes.keys() & {"examples", "counter_examples"}:
        changes[field] = _read_examples(changes[field], folder)
    for field in changes.keys() & {"model", "pattern"}:
        changes[field] = Content(str(changes[field]), read_user_file(folder / Path(str(changes[field])).expanduser()))
    if model := str(changes.get("embeddings", "")):
        path = folder / Path(model).expanduser()
        changes["embeddings"] = str(path.resolve()) if path.is_dir() else model  # workers may run in another folder
    if "topics" in changes:
        topics = changes["topics"]
        if not isinstance(topics, dict) or not all(isinstance(topic, dict) for topic in topics.values()):
            raise UsageError("topics: give each topic a section of its own, such as [topics.law]")
        fields = set(Topic.__struct_fields__)
        changes["topics"] = {name: with_contents(_tidied(topic, fields), folder) for name, topic in topics.items()}
    return changes


def listed(value: Any) -> list[Any]:
    """A list of one may be given as a plain value."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | dict) else [value]


def _tidied(table: Mapping[str, Any], known: set[str]) -> dict[str, Any]:
    """Keys may be spelled as on the command line."""
    tidy = {}
    for written, value in table.items():
        key = re.sub(r"[- ]", "_", written.strip().lower())
        key = _SPELLINGS.get(key, key)
        if key not in known:
            raise UsageError(f"unknown option '{written}' (known here: {', '.join(sorted(known))})")
        if key in tidy:
            raise UsageError(f"'{written}' is given twice")
        tidy[key] = value
    return tidy


def _seeds(seed: object, folder: Path) -> list[str]:
    text = str(seed)
    return read_seed_list(folder / text) if not is_url(text) and (folder / text).is_file() else [text]


def _read_examples(sources: Iterable[object], folder: Path) -> list[Content]:
    examples = []
    for source in map(str, sources):
        found = list(read_contents([source if is_url(source) else folder / Path(source).expanduser()]))
        errors = [analysed(content).error for content in found]
        readable = [content for content, error in zip(found, errors, strict=True) if not error]
        if not readable:
            raise UsageError(f"example {source}: {errors[0] if len(found) == 1 else 'holds no readable page'}")
        examples += readable
    return examples
