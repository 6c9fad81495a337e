"""Tells pages with new content from the barren ones of an endless calendar or a repeating path."""

import calendar
import re
from collections.abc import Sequence

from xxhash import xxh3_64_intdigest

from extractor import Page

_ENOUGH_LETTERS = 12
_ENOUGH_FIGURES = 3
_REMEMBERED = 150_000

_DATE_WORDS = {
    name.lower() for name in (*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr)
}
_FIGURE = re.compile(r"(?<![\d:.-])(?:\d+[.,]\d+(?![.\d])|(?!(?:19|2\d)\d\d(?!\d))\d{3,})")  # no day, year or time
_WORD = re.compile(r"[^\W\d_〇零一二三四五六七八九十]+")
_NUMBER = re.compile(r"\d+")
_VARIES_IN_A_SECTION = re.compile(r"\d+|=[^&]*")


def section_of(url: str) -> int:
    """A 16-bit name for the part of a site that a URL is in: its top folder, or its script and parameter names."""
    path = url.split("/", 3)[3]
    shape = path if "?" in path else path[: path.find("/") + 1]
    return xxh3_64_intdigest(_VARIES_IN_A_SECTION.sub("", shape).encode()) & 0xFFFF


class Novelty:
    """Remembers the lines that this worker has lately read."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def is_new(self, page: Page) -> bool:
        """Whether the page has wording, or a few figures, that go beyond its dates and its own URL."""
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        return self._has_news(page.paragraphs, page.url) or self._has_news(page.full_text.split("\n"), page.url)

    def _has_news(self, lines: Sequence[str], url: str) -> bool:
        unseen = [line for line in lines if hash(line) not in self._seen]
        self._seen.update(map(hash, unseen))
        ignored = _DATE_WORDS.union(_WORD.findall(url.lower()))
        letters, figures = 0, set[str]()
        for line in unseen:
            words = (word for word in _WORD.findall(line.lower()) if word not in ignored)
            wording = "".join(words).encode()  # in bytes, a Chinese character counts as three
            if (mark := xxh3_64_intdigest(wording)) not in self._seen:
                self._seen.add(mark)
                letters += len(wording)
            if letters >= _ENOUGH_LETTERS:
                return True
            figures.update(_FIGURE.findall(line))
            if len(figures) >= _ENOUGH_FIGURES and len(figures - set(_NUMBER.findall(url))) >= _ENOUGH_FIGURES:
                return True
        return False
