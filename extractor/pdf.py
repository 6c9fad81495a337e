"""A PDF as a page: its text in reading order, title, authors and abstract."""

import json
import re
import subprocess
import sys
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from extractor.dates import find_date
from extractor.declarations import clean
from extractor.errors import Unreadable
from extractor.names import plausible_name
from extractor.page import LONGEST_TITLE, Page, split_keywords
from extractor.parts import Block
from extractor.pdf_layout import Line, joined, running_heads, to_blocks
from extractor.tokens import tokenize

MOST_PAGES = 2000
MOST_SECONDS = 60
MOST_MEMORY = 2 << 30
_READER = Path(__file__).with_name("pdf_reader.py")
_ABSTRACT = re.compile(
    r"(?:Abstract|ABSTRACT|Summary|SUMMARY|Rezumat)(?:$|\s*[:.—–-]\s*| (?=[A-Z]))|[【\[]?(?:内容)?[摘提] ?要[】\]:： ]*"
)
_KEYWORDS = re.compile(r"(?i)(?:key ?words|index terms|[【\[]?[关關] ?[键鍵] ?[词詞字])[】\]:：—– ]+")
_AFFILIATION = re.compile(
    r"(?i)univers|institut|college|school|department|laborator|cent(?:er|re)\b|technolog|research|\binc\b|@|version"
    r"|大学|大學|学院|學院|研究|公司|中心|项目|版本|日期|[:：]"
)
_BETWEEN_NAMES = re.compile(r"[\d*∗†‡§¶]+|[,，、;·&]|\band\b|(?<=[\u4e00-\u9fff]{2}) ")
_FRONT_BLOCKS = 60


class PdfPage(Page):
    """PDFium gives lines in the order they were typeset, which keeps columns apart."""

    type = "pdf"

    def __init__(self, body: bytes, url: str) -> None:
        found = _read(body)
        pages = [[Line(*line) for line in page] for page in found["pages"] if page]
        metadata = {key: clean(value) for key, value in found["metadata"].items()}
        heads = running_heads(pages)
        self._blocks = to_blocks(pages, heads)
        super().__init__(url)
        self.paragraphs = [block.text for block in self._blocks if block.main]
        if len(re.findall("[\ue000-\uf8ff\ufffd]", self.text)) * 2 >= len(self.text):
            raise Unreadable("unreadable PDF: its fonts do not say which characters they draw")

        first_page = [line for line in pages[0] if line not in heads[0]]
        title_lines, after_title = _split_at_title(first_page)
        stated = metadata.get("Title", "")
        is_shown = len(stated) > 10 and "".join(tokenize(stated)) in "".join(tokenize(joined(first_page)))
        self.title = (stated if is_shown else joined(title_lines) or stated)[:LONGEST_TITLE]
        self.author = "; ".join(_authors(after_title)) or plausible_name(metadata.get("Author", ""))
        front = self.paragraphs[:_FRONT_BLOCKS]
        self.description = _section(front, _ABSTRACT) or metadata.get("Subject") or None
        self.keywords = split_keywords(metadata.get("Keywords") or _section(front, _KEYWORDS).rstrip(".。"))
        self.published = _date(first_page) or find_date(metadata.get("CreationDate", "").removeprefix("D:")[:8])

    @cached_property
    def blocks(self) -> list[Block]:
        return self._blocks


def _read(body: bytes) -> dict[str, Any]:
    command = [sys.executable, "-P", str(_READER), str(MOST_PAGES), str(MOST_SECONDS), str(MOST_MEMORY)]
    try:
        # In a session of its own, so that Ctrl-C is not mistaken for a broken file.
        reader = subprocess.run(command, input=body, capture_output=True, timeout=MOST_SECONDS, start_new_session=True)
    except subprocess.TimeoutExpired:
        raise Unreadable(f"too heavy: a PDF that takes more than {MOST_SECONDS} seconds to read") from None
    if reader.returncode:
        raise Unreadable(f"broken PDF: its reader crashed or ran out of memory (status {reader.returncode})")
    found: dict[str, Any] = json.loads(reader.stdout)
    if "error" in found:
        raise Unreadable(found["error"])
    return found


def _split_at_title(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The first run of lines in the largest type, and the lines after it. With one size of type, the first line."""
    start = max(range(len(lines)), key=lambda n: lines[n].size * (len(lines[n].text) > 3))
    title = list(takewhile(lambda line: line.size > 0.95 * lines[start].size, lines[start:]))
    title = title if len(title) <= 4 and len(title) < len(lines) else title[:1]
    return title, lines[start + len(title) :]


def _authors(after_title: list[Line]) -> list[str]:
    """The names in the lines below the title that are set in the same type as the first of them."""
    front = takewhile(lambda line: not _ABSTRACT.match(line.text), after_title[:25])
    runs: list[list[Line]] = [[]]
    for line in front:
        if len(line.text) > 2 and abs(line.size - after_title[0].size) > 0.3:
            continue
        if _AFFILIATION.search(line.text) or find_date(line.text):
            runs.append([])
        else:
            runs[-1].append(line)
    names: list[str] = []
    for run in runs:
        # A list with commas may break a line within a name. One without has a name on each line.
        text = joined(run) if any("," in line.text for line in run) else ",".join(joined([line]) for line in run)
        for piece in filter(None, map(str.strip, _BETWEEN_NAMES.split(text))):
            if not plausible_name(piece, strict=True):
                return names
            names.append(piece)
    return names


def _section(paragraphs: list[str], label: re.Pattern[str]) -> str:
    """The paragraph that starts with the label, or the next if the label stands alone."""
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], ""], strict=True):
        if match := label.match(paragraph):
            return _KEYWORDS.split(paragraph[match.end() :] or following)[0].strip()[:2000]
    return ""


def _date(lines: list[Line]) -> str | None:
    dated = [line.text for line in lines if len(line.text) < 40 and find_date(line.text)]
    dated.sort(key=lambda text: not re.search("(?i)publi[sc]|发布|發[布佈]", text))
    return find_date(dated[0]) if dated else None
