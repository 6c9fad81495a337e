"""Labelling files, folders and URLs with a trained model."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from classifier.pages.model import PageModel
from classifier.pages.page_type import PageTypes
from crawler.errors import UsageError
from crawler.labelling.reading import extracted_batches, pages_in
from crawler.sources import read_pages

BUILT_IN = "page-type"


def load_model(model: str | Path) -> PageModel | PageTypes:
    """Read a model file. Unless a file has that name, "page-type" is the built-in model."""
    if model == BUILT_IN and not Path(model).is_file():
        return PageTypes()
    try:
        return PageModel.from_bytes(Path(model).read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the model {model}: {(error.strerror or str(error)).lower()}") from error
    except ValueError as error:
        raise UsageError(f"{model}: {error}") from error


def classify_sources(model: PageModel | PageTypes, sources: Iterable[str | Path]) -> Iterator[dict[str, Any]]:
    """One record per source, in order. One that cannot be read has an `error` and no label."""
    for batch in extracted_batches(read_pages(sources)):
        answers = iter(model.predict(pages_in(batch)))
        for source in batch:
            label, confidence = next(answers) if source.page else (None, None)
            yield {
                "source": source.name,
                "label": label,
                "confidence": confidence and round(confidence, 4),
                "error": source.error,
            }
