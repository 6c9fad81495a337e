"""Failures that a user can act on. Each front shows the message alone, without a traceback."""

import re

_CREDENTIALS = re.compile(r"(?<=://)[^\s]*@|(?<=password=)[^&\s]+", re.IGNORECASE)


class TopichoundError(Exception):
    """The job could not be done."""


class UsageError(TopichoundError):
    """An option or an input file is wrong."""


class NotFoundError(TopichoundError):
    """There is no such crawl or page."""


def without_passwords(text: str) -> str:
    """Mask the credentials of every URL in `text`."""
    return _CREDENTIALS.sub(lambda found: "***@" if found[0].endswith("@") else "***", text)
