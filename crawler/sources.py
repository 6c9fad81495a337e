"""Sources that a user names: files, folders of files and URLs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from crawler import limits
from crawler.options import USER_AGENT
from dedup.urls import absolute_url, host_of

if TYPE_CHECKING:
    from extractor import Page


@dataclass(slots=True)
class Content:
    """The bytes of one source, or why there are none."""

    name: str
    body: bytes = b""
    url: str = ""
    content_type: str = ""
    error: str | None = None


@dataclass(slots=True)
class Source:
    """The page of one source, or why there is none."""

    name: str
    page: "Page | None"
    error: str | None = None


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def read_pages(sources: Iterable[str | os.PathLike[str]]) -> Iterator[Source]:
    """Analyse each source in order, a folder's files by name. One that fails does not stop the others."""
    return map(analysed, read_contents(sources))


def analysed(content: Content) -> Source:
    from extractor import Unreadable, analyse  # late, as commands that only read the store import this module too

    if content.error:
        return Source(content.name, None, content.error)
    try:
        return Source(content.name, analyse(content.body, content.url, content.content_type))
    except Unreadable as error:
        return Source(content.name, None, str(error))


def read_contents(sources: Iterable[str | os.PathLike[str]]) -> Iterator[Content]:
    for source in (os.fspath(source) for source in sources):
        if is_url(source):
            yield download(source)
        elif source and Path(source).is_dir():
            yield from map(_read_file, _visible_files(Path(source)))
        else:
            yield _read_file(source)


def download(source: str, headers: Mapping[str, str] | None = None, *, trusted: bool = True) -> Content:
    """Fetch one URL, with `headers` for its own host. If `trusted`, that host may be a private address."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from crawler.fetch.addresses import PrivateAddressError
    from crawler.fetch.client import Client, FetchError, Reply

    url = absolute_url(source)
    if url is None:
        return Content(source, error="not a valid URL")
    host = host_of(url)

    def headers_for(target: str) -> Mapping[str, str]:
        return {"User-Agent": USER_AGENT, **(headers if headers and host_of(target) == host else {})}

    async def fetch() -> Reply:
        client = Client(lambda name: trusted and name == host)
        try:
            return await client.follow(url, headers_for)
        finally:
            await client.close()

    try:
        with ThreadPoolExecutor(1) as thread:  # the caller, a notebook say, may be running a loop of its own
            reply = thread.submit(asyncio.run, fetch()).result()
    except (FetchError, PrivateAddressError) as error:
        return Content(source, error=str(error))
    if not 200 <= reply.status < 300:
        return Content(source, error=f"HTTP {reply.status}")
    return Content(source, reply.body, reply.url, reply.content_type)


def _visible_files(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(str(path) for path in files if not any(p.startswith(".") for p in path.relative_to(folder).parts))


def _read_file(path: str) -> Content:
    name = path.encode(errors="backslashreplace").decode()  # a name need not be UTF-8
    try:
        if Path(path).stat().st_size > limits.DOCUMENT_BYTES:
            return Content(name, error=f"larger than {limits.DOCUMENT_BYTES // limits.MEGABYTE} MB")
        body = Path(path).read_bytes()
    except OSError as error:
        return Content(name, error=(error.strerror or str(error)).lower())
    return Content(name, body, content_type="text/plain" if path.lower().endswith((".txt", ".md")) else "")
