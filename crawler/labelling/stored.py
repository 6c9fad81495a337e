"""Labelling a crawl's stored pages with its model."""

from collections.abc import Iterator, Sequence

from pymongo import UpdateOne

from crawler.crawl import Crawl
from crawler.labelling.progress import with_progress
from crawler.servers.connections import Document
from crawler.sources import analysed
from crawler.store.changes import setting
from extractor import Page

_BATCH = 100


def stored_pages(crawl: Crawl, urls: Sequence[str]) -> Iterator[tuple[str, Page]]:
    """The pages of those URLs whose originals have not been pruned, analysed again, in no order."""
    for first in with_progress(range(0, len(urls), _BATCH), "Reading batches of stored pages"):
        for source in map(analysed, crawl.store.read_originals(urls[first : first + _BATCH])):
            if source.page:
                yield source.name, source.page


def label_stored_pages(crawl: Crawl) -> None:
    """Replace the labels of an earlier model by those of the crawl's own. A pruned page is left with none."""
    pages = crawl.store.pages
    unlabelled: Document = {"label": None, "confidence": None, "label_by_content": None}
    fields = {page["_id"]: unlabelled for page in pages.find({"status": "fetched"}, {"_id": 1})}
    if crawl.model:
        for url, page in stored_pages(crawl, list(fields)):
            ((label, confidence),) = crawl.model.predict([page])
            fields[url] = unlabelled | {"label": label, "confidence": confidence}
    if fields:
        pages.bulk_write([UpdateOne({"_id": url}, setting(new)) for url, new in fields.items()], ordered=False)
