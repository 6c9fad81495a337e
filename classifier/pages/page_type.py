"""The built-in models of what kind of page a page is."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from classifier.pages.model import PageModel
from extractor import Page

# Every page of every crawl is typed, so the models read only what is cheap.
ENGLISH, OTHER_LANGUAGES = "page_type.model", "page_type_by_shape.model"
CHANNELS = {
    ENGLISH: ("first words", "title", "sizes", "declarations", "own URL"),
    # The training pages are English, so their words and URLs say nothing of other pages.
    OTHER_LANGUAGES: ("sizes", "blocks", "tag counts", "tag sequences"),
}


@cache
def page_type_model(file: str = ENGLISH) -> PageModel:
    return PageModel.from_bytes(files(__package__).joinpath(file).read_bytes())


class PageTypes:
    """Gives each page to the model for its language."""

    def predict(self, pages: Sequence[Page]) -> list[tuple[str, float]]:
        """Each page's type and the confidence in it."""
        chosen = [ENGLISH if page.lang in {"en", None} else OTHER_LANGUAGES for page in pages]
        answers = {
            file: iter(
                page_type_model(file).predict([page for page, its in zip(pages, chosen, strict=True) if its == file])
            )
            for file in set(chosen)
        }
        return [next(answers[file]) for file in chosen]


def page_types(pages: Sequence[Page]) -> list[str]:
    """For each page: article, collection, documentation, forum, listing, product or service."""
    return [label for label, _ in PageTypes().predict(pages)]
