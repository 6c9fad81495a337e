"""Labelled examples: a folder with one subfolder per label."""

import logging
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from classifier.pages.features import Features
from crawler.errors import UsageError
from crawler.labelling.progress import with_progress
from crawler.labelling.reading import extracted_batches
from crawler.sources import read_pages
from dedup.local import find_duplicates
from extractor import Page

logger = logging.getLogger(__name__)

FEWEST_EXAMPLES = 3
MOST_LABELS = 200
_SYSTEM_NAMES = frozenset(("__macosx", "thumbs.db", "desktop.ini"))
# A browser that saves "page.html" puts its pictures, scripts and frames in "page_files".
_ASSET_SUFFIXES = ("_files", ".files", "-Dateien", "_fichiers", "_archivos")


@dataclass
class Examples:
    """The lists run in parallel. Duplicates share a group."""

    pages: list[Features] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)

    def skip(self, source: object, reason: str) -> None:
        name = _printable(str(source))
        logger.warning("skipped %s: %s", name, reason)
        self.skipped.append({"source": name, "reason": reason})


def read_examples(folder: str | Path, describe: Callable[[list[Page]], list[Features]]) -> Examples:
    """Read every page once and keep only its features. Files that are no page are skipped by name."""
    examples = Examples()
    files = _files_by_label(Path(folder), examples)
    paths = [path for label in files for path in files[label]]
    listed = ((label, path) for label in files for path in files[label])

    def pages() -> Iterator[tuple[str, Page]]:
        for batch in extracted_batches(read_pages(with_progress(paths, "Reading pages"))):
            usable: list[tuple[str, Page]] = []
            for source, (label, path) in zip(batch, listed, strict=False):
                if (page := source.page) and (page.text or page.full_text or page.title or page.hrefs):
                    usable.append((str(path), page))
                    examples.labels.append(label)
                    examples.groups.append(str(path))
                else:
                    examples.skip(path, source.error or "no text")
            examples.pages += describe([page for _, page in usable])
            yield from usable

    duplicates = find_duplicates(pages())
    examples.groups = [duplicates[name].original if name in duplicates else name for name in examples.groups]
    _check_labels(Path(folder), list(files), examples)
    return examples


def _files_by_label(folder: Path, examples: Examples) -> dict[str, list[Path]]:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder: name one that has a subfolder of pages for each label")
    files: dict[str, list[Path]] = {}
    for entry in _entries(folder):
        if entry.is_dir():
            # macOS spells accents in file names as separate characters, and nobody types them so.
            label = unicodedata.normalize("NFC", _printable(entry.name))
            files.setdefault(label, []).extend(_files(entry))
        else:
            examples.skip(entry, "not in a label's subfolder")
    if not 2 <= len(files) <= MOST_LABELS:
        raise UsageError(f"{folder} needs a subfolder for each of 2 to {MOST_LABELS} labels, and has {len(files)}")
    return files


def _entries(folder: Path) -> list[Path]:
    entries = sorted(folder.iterdir())
    assets = {entry.stem + suffix for entry in entries if entry.is_file() for suffix in _ASSET_SUFFIXES}
    return [
        entry
        for entry in entries
        if not (entry.name.startswith(".") or entry.name.lower() in _SYSTEM_NAMES or entry.name in assets)
    ]


def _files(folder: Path) -> Iterator[Path]:
    for entry in _entries(folder):
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _files(entry)


def _check_labels(folder: Path, labels: list[str], examples: Examples) -> None:
    distinct: dict[str, set[str]] = {label: set() for label in labels}
    for label, group in zip(examples.labels, examples.groups, strict=True):
        distinct[label].add(group)
    for label in labels:
        if not distinct[label]:
            examples.skip(folder / label, "no pages")
            del distinct[label]
        elif len(distinct[label]) < FEWEST_EXAMPLES:
            raise UsageError(
                f"label '{label}' has {len(distinct[label])} distinct page(s) and needs {FEWEST_EXAMPLES}:"
                f" add pages to {folder / label}, or move that folder away"
            )
    if len(distinct) < 2:
        raise UsageError(f"{folder} needs pages for at least 2 labels, and has pages for {len(distinct)}")


def _printable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()
