"""Reading many sources for a model."""

from collections.abc import Iterable, Iterator

from classifier.pages.features import batches
from crawler.sources import Source
from extractor import Page, work_out


def extracted_batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    """A few sources at a time, with their text extracted: each step is cheaper for several pages in turn."""
    for batch in batches(sources):
        work_out(pages_in(batch), ["paragraphs"])
        yield batch


def pages_in(sources: Iterable[Source]) -> list[Page]:
    return [source.page for source in sources if source.page]
