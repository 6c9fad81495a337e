"""Work on files, folders and URLs. None of it needs a server."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler.errors import TopichoundError, UsageError
from crawler.sources import Content, analysed, is_url, read_pages

if TYPE_CHECKING:
    import extractor


@dataclass(frozen=True)
class Classification:
    source: str
    label: str | None  # None if it could not be read
    confidence: float | None
    error: str | None


def extract(source: str | Path | bytes) -> "extractor.Page":
    """The title, text, Markdown and fields of one file, URL, or document in memory."""
    if not isinstance(source, bytes) and source and not is_url(str(source)) and Path(source).is_dir():
        raise UsageError(f"{source} is a folder; extract its files one by one")
    read = analysed(Content("document", source)) if isinstance(source, bytes) else next(read_pages([source]))
    if read.page is None:
        raise TopichoundError(f"{read.name}: {read.error}")
    return read.page


def train(model: str | Path, folder: str | Path) -> dict[str, Any]:
    """Learn from one subfolder per label and write the file `model`. Returns a summary."""
    from crawler.labelling.training import train_model

    return train_model(model, folder)


def classify(model: str | Path, *sources: str | Path) -> list[Classification]:
    """Label files, folders and URLs with a model file, or with "page-type", the built-in model."""
    from crawler.labelling.classifying import classify_sources, load_model

    return [Classification(**record) for record in classify_sources(load_model(model), sources)]
