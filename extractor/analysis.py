"""From bytes to the right kind of `Page`."""

import re

from w3lib.encoding import html_to_unicode

from extractor.errors import Unreadable
from extractor.html_page import HtmlPage
from extractor.page import Page, TextPage
from extractor.pdf import PdfPage

MOST_BYTES = 50 * 1024 * 1024
_SNIFFED = 1024
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_FIRST_TAG = re.compile(r"\s*<(?:!--|\?xml|[a-zA-Z][\w-]*[\s>])")
_KNOWN_TAG = re.compile(
    r"<(?:!doctype\s+html|html|head|body|title|meta|div|p|a|br|h[1-6]|table|script|frameset|span|font|ul|li|pre|img|b|i"
    r"|article|main|section|center)[\s/>]",
    re.IGNORECASE,
)
_BINARY_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
}


def analyse(body: bytes, url: str = "", content_type: str = "") -> Page:
    """Analyse an HTML page, a PDF or plain text. Raises `Unreadable` with the reason.

    >>> page = analyse(b"<title>Leases | Law Review</title><h1>Leases</h1><p>A lease is a contract.")
    >>> page.title, page.paragraphs[-1]
    ('Leases', 'A lease is a contract.')
    """
    if len(body) > MOST_BYTES:
        raise Unreadable(f"too large: more than {MOST_BYTES >> 20} MB")
    media_type = content_type.partition(";")[0].strip().lower()
    if _is_pdf(body[:_SNIFFED], media_type):
        return PdfPage(body, url)
    for signature, name in _BINARY_FORMATS.items():
        if body.startswith(signature):
            raise Unreadable(f"binary: {name}")
    if body[-5:].lower() == b"<meta":  # w3lib 2.6 panics on a page that is cut off just here
        body += b">"
    encoding, text = html_to_unicode(content_type, body, url=url or None)
    if not text or text.isspace():
        raise Unreadable("empty")
    is_html = media_type != "text/plain" and (_FIRST_TAG.match(text) or _KNOWN_TAG.search(text, 0, 64 * _SNIFFED))
    if not is_html and len(_CONTROL.findall(text, 0, _SNIFFED)) > min(len(text), _SNIFFED) / 50:
        raise Unreadable("binary: not HTML, PDF or text")
    if is_html or "html" in media_type:
        return HtmlPage(text, url, body, encoding)
    return TextPage(text, url)


def _is_pdf(start: bytes, media_type: str) -> bool:
    # Some servers write a warning or blank lines before the file.
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-") or (
        media_type == "application/pdf" and b"%PDF-" in start
    )
