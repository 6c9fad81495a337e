"""Runs the Lua scripts of one crawl."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from redis import Redis
from redis.commands.core import Script

SHARED_PREFIX = "topichound:"

Argument = bytes | str | int | float
Item = TypeVar("Item")

# Out of memory, Redis refuses only new links: work under way must end, and spilling must run.
_FLAGS = {"add": "#!lua", "state": "#!lua flags=no-writes"}
_BEFORE = {"add": ["offer"], "ack": ["offer"], "lease": ["release"]}
_ITEMS_PER_CALL = 2000  # Redis serves nobody else while a script runs


def crawl_prefix(name: str) -> str:
    return f"{SHARED_PREFIX}crawl:{name}:"


def in_chunks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + _ITEMS_PER_CALL] for start in range(0, len(items), _ITEMS_PER_CALL))


@cache
def _source(step: str) -> str:
    parts = ["common", *_BEFORE.get(step, ()), step]
    texts = [(files(__package__) / "lua" / f"{part}.lua").read_text("utf-8") for part in parts]
    return "\n".join([_FLAGS.get(step, "#!lua flags=allow-oom"), *texts])


class Scripts:
    def __init__(self, redis: Redis, name: str) -> None:
        self._redis, self._name = redis, name
        self._loaded: dict[str, Script] = {}

    def __call__(self, step: str, *arguments: Argument) -> Any:
        if step not in self._loaded:
            self._loaded[step] = self._redis.register_script(_source(step))
        return self._loaded[step](args=[self._name, *arguments])
