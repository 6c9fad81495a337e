"""The earlier versions of pages that have changed."""

from collections.abc import Iterator, Sequence

from pymongo import UpdateOne

from crawler.servers.connections import Document
from crawler.store.blobs import Blob
from crawler.store.crawls import FORMAT, CrawlStore

_KEPT = ("title", "text", "lang", "author", "published", "description", "type", "score", "kept", "fetched_at")


def keep_versions(store: CrawlStore, pages: Sequence[Document]) -> None:
    """Copy stored pages that are about to be replaced, with their originals. A replay changes nothing."""
    by_name = {_name(page["_id"], page.get("version", 1)): page for page in pages if not page.get("pruned")}
    if not by_name:
        return
    for name in store.versions.distinct("_id", {"_id": {"$in": list(by_name)}}):
        del by_name[name]  # its original may have been replaced by now
    names = {page["_id"]: name for name, page in by_name.items()}
    store.earlier_originals.put(blob._replace(name=names[blob.name]) for blob in store.originals.get_many(list(names)))
    writes = []
    for name, page in by_name.items():
        version = {"format": FORMAT, "url": page["_id"], "version": page.get("version", 1)}
        version |= {field: page.get(field) for field in _KEPT}
        writes.append(UpdateOne({"_id": name}, {"$setOnInsert": version}, upsert=True))
    if writes:
        store.versions.bulk_write(writes, ordered=False)


def versions_of(store: CrawlStore, url: str) -> Iterator[Document]:
    """Every version of a page, oldest first. The last is the present one."""
    present = store.pages.find_one({"_id": url, "status": "fetched"})
    number = present.get("version", 1) if present else 0
    earlier = store.versions.find({"_id": {"$gte": _name(url, 1), "$lt": _name(url, number)}}).sort("_id")
    for page in [*earlier, present] if present else []:
        yield {"url": url, "version": page.get("version", 1), **{field: page.get(field) for field in _KEPT}}


def original_of(store: CrawlStore, url: str, version: int) -> Blob | None:
    page = store.pages.find_one(url, {"version": 1})
    is_present = page and page.get("version", 1) == version
    return store.originals.get(url) if is_present else store.earlier_originals.get(_name(url, version))


def _name(url: str, version: int) -> str:
    return f"{url} {version:06}"
