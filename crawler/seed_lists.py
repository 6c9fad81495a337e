"""Entry points as users write them: one URL, a list, or a column of a CSV or Excel table."""

import csv
import io
import logging
import re
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path

from crawler.errors import UsageError, without_passwords
from crawler.scope import public_suffixes
from crawler.user_text import read_user_file, user_text
from dedup.urls import MAX_URL_LENGTH, canonical_url, host_of

logger = logging.getLogger(__name__)

Row = list[str]

_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?]\S*)?")
_MEANT_AS_A_URL = re.compile(r"^\S*(?::/|//|^www\.)", re.IGNORECASE)
_URL_HEADER = re.compile(
    r"(?:(?:seed|start)[ _-]?)?(?:url|link|seed|website|address)s?|网址|網址|链接|地址", re.IGNORECASE
)
_URL_IN_A_LINE = re.compile(r"(?:^|(?<=[\s,;(<\"'：，；]))https?://(?:(?![,;]https?://)[^\s\"<>，；])+", re.IGNORECASE)
_HYPERLINK_FORMULA = re.compile(r'=HYPERLINK\(\s*"([^"]+)"', re.IGNORECASE)
_PADDING = " \t\n\"'<>“”‘’\u00a0\u3000\u200b\ufeff"


def entry_url(text: str) -> str:
    """The canonical URL of what a user typed. A bare domain name gets https."""
    address = text.strip(_PADDING)
    if _is_bare_address(address):
        address = "https://" + address
    url = canonical_url(address) if _WEB_SCHEME.match(address) else None
    if url is None:
        problem = (
            f"is over {MAX_URL_LENGTH} characters" if len(address) > MAX_URL_LENGTH else "is not an http or https URL"
        )
        raise UsageError(f"'{without_passwords(address)[:100]}' {problem}")
    if "@" in re.split(r"[/?#]", address, maxsplit=3)[2]:
        raise UsageError(f"the URL of {host_of(url)} holds a password; send that with --header 'Authorization: ...'")
    return url


def read_seed_list(path: Path) -> list[str]:
    body = read_user_file(path)
    if body.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f"{path}: an .xls or encrypted workbook; save it as .xlsx or CSV")
    tables = _sheets(body, path) if body.startswith(b"PK\x03\x04") else [_rows(user_text(body), path)]
    urls = [url for rows in tables for url in _column_of_urls(rows, path)]
    if not urls:
        raise UsageError(f"{path}: found no URL in it")
    return urls


def _is_bare_address(text: str) -> bool:
    if not _BARE_ADDRESS.fullmatch(text):
        return False
    return bool(public_suffixes().privatesuffix(re.split(r"[:/?]", text)[0], accept_unknown=False))


def _sheets(body: bytes, path: Path) -> list[list[Row]]:
    import openpyxl

    try:
        workbook = formulas = openpyxl.load_workbook(io.BytesIO(body))
        if any(cell.data_type == "f" for sheet in formulas for row in sheet for cell in row):
            workbook = openpyxl.load_workbook(io.BytesIO(body), data_only=True)  # their results need a second reading
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError):
        raise UsageError(f"{path}: not a readable .xlsx workbook") from None

    def address(shown: str, formula: str, link: str | None) -> str:
        in_formula = _HYPERLINK_FORMULA.match(formula)
        behind = in_formula[1] if in_formula else link
        return behind if behind and not _WEB_SCHEME.match(shown.strip()) else shown

    return [
        [
            [
                address(str(cell.value or ""), str(raw.value), cell.hyperlink.target if cell.hyperlink else None)
                for cell, raw in zip(row, raw_row, strict=True)
            ]
            for row, raw_row in zip(sheet.iter_rows(), raw_sheet.iter_rows(), strict=True)
        ]
        for sheet, raw_sheet in zip(workbook.worksheets, formulas.worksheets, strict=True)
        if sheet.sheet_state == "visible"
    ]


def _rows(text: str, path: Path) -> list[Row]:
    """A table if some separator splits most lines with a URL and the header alike; else a list, one URL to a row."""
    lines = [
        "" if line.lstrip().startswith("#") and not line.startswith(("#,", "#;", "#\t")) else line
        for line in text.split("\n")
    ]
    is_table_file = path.suffix.lower() in {".csv", ".tsv"}
    best: tuple[int, list[Row]] = (0, [])
    for separator in "\t;|,":
        try:
            rows = list(csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue
        split = [row for row in rows if len(row) > 1]
        has_header = any(_URL_HEADER.fullmatch(_tidy(cell)) for row in split[:10] for cell in row)
        is_regular = len(split) >= sum(bool(_WEB_SCHEME.search(line)) for line in lines)
        clean_cells = sum(bool(re.fullmatch(r"https?://[^\s;|]+", _tidy(cell), re.I)) for row in split for cell in row)
        if split and (has_header or (is_regular and (is_table_file or separator == "\t"))):
            best = max(best, (1 + clean_cells + has_header * len(lines), rows), key=lambda found: found[0])
    return best[1] or [[" ".join(url.rstrip(",;") for url in _URL_IN_A_LINE.findall(line)) or line] for line in lines]


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip(_PADDING))


def _column_of_urls(rows: list[Row], path: Path) -> list[str]:
    cells = [[_tidy(cell) for cell in row] for row in rows]
    columns = Counter(n for row in cells for n, cell in enumerate(row) if _WEB_SCHEME.match(cell))
    named = next(
        (found for row in cells[:20] if (found := [n for n, c in enumerate(row) if _URL_HEADER.fullmatch(c)])), []
    )
    bare = Counter(n for row in cells for n, cell in enumerate(row) if _is_bare_address(cell))
    candidates = [n for n in named if n in columns or n in bare] or sorted(columns or bare)
    if len(candidates) > 1:
        numbers = " and ".join(str(n + 1) for n in candidates)
        raise UsageError(f"{path}: columns {numbers} hold URLs; give only the one to crawl the header 'url'")
    urls: list[str] = []
    for number, row in enumerate(cells, 1):
        cell = row[candidates[0]] if candidates and candidates[0] < len(row) else ""
        if _is_bare_address(cell) or _MEANT_AS_A_URL.search(cell):
            try:
                urls += map(entry_url, re.split(r"[,;]?\s+(?=https?://)", cell))
            except UsageError as error:
                raise UsageError(f"{path}, row {number}: {error}") from None
        elif cell and urls:  # what stands above the first URL is a title or a header
            logger.warning("%s, row %d: skipped '%s', which is not a URL", path, number, cell[:60])
    return urls
