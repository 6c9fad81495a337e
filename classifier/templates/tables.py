"""Tables of flags with one row per page: which page has which trait, or belongs to which group."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifier.templates.site_map import SiteMap, hash_traits
from classifier.templates.template import ABSENT

Flags = NDArray[np.bool_]
Numbers = NDArray[np.floating]


def trait_table(site: SiteMap, traits: Sequence[str]) -> Flags:
    hashes = hash_traits(trait.removeprefix(ABSENT) for trait in traits)
    order = np.argsort(hashes)
    hashes = hashes[order]
    table = np.zeros((len(site.pages), len(traits)), dtype=bool)
    for row, page in zip(table, site.pages.values(), strict=True):
        at = np.searchsorted(hashes, page.traits) % len(hashes)
        row[order[at[hashes[at] == page.traits]]] = True
    table ^= np.array([trait.startswith(ABSENT) for trait in traits])
    return table


def distinct(table: Flags) -> tuple[Flags, Numbers]:
    """The different columns, and how often each occurs."""
    groups = defaultdict(list)
    for column, packed in enumerate(np.packbits(table, axis=0).T):
        groups[packed.tobytes()].append(column)
    return table[:, [same[0] for same in groups.values()]], np.array([float(len(same)) for same in groups.values()])


def agreement(left: Flags, right: Flags) -> Numbers:
    """For each pair of columns, 1 if they pick the same pages, falling steeply to 0: their correlation to the 4th."""
    total, a, b = len(left), left.sum(0), right.sum(0)
    both = left.T.astype(np.float32) @ right.astype(np.float32)
    spread = np.outer(np.sqrt(a * (total - a)), np.sqrt(b * (total - b)))
    correlation: Numbers = ((both * total - np.outer(a, b)) / spread.clip(1)).clip(0)
    return np.square(np.square(correlation))
