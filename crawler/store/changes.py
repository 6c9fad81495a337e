"""Every write to a page sets `changed` by the server's clock, so that search can catch up on just those pages."""

from collections.abc import Mapping
from typing import Any

from bson import Timestamp

# For a whole document that is inserted or replaced: MongoDB fills in an empty timestamp.
STAMP = {"changed": Timestamp(0, 0)}


def setting(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The update that sets these fields of a page. Use it in place of a bare `$set`."""
    return {"$set": fields, "$currentDate": {"changed": {"$type": "timestamp"}}}
