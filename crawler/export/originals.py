"""Pages with the bytes that were fetched."""

from collections.abc import Iterable, Iterator, Sequence

from crawler.crawl import Crawl
from crawler.servers.connections import Document
from crawler.store.blobs import Blob

Original = tuple[Document, Blob]

_MOST_AT_ONCE = 32


def with_originals(crawls: Sequence[Crawl], records: Iterable[Document]) -> Iterator[tuple[Document, Blob | None]]:
    """A page that was pruned comes with None."""
    blobs = {crawl.name: crawl.store.originals for crawl in crawls}
    for group in _groups(records):
        found = {blob.name: blob for blob in blobs[group[0]["crawl"]].get_many([record["url"] for record in group])}
        yield from ((record, found.get(record["url"])) for record in group)


def _groups(records: Iterable[Document]) -> Iterator[list[Document]]:
    """Runs of pages of one crawl. A run ends at a PDF, which may be large."""
    group: list[Document] = []
    for record in records:
        if group and (
            len(group) == _MOST_AT_ONCE or group[-1]["type"] == "pdf" or group[0]["crawl"] != record["crawl"]
        ):
            yield group
            group = []
        group.append(record)
    if group:
        yield group
