"""The built-in model of what kind of page a page is."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from classifier.pages.model import PageModel
from extractor import Page

# Every kept page of every crawl is typed, so the model reads only what is cheap.
CHANNELS = ("first words", "title", "sizes", "declarations", "own URL")
MODEL_FILE = "page_type.model"


@cache
def page_type_model() -> PageModel:
    return PageModel.from_bytes(files(__package__).joinpath(MODEL_FILE).read_bytes())


def page_types(pages: Sequence[Page]) -> list[str]:
    """For each page: article, collection, documentation, forum, listing, product or service."""
    return [label for label, _ in page_type_model().predict(pages)]
