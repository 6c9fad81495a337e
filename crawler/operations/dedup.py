"""Duplicates among sources that a user names. Needs no server."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from crawler.errors import TopichoundError
from crawler.sources import read_pages
from dedup.local import find_duplicates
from extractor import Page

_NO_EVIDENCE = dict.fromkeys(("kind", "of_shorter", "of_longer", "compared_with"))


def dedup(sources: Iterable[str | os.PathLike[str]]) -> list[dict[str, Any]]:
    """One record for each source, however often it is named: the earlier source that it repeats, and the evidence."""
    errors: dict[str, str | None] = {}

    def readable() -> Iterator[tuple[str, Page]]:
        for source in read_pages(sources):
            if source.name not in errors:
                errors[source.name] = source.error
                if source.page:
                    yield source.name, source.page

    matches = find_duplicates(readable())
    if not errors:
        raise TopichoundError("there are no files in the folders given")
    records = []
    for name, error in errors.items():
        match = matches.get(name)
        evidence = match.evidence if match else _NO_EVIDENCE
        records.append({"source": name, "duplicate_of": match.original if match else None, **evidence, "error": error})
    return records
