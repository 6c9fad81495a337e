"""A program that reads a PDF from standard input and writes its lines, with their places, as JSON.

It runs in a process of its own, where a PDF that crashes or stalls PDFium harms nothing else. It imports nothing of
the package, so that it starts quickly. Its arguments are the limits: pages, seconds and bytes of memory.
"""

import json
import re
import sys
from contextlib import suppress
from typing import Any

import pypdfium2
from pypdfium2 import raw

_LINE = re.compile(r"[^\s][^\r\n\ufffe\x02]*[\ufffe\x02]?")


def read(body: bytes, most_pages: int) -> dict[str, Any]:
    try:
        document = pypdfium2.PdfDocument(body)
        if len(document) > most_pages:
            return {"error": f"too large: a PDF of more than {most_pages:,} pages"}
        pages = [_lines(page) for page in document]
        if not any(pages):
            return {"error": "scanned PDF: its pages hold no text"}
        return {"pages": pages, "metadata": _metadata(document)}
    except pypdfium2.PdfiumError as error:
        locked = getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return {"error": "encrypted PDF: it needs a password" if locked else "broken PDF: it is damaged or cut short"}


def _metadata(document: Any) -> dict[str, str]:
    metadata = {}
    for key in ("Title", "Author", "Subject", "Keywords", "CreationDate"):
        with suppress(UnicodeDecodeError):
            metadata[key] = document.get_metadata_value(key)
    return metadata


def _lines(page: Any) -> list[tuple[str, float, float, float, float]]:
    """Each line's text, left and right ends, baseline and font size."""
    text_page = page.get_textpage()
    lines = []
    matrix = raw.FS_MATRIX()
    text = text_page.get_text_range()
    # PDFium counts UTF-16 units, so each character beyond them shifts the places after it.
    shift = 0
    for match in _LINE.finditer(text):
        line = match[0].rstrip()
        units = len(line.encode("utf-16-le", "replace")) // 2
        start = match.start() + shift
        shift += units - len(line)
        places = (start, start + units // 2 - (line[min(len(line) - 1, units // 2)] == " "), start + units - 1)
        first, middle, last = (max(0, raw.FPDFText_GetCharIndexFromTextIndex(text_page, place)) for place in places)
        sizes = []
        for character in (first, middle, last):
            raw.FPDFText_GetMatrix(text_page, character, matrix)
            sizes.append(raw.FPDFText_GetFontSize(text_page, character) * abs(complex(matrix.c, matrix.d)))
        left, baseline, _, _ = text_page.get_charbox(first, loose=True)
        # Upright text only: a stamp up the margin is often the largest text on the page.
        size = sorted(sizes)[1] if abs(matrix.a) >= abs(matrix.b) else 0
        lines.append((line, left, text_page.get_charbox(last, loose=True)[2], baseline, round(size, 1)))
    text_page.close()
    page.close()
    return lines


def _limit(seconds: int, memory: int) -> None:
    """The time limit here ends a reader whose parent has been killed."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds + 1, seconds + 1))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


if __name__ == "__main__":
    most_pages, seconds, memory = map(int, sys.argv[1:])
    _limit(seconds, memory)
    sys.stdout.write(json.dumps(read(sys.stdin.buffer.read(), most_pages)))
