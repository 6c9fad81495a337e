"""What a live view of a crawl shows beyond its status. It reads the search index as it stands, and never waits."""

from collections import Counter
from typing import Any

import numpy as np

from crawler.crawl import Crawl
from crawler.search.index import Index
from crawler.search.segments import Segment

_CURVE_POINTS = 120
_MOST_SITES = 12


def activity(crawl: Crawl) -> dict[str, Any]:
    segments, waiting = Index(crawl).glance()
    fetched, relevant = Counter[str](), Counter[str]()
    for segment in segments:
        segment.count("site", segment.rows["live"], fetched)
        segment.count("site", segment.rows["live"] & segment.rows["kept"], relevant)
    return {
        "harvest_curve": _harvest_curve(segments),
        "sites": [{"site": s, "fetched": n, "relevant": relevant[s]} for s, n in fetched.most_common(_MOST_SITES)],
        "site_count": len(fetched),
        "workers": list(crawl.frontier.workers().values()),
        "indexing": waiting,
    }


def _harvest_curve(segments: list[Segment]) -> list[list[int]]:
    """Points of pages fetched against relevant pages among them, by the present judgement."""
    if not any(segment.size for segment in segments):
        return []
    times, kept = (
        np.concatenate([segment.rows[name][segment.rows["live"]] for segment in segments])
        for name in ("fetched_at", "kept")
    )
    found = np.concatenate(([0], np.cumsum(kept[np.argsort(times, kind="stable")])))
    steps = np.unique(np.linspace(0, len(times), _CURVE_POINTS).round().astype(int))
    return [[int(step), int(found[step])] for step in steps]
