"""Pages as files with readable names, Markdown or as fetched, and a manifest that lists them."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from crawler.export.originals import Original
from crawler.export.tables import write_csv
from crawler.output import to_json
from crawler.servers.connections import Document
from crawler.store.blobs import Blob

MANIFEST = "manifest.csv"

_DESCRIBED = ("url", "title", "author", "published", "lang", "score", "topics", "label", "fetched_at", "crawl")
_ENDINGS = {"html": ".html", "pdf": ".pdf", "text": ".txt"}
_NAME_BYTES = 120
_NOT_IN_A_NAME = re.compile(r"[\W_]+")


def write_files(
    originals: Iterable[Original], put: Callable[[str, bytes], object], manifest: BinaryIO, *, as_markdown: bool
) -> None:
    """Hand each file's name and content to `put`."""

    def written() -> Iterator[Document]:
        for page, blob in originals:
            body = _markdown(page, blob).encode() if as_markdown else blob.body
            name = _name(page) + (".md" if as_markdown else _ENDINGS[page["type"]])
            put(name, body)
            yield page | {"file": name, "bytes": len(body), "sha256": hashlib.sha256(body).hexdigest()}

    write_csv(written(), ("file", *_DESCRIBED, "bytes", "sha256"), manifest)


def _name(page: Document) -> str:
    """The title, safe on any file system, and a mark that keeps it unique and the same in every export."""
    address = urlsplit(page["url"])
    choices = (page["title"] or "", unquote(address.path).rpartition("/")[2].removesuffix(".pdf"), address.netloc)
    words = next(filter(None, (_slug(choice) for choice in choices)), "page")
    mark = hashlib.sha256(f"{page['crawl']} {page['url']}".encode()).hexdigest()[:12]
    return f"{words.encode()[:_NAME_BYTES].decode(errors='ignore').rstrip('-')}-{mark}"


def _slug(text: str) -> str:
    return _NOT_IN_A_NAME.sub("-", unicodedata.normalize("NFKC", text)).strip("-")


def _markdown(page: Document, blob: Blob) -> str:
    from extractor import Unreadable, analyse

    try:
        text = analyse(blob.body, page["url"], blob.content_type).markdown
    except Unreadable:
        text = page["text"]
    # JSON values are valid YAML, whatever a title holds.
    described = "".join(f"{name}: {to_json(page[name])}\n" for name in _DESCRIBED if page[name] not in (None, []))
    return "---\n" + described.replace("<", r"\u003c") + f"---\n\n{text}\n"
