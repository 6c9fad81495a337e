"""The subtopics of a crawl or of a folder."""

import logging
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from classifier.pages.clustering import MOST_LETTERS, Similarity, find_clusters
from crawler.errors import UsageError
from crawler.labelling.reading import extracted_batches
from crawler.sources import read_pages

if TYPE_CHECKING:  # a folder needs no database drivers
    from crawler.crawl import Crawl

logger = logging.getLogger(__name__)

MOST_PAGES = 50_000
MOST_CLUSTERS = 200
_TYPICAL_PAGES = 3


class _Text(NamedTuple):
    source: str
    title: str
    text: str


def cluster_crawl(
    crawl: "Crawl", count: int | None = None, similarity: Similarity = "cosine", limit: int = MOST_PAGES
) -> list[dict[str, Any]]:
    """One record per cluster of the crawl's best `limit` kept pages, duplicates left out."""
    _check(count)
    limit, kept = min(limit or MOST_PAGES, MOST_PAGES), {"kept": True, "hidden": False}
    if (total := crawl.store.pages.count_documents(kept)) > limit:
        logger.info("Clustering the best %d of %d kept pages.", limit, total)
    fields = {"title": 1, "text": {"$substrCP": ["$text", 0, MOST_LETTERS]}}
    found = crawl.store.pages.find(kept, fields).sort([("score", -1), ("_id", 1)]).limit(limit)
    return _records([_Text(page["_id"], page["title"], page["text"]) for page in found], count, similarity)


def cluster_sources(
    sources: Iterable[str | Path], count: int | None = None, similarity: Similarity = "cosine"
) -> list[dict[str, Any]]:
    """One record per cluster of these files, folders and URLs. Needs no server."""
    _check(count)
    texts: list[_Text] = []
    for source in chain.from_iterable(extracted_batches(read_pages(sources))):
        if source.page is None:
            logger.warning("skipped %s: %s", source.name, source.error)
        elif len(texts) == MOST_PAGES:
            raise UsageError(f"at most {MOST_PAGES:,} pages can be clustered at once")
        else:
            texts.append(_Text(source.name, source.page.title, source.page.text[:MOST_LETTERS]))
    return _records(texts, count, similarity)


def _check(count: int | None) -> None:
    if count is not None and not 2 <= count <= MOST_CLUSTERS:
        raise UsageError(f"the number of clusters must be from 2 to {MOST_CLUSTERS}, not {count}")


def _records(texts: list[_Text], count: int | None, similarity: Similarity) -> list[dict[str, Any]]:
    try:
        clusters = find_clusters([f"{text.title}\n{text.text}" for text in texts], count, similarity)
    except ValueError as error:
        raise UsageError(str(error)) from error
    if left_out := len(texts) - sum(len(cluster.pages) for cluster in clusters):
        logger.info("%d page(s) share no word with another and are in no cluster.", left_out)
    return [
        {
            "cluster": number,
            "size": len(cluster.pages),
            "cohesion": round(cluster.cohesion, 3),
            "terms": cluster.terms,
            "together": [" + ".join(pair) for pair in cluster.together],
            "typical": [{"source": texts[i].source, "title": texts[i].title} for i in cluster.pages[:_TYPICAL_PAGES]],
            "pages": [texts[i].source for i in cluster.pages],
        }
        for number, cluster in enumerate(clusters, 1)
    ]
