"""Long streams are worked through a step at a time, so that memory and each request to a server stay bounded."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def steps(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Cut a stream into lists."""
    remaining = iter(items)
    while step := list(islice(remaining, size)):
        yield step
