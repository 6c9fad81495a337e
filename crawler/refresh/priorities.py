"""The order of a refresh: what leads to new pages, then what is new or known to have changed, then the rest."""

from crawler.servers.connections import Document

FIRST = 1.0  # entry points, sitemaps and feeds; everything else waits for them
DATED_AS_CHANGED = 0.88

_HUB, _NEW, _KEPT, _DROPPED, _NO_PAGE = 0.9, 0.62, 0.55, 0.3, 0.05
_HUB_TYPES = {"listing", "collection"}


def is_hub(page: Document) -> bool:
    return bool(page.get("hub") or page["depth"] == 0 or page.get("page_type") in _HUB_TYPES)


def of_revisit(page: Document, round_number: int) -> float:
    if page["depth"] == 0 or page["status"] == "listing":
        return FIRST
    if page.get("hub"):
        return _HUB + 0.09 / int(page["depth"])
    if page["status"] not in {"fetched", "noindex"} or "vanished_at" in page:
        band = _NO_PAGE
    else:
        band = _KEPT if page.get("kept") else _DROPPED
    # Longest unvisited first, so that refreshes with a small budget take the pages in turn.
    return band + 0.03 * (1 - 1 / (round_number - int(page["round"]))) + 0.02 * is_hub(page)


def of_new_link(priority: float) -> float:
    """Of a link that has appeared since the last visit: ahead of the revisits, and of the links left over."""
    return max(priority, _NEW + 0.25 * priority)
