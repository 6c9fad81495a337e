"""REST: searching, reading, marking and exporting pages."""

import asyncio
import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from crawler.operations import browse
from crawler.operations.export import FILE_FORMATS, Export
from crawler.operations.query import Filters, load_crawls, query, search, why_empty
from crawler.records import Matches, Page
from crawler.servers.connections import Document
from crawler.web.service import Named, Served, reply

MOST_PAGES = 1000

_CLUSTERED_PAGES = 3000
_CHUNK_BYTES = 1 << 18

router = APIRouter(prefix="/api/crawls/{name}", tags=["pages"])


class Selection(BaseModel):
    """The filters of `topichound query`."""

    model_config = ConfigDict(extra="forbid")

    q: str = Field("", description='Words, "phrases", OR and -exclusions')
    topic: str | None = None
    label: str | None = None
    page_type: str | None = None
    type: str | None = Field(None, description="html, pdf or text")
    site: str | None = Field(None, description="A host with its subdomains, or any URL on it")
    lang: str | None = None
    fetched_since: str | None = Field(None, description="Such as 2024-03-31, yesterday or 7d")
    published_since: str | None = None
    min_score: float | None = Field(None, description="May reach below the crawl's own")
    duplicates: bool = False

    def filters(self) -> Filters:
        return Filters.read(self.q, **self.model_dump(include=set(Filters.__dataclass_fields__)))


class Search(Selection):
    limit: int = Field(20, ge=0, le=MOST_PAGES, description="0 gives the counts alone; export gives all pages")
    offset: int = Field(0, ge=0)
    with_text: bool = Field(True, description="False leaves out each page's text")


class Download(Selection):
    format: Literal["jsonl", "csv", "parquet", "warc", "markdown", "originals"] = "jsonl"
    limit: int = Field(0, ge=0, lt=2**31, description="0: all")


class Feedback(BaseModel):
    url: str
    relevant: StrictBool | None = Field(description="Null withdraws the mark")


@router.get("/pages", response_model=Matches)
def search_pages(name: str, asked: Annotated[Search, Query()], service: Served) -> Response:
    """Kept pages, best first, with counts. The name may be several, with commas. If none match, `hint` says why."""
    crawls, filters = load_crawls(service.servers, name), asked.filters()
    results = search(crawls, filters, asked.limit, asked.offset, progress=service.keep_indexing)
    pages = results.pages if asked.with_text else _without_text(results.pages)
    hint = None if results.total else why_empty(crawls, filters, is_indexed=True)
    return reply({"total": results.total, "counts": results.counts, "pages": pages, "hint": hint})


@router.get("/page", response_model=Page)
def read_page(url: str, crawl: Named) -> Response:
    """One page. It also has `kept`, its `reprints`, the `path` that led to it and the `reasons` for its score."""
    return reply(browse.read_page(crawl, url))


@router.get("/similar", response_model=list[Page])
def similar_pages(url: str, crawl: Named, limit: Annotated[int, Query(ge=1, le=100)] = 5) -> Response:
    """The kept pages most like this one, without their text."""
    return reply(_without_text(browse.similar_pages(crawl, url, limit)))


@router.get("/recommended", response_model=list[dict[str, Any]])
def recommended_pages(crawl: Named, limit: Annotated[int, Query(ge=1, le=50)] = 6) -> Response:
    """For each topic, the best pages that nobody has marked yet, without their text."""
    return reply([group | {"pages": _without_text(group["pages"])} for group in browse.recommended(crawl, limit)])


@router.get("/clusters", response_model=list[dict[str, Any]])
def find_clusters(crawl: Named, count: int | None = None) -> Response:
    """The subtopics of the best 3,000 kept pages."""
    from crawler.labelling.clusters import cluster_crawl

    return reply(cluster_crawl(crawl, count, limit=_CLUSTERED_PAGES))


@router.put("/feedback", response_model=Page)
def mark_page(feedback: Feedback, crawl: Named) -> Response:
    """Marks a page relevant or not. The crawl learns from it, and stored pages are scored again."""
    from crawler.operations.feedback import give_feedback

    give_feedback(crawl, feedback.url, feedback.relevant)
    return reply(browse.read_page(crawl, feedback.url))


@router.get("/export", response_class=StreamingResponse)
def export_pages(name: str, asked: Annotated[Download, Query()], service: Served) -> Response:
    """All matches as one file. Markdown and originals come as a ZIP archive."""
    crawls, filters = load_crawls(service.servers, name), asked.filters()
    next(query(crawls, filters, 1, progress=service.keep_indexing), None)  # fails now, while a status can say so
    file = crawls[0].name + FILE_FORMATS.get(asked.format, f"-{asked.format}.zip")
    return StreamingResponse(
        _streamed(Export(crawls, filters, asked.limit), asked.format),
        media_type="application/octet-stream",
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file)}"},
    )


def _without_text(pages: list[Document]) -> list[Document]:
    return [page | {"text": ""} for page in pages]


async def _streamed(export: Export, format: str) -> AsyncIterator[bytes]:
    """If the export fails, the response breaks off, so that nobody takes a part for the whole."""
    source, sink = os.pipe()

    def write() -> None:
        with os.fdopen(sink, "wb", _CHUNK_BYTES) as file:
            export.write(file, format)

    reader, thread = asyncio.StreamReader(_CHUNK_BYTES), ThreadPoolExecutor(1)
    pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(source, "rb", 0)
    )
    writing = thread.submit(write)
    try:
        while chunk := await reader.read(_CHUNK_BYTES):
            yield chunk
        await asyncio.wrap_future(writing)
    finally:
        pipe.close()  # stops the writer, if the caller has gone
        thread.shutdown(wait=False)
