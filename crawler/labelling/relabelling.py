"""Revising a crawl's labels by the links between its pages."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pymongo import UpdateOne

from classifier.pages.neighbours import PageLink, read_links, relabel
from crawler import limits
from crawler.crawl import Crawl
from crawler.errors import UsageError
from crawler.labelling.stored import stored_pages
from crawler.store.changes import setting
from crawler.strategies import strategy_for
from crawler.strategies.topical.strategy import TopicalStrategy
from dedup.urls import canonical_url


def relabel_crawl(crawl: Crawl) -> list[dict[str, Any]]:
    """Store the revised labels, and return a record for each page whose label changed.

    It starts from the pages' content every time, so a second run changes nothing. Pruned pages take no part.
    """
    model, pages = crawl.model, crawl.store.pages
    if model is None:
        raise UsageError(f"'{crawl.name}' has no model: give it one with 'topichound seed {crawl.name} --model MODEL'")
    readable = {"status": "fetched", "pruned": {"$ne": True}}
    stored = list(pages.find(readable, {"label": 1, "links": {"$slice": 1}}).sort("_id"))
    urls = [page["_id"] for page in stored]
    rows = _rows_by_url(crawl, urls)
    by_content = np.full((len(urls), len(model.labels)), 1 / len(model.labels))
    was_read = np.zeros(len(urls), bool)

    def links() -> Iterator[PageLink]:
        for url, page in stored_pages(crawl, urls):
            row = rows[url]
            by_content[row], was_read[row] = model.probabilities([page])[0], True
            # A page that asked for its links not to be followed was stored with none.
            for place, href in enumerate(page.hrefs if stored[row].get("links") else ()):
                if (target := rows.get(canonical_url(href, page.base) or "")) is not None:
                    yield PageLink(row, target, page.links[place].anchor)

    graph = read_links(links(), len(urls))  # one pass over the originals also fills `by_content`
    revised = relabel(by_content, graph)
    writes, changes = [], []
    for row in np.flatnonzero(was_read):
        label, confidence = model.labels[revised[row].argmax()], float(revised[row].max())
        fields = {"label": label, "confidence": confidence, "label_by_content": model.labels[by_content[row].argmax()]}
        if label != (was := stored[row].get("label")):
            changes.append({"url": urls[row], "label": label, "was": was, "confidence": round(confidence, 4)})
        writes.append(UpdateOne({"_id": urls[row]}, setting(fields)))
    if writes:
        pages.bulk_write(writes, ordered=False)
    if crawl.options.keep and isinstance(strategy := strategy_for(crawl), TopicalStrategy):
        chances = {urls[row]: revised[row].tolist() for row in np.flatnonzero(was_read)}
        strategy.revise_labels({url: dict(zip(model.labels, row, strict=True)) for url, row in chances.items()})
    return changes


def _rows_by_url(crawl: Crawl, urls: list[str]) -> dict[str, int]:
    """A URL that redirects has the row of the page it leads to."""
    rows = {url: row for row, url in enumerate(urls)}
    redirects = {p["_id"]: p["redirect"] for p in crawl.store.pages.find({"status": "redirected"}, {"redirect": 1})}
    for _ in range(limits.REDIRECTS):
        rows |= {url: rows[target] for url, target in redirects.items() if target in rows}
    return rows
