"""Reading a crawl: one page with its background, the pages like it, and the pages to start with."""

from collections import Counter

from crawler.crawl import Crawl
from crawler.duplicate_groups import members_of
from crawler.errors import NotFoundError
from crawler.operations.query import FIELDS, Filters, ranked_records, record_of, search
from crawler.operations.why import path_to
from crawler.search.index import Index
from crawler.search.ranking import Ranking, telling_terms
from crawler.search.terms import keys_of
from crawler.seed_lists import entry_url
from crawler.servers.connections import Document
from crawler.strategies import strategy_for

_MOST_REPRINTS = 100
_COMPARED_CHARACTERS = 50_000
_CANDIDATES_PER_PICK = 8


def read_page(crawl: Crawl, url: str) -> Document:
    """A page's record, with its `reprints`, the `path` that led to it and the `reasons` for its score."""
    page = _stored(crawl, url)
    original = page.get("duplicate_of") or page["_id"]
    group = {"$or": [{"_id": original}, members_of([original])], "_id": {"$ne": page["_id"]}}
    reprints = [
        {"url": other["_id"], "title": other.get("title"), "is_original": other["_id"] == original}
        for other in crawl.store.pages.find(group, ["title"], limit=_MOST_REPRINTS)
    ]
    background = {"kept": page["kept"], "pruned": page.get("pruned", False), "reprints": reprints}
    why = {"path": path_to(crawl, page["parent"]), "reasons": strategy_for(crawl).explain(page["_id"])}
    return record_of(crawl, page) | background | why


def similar_pages(crawl: Crawl, url: str, limit: int = 5) -> list[Document]:
    """The kept pages that share most of this page's telling words, without its reprints."""
    page = _stored(crawl, url)
    text = keys_of(f"{page['title']}\n{page['text'][:_COMPARED_CHARACTERS]}")
    with Index(crawl).current() as index:
        ranking = Ranking([index], Filters(), [telling_terms(index, text)])
    original = page.get("duplicate_of") or page["_id"]
    records = ranked_records([crawl], ranking.hits(limit + 1))  # a copy of the page itself is among them
    return [record for record in records if (record["duplicate_of"] or record["url"]) != original][:limit]


def recommended(crawl: Crawl, limit: int = 6) -> list[Document]:
    """For each named topic, or else for the whole crawl, the best pages that nobody has marked, from varied sites."""
    groups = []
    for topic in crawl.options.topics or [None]:
        best = search([crawl], Filters(topic=topic), limit * _CANDIDATES_PER_PICK)
        seen = Counter[str]()
        ranked = []
        for page in best.pages:
            if page["feedback"] is None:
                ranked.append((page["score"] * 0.9 ** seen[page["site"]], page))
                seen[page["site"]] += 1
        pages = [page for _, page in sorted(ranked, key=lambda item: -item[0])[:limit]]
        groups.append({"topic": topic, "total": best.total, "pages": pages})
    return groups


def _stored(crawl: Crawl, url: str) -> Document:
    page = crawl.store.pages.find_one(
        {"_id": entry_url(url), "status": "fetched"}, [*FIELDS, "kept", "pruned", "parent"]
    )
    if page is None:
        raise NotFoundError(f"'{crawl.name}' has no stored page at {url}")
    return page
