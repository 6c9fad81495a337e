"""Messages for standard error: one line each, with no password and no terminal control code."""

import logging
import re
import warnings

from crawler.errors import without_passwords

_CONTROL_CODES = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def one_line(text: str) -> str:
    """Make crawled text safe to show on a terminal."""
    return _CONTROL_CODES.sub(" ", text)


class _SafeFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return one_line(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return without_passwords(super().format(record))


def log_to_stderr() -> None:
    warnings.filterwarnings("ignore", module="pymongo.ocsp_support")  # about its own imports; no user can act on it
    handler = logging.StreamHandler()
    handler.setFormatter(_SafeFormatter("%(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("crawler").setLevel(logging.INFO)
