"""Taking the pages of a query away, in constant memory."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from crawler.crawl import Crawl
from crawler.errors import NotFoundError, UsageError
from crawler.export import tables
from crawler.export.folders import MANIFEST, write_files
from crawler.export.originals import Original, with_originals
from crawler.export.placing import new_file, new_folder
from crawler.operations.query import Filters, query
from crawler.servers.connections import Document

if TYPE_CHECKING:
    from crawler.search.index import Progress

FILE_FORMATS = {"jsonl": ".jsonl", "csv": ".csv", "parquet": ".parquet", "warc": ".warc.gz"}
FOLDER_FORMATS = ("markdown", "originals")


class Export:
    """The matches of one query, to be written once. The counts tell afterwards what became of them."""

    def __init__(
        self, crawls: Sequence[Crawl], filters: Filters, limit: int = 0, progress: "Progress | None" = None
    ) -> None:
        self._crawls, self._filters, self._limit, self._progress = crawls, filters, limit, progress
        self.written = 0
        self.pruned = 0  # left out, since their originals are gone
        self.cut = 0  # CSV cells that were too long for a spreadsheet

    def save(self, destination: str, format: str | None = None) -> None:
        """Write a file in the format that its ending names, or a folder. A failure changes nothing."""
        path, format = Path(destination).expanduser(), _format_of(destination, format)
        if format in FILE_FORMATS or path.suffix.lower() == ".zip":
            with new_file(path) as file:
                self.write(file, format)
            return
        with new_folder(path) as folder, (folder / MANIFEST).open("wb") as manifest:

            def put(name: str, body: bytes) -> None:
                (folder / name).write_bytes(body)

            write_files(self._originals(), put, manifest, as_markdown=format == "markdown")

    def write(self, file: BinaryIO, format: str) -> None:
        """Write to a stream, which need not be seekable. A folder becomes a ZIP archive."""
        if format == "jsonl":
            tables.write_jsonl(self._records(), file)
        elif format == "csv":
            self.cut = tables.write_csv(*self._table(), file)
        elif format == "parquet":
            tables.write_parquet(*self._table(), file)
        elif format == "warc":
            from crawler.export.warc import write_warc

            write_warc(self._originals(), file)
        else:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, tempfile.TemporaryFile() as manifest:
                write_files(self._originals(), archive.writestr, manifest, as_markdown=format == "markdown")
                manifest.seek(0)
                with archive.open(MANIFEST, "w") as member:
                    shutil.copyfileobj(manifest, member)

    def _matches(self) -> Iterable[Document]:
        return query(self._crawls, self._filters, self._limit, snippets=False, progress=self._progress)

    def _records(self) -> Iterator[Document]:
        for record in self._matches():
            self.written += 1
            yield record

    def _table(self) -> tuple[Iterator[Document], tuple[str, ...]]:
        names: list[str] = []
        for crawl in self._crawls:
            if crawl.options.is_structural:
                from crawler.operations.pattern import navigation_pattern

                with suppress(NotFoundError):  # it has learned none yet
                    names += (field["name"] for field in navigation_pattern(crawl)["fields"])
        return tables.with_field_columns(self._records(), names)

    def _originals(self) -> Iterator[Original]:
        for page, blob in with_originals(self._crawls, self._matches()):
            if blob:
                self.written += 1
                yield page, blob
            else:
                self.pruned += 1


def _format_of(destination: str, chosen: str | None) -> str:
    formats = [*FILE_FORMATS, *FOLDER_FORMATS]
    named = next((format for format, ending in FILE_FORMATS.items() if destination.lower().endswith(ending)), None)
    if not destination.strip():
        raise UsageError("name the file or the folder to write")
    if chosen and chosen not in formats:
        raise UsageError(f"format: expected one of {', '.join(formats)}, not '{chosen}'")
    if chosen and named and chosen != named:
        raise UsageError(f"{destination}: its ending names {named}, not {chosen}")
    path = Path(destination)
    is_folder = destination.endswith("/") or path.is_dir() or path.suffix.lower() == ".zip"
    if is_folder and chosen in FILE_FORMATS:
        raise UsageError(f"{destination}: {chosen} is one file; a folder or a .zip holds markdown or originals")
    if path.suffix and not (chosen or named or is_folder):
        endings = ", ".join(FILE_FORMATS.values())
        raise UsageError(f"{destination}: end a file's name with one of {endings}, .zip, and a folder's with /")
    return chosen or named or "markdown"
