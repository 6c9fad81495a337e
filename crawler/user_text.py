"""Text files as users save them, in whatever encoding."""

from pathlib import Path

from w3lib.encoding import html_to_unicode

from crawler import limits
from crawler.errors import UsageError


def read_user_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > 10 * limits.DOCUMENT_BYTES:
            raise UsageError(f"{path}: larger than {10 * limits.DOCUMENT_BYTES // limits.MEGABYTE} MB")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path}: {(error.strerror or str(error)).lower()}") from None


def user_text(body: bytes) -> str:
    if body[-5:].lower() == b"<meta":  # w3lib 2.6 panics on text that ends just here
        body += b"\n"
    return html_to_unicode(None, body)[1].replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")
