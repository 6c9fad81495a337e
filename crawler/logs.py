"""Messages for standard error: one line each, with no password and no terminal control code."""

import json
import logging
import os
import re
from datetime import UTC, datetime

from crawler.errors import without_passwords

FORMAT_VARIABLE = "TOPICHOUND_LOG_FORMAT"  # text or json; worker processes inherit it

_CONTROL_CODES = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def one_line(text: str) -> str:
    """Make crawled text safe to show on a terminal."""
    return _CONTROL_CODES.sub(" ", text)


class _SafeFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return one_line(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return without_passwords(super().format(record))


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": without_passwords(record.getMessage()),
        }
        if record.exc_info:
            line["exception"] = without_passwords(self.formatException(record.exc_info))
        return json.dumps(line)


def logs_are_json() -> bool:
    return os.environ.get(FORMAT_VARIABLE, "").lower() == "json"


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter() if logs_are_json() else _SafeFormatter("%(message)s"))
    logging.captureWarnings(True)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("crawler").setLevel(logging.INFO)
