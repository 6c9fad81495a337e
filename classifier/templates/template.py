"""The template of the target pages, and a page's likeness to it."""

from collections.abc import Container
from typing import Annotated

from msgspec import Meta, Struct

LIKE = 0.5
"""The likeness from which a page is a target."""
ABSENT = "no "
"""Before a trait, says that targets lack it."""

Share = Annotated[float, Meta(gt=0, le=1)]


class Template(Struct, kw_only=True, forbid_unknown_fields=True):
    threshold: Share | None
    """The share of the traits' weight that makes any page a target. None if only its list can tell."""
    listed_threshold: Share
    """The share that is enough for a page that a trusted rule leads to."""
    traits: Annotated[dict[str, Annotated[float, Meta(gt=0)]], Meta(min_length=1)]

    def share(self, traits: Container[str]) -> float:
        found = sum(
            weight
            for trait, weight in self.traits.items()
            if (trait.removeprefix(ABSENT) in traits) != trait.startswith(ABSENT)
        )
        return found / sum(self.traits.values())

    def likeness(self, share: float, listed: bool) -> float:
        """The share on a scale from 0 to 1 that has the threshold at `LIKE`."""
        threshold = self.listed_threshold if listed else self.threshold
        if threshold is None:
            return share * LIKE / 2
        if share < threshold:
            return share / threshold * LIKE
        return 1.0 if threshold == 1 else min(1.0, LIKE + (share - threshold) / (1 - threshold) * (1 - LIKE))
