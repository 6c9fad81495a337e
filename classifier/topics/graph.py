"""Some observations as a graph, in flat arrays."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from classifier.topics.arrays import Floats, Ids, Indices, Keys, Mask, Table, find, joined, maxima, owners, unit_rows
from classifier.topics.observations import Observation, Sign, Text, Trait

_MOST_REDIRECTS = 3


class Graph:
    """A *node* is a URL, a *page* an observed node, an *edge* a link, and a *sighting* an edge that was described.

    A URL that redirected is one node with its target.
    """

    def __init__(self, observations: Sequence[Observation]) -> None:
        self.pages = pages = [page for page in observations if page.redirect is None]
        self.page_keys: Keys = np.array([page.key for page in pages], np.int64)
        self.sources: Indices = owners([page.targets for page in pages])
        targets = _after_redirects(joined([page.targets for page in pages], np.int64), observations)
        self.keys, nodes = np.unique(np.concatenate([self.page_keys, targets]), return_inverse=True)
        self.size = len(self.keys)
        self.page_nodes: Indices = nodes[: len(pages)]
        self.targets: Indices = nodes[len(pages) :]
        self.out_degrees = np.bincount(self.sources, minlength=len(pages))
        self.in_degrees = np.bincount(self.targets, minlength=self.size)
        self.pages_of_nodes: Indices = np.full(self.size, -1)
        self.pages_of_nodes[self.page_nodes] = np.arange(len(pages))
        self.is_fetched = self.pages_of_nodes >= 0

        self.sighting_pages: Indices = owners([page.urls for page in pages])
        first_edges = self.out_degrees.cumsum() - self.out_degrees
        described = joined([page.described for page in pages], np.intp)
        self.sighting_nodes: Indices = self.targets[first_edges[self.sighting_pages] + described]
        self.sightings = np.bincount(self.sighting_nodes, minlength=self.size)
        self.traits: Ids = joined([page.traits for page in pages], np.uint32).reshape(-1, len(Trait))
        self.signs: NDArray[np.bool_] = joined([page.signs for page in pages], np.bool_).reshape(-1, len(Sign))

        self.words: Ids = joined([page.words for page in pages], np.uint32)
        counts = joined([page.word_counts for page in pages], np.intp).ravel()
        word_sightings, self.word_texts = np.divmod(np.arange(len(counts)).repeat(counts), len(Text))
        self.word_nodes: Indices = self.sighting_nodes[word_sightings]

    @cached_property
    def sighting_urls(self) -> list[str]:
        return [url for page in self.pages for url in page.urls]

    @cached_property
    def meanings(self) -> Floats:
        """A unit row for each node, from its first anchor that has an embedding, or else zeros."""
        parts = [page.meanings for page in self.pages if page.meanings.size]
        if not parts:
            return np.zeros((self.size, 0))
        sighted = np.concatenate(parts)
        worded = np.flatnonzero(sighted.any(axis=1))
        nodes, first = np.unique(self.sighting_nodes[worded], return_index=True)
        meanings = np.zeros((self.size, sighted.shape[1]), np.int8)
        meanings[nodes] = sighted[worded[first]]
        return unit_rows(meanings)

    def of_nodes(self, of_pages: Floats) -> Floats:
        """Values of pages as values of nodes, with 0 for those not fetched."""
        values = np.zeros(self.size)
        values[self.page_nodes] = of_pages
        return values

    @cached_property
    def credit_shares(self) -> Floats:
        """Each edge's share of the credit for its target: it is split among the pages that showed it in time."""
        orders = np.array([page.order for page in self.pages])
        in_time = ~self.is_fetched[self.targets] | (orders[self.pages_of_nodes[self.targets]] > orders[self.sources])
        shares: Floats = in_time / np.maximum(1, np.bincount(self.targets, in_time, self.size))[self.targets]
        return shares

    @cached_property
    def name_hashes(self) -> Floats:
        """A number for each node, shared by the nodes whose anchors have the same words."""
        in_anchor = self.word_texts == Text.ANCHOR
        totals = np.bincount(self.word_nodes[in_anchor], self.words[in_anchor], self.size)
        return np.asarray(totals // np.maximum(1, self.sightings) % 2**32)

    @cached_property
    def names(self) -> Indices:
        """The same, counted from 0."""
        return np.unique(self.name_hashes, return_inverse=True)[1]

    @cached_property
    def sighting_lists(self) -> Indices:
        """A number for each sighting, shared by the links with one tag path on one page."""
        return np.unique(self.traits[:, Trait.SIBLINGS], return_inverse=True)[1]

    @cached_property
    def is_listed(self) -> Mask:
        """The sightings that are items of a list, as opposed to links in prose."""
        on_hub = np.array([page.digest.is_hub for page in self.pages], np.bool_)[self.sighting_pages]
        on_linky = np.array([page.digest.is_linky for page in self.pages], np.bool_)[self.sighting_pages]
        return np.asarray(on_hub | on_linky & self.signs[:, Sign.MAIN])

    @cached_property
    def is_named(self) -> Mask:
        """The nodes that a menu calls by a short name."""
        signs = self.signs.T
        return maxima(self.sighting_nodes, signs[Sign.SHORT] & ~signs[Sign.ONWARD], self.size) > 0

    @cached_property
    def sections(self) -> Ids:
        """A number for each sighting, shared by the links of one section of a site.

        That is one list over all its pages. The main lists of hubs that go by one name are one section too, so that
        what is learned of "Law" on one site holds on the next.
        """
        listings = self.traits[:, Trait.LISTING]
        parents = self.page_nodes[self.sighting_pages]
        lengths = np.bincount(self.sighting_lists, ~self.signs[:, Sign.SHORT])[self.sighting_lists]
        is_main = (lengths > 1) & (
            lengths == maxima(self.sighting_pages, lengths, len(self.pages))[self.sighting_pages]
        )
        named = is_main & self.is_listed & self.is_named[parents]
        renamed, first = np.unique(listings[named], return_index=True)
        names = self.name_hashes[parents[named][first]]
        return Table(renamed, names).look_up(listings, listings).astype(np.uint32)

    def listings(self) -> Floats | None:
        """For each pair of pages, how far the same lists on hubs hold both: from 0 to 1."""
        listed = self.is_listed & self.is_fetched[self.sighting_nodes]
        if not listed.any():
            return None
        lists, columns = np.unique(self.sections[listed], return_inverse=True)
        members = np.zeros((len(self.pages), len(lists)), np.float32)
        members[self.pages_of_nodes[self.sighting_nodes[listed]], columns] = 1
        # A long list is more likely a section of the site than a box of odds and ends.
        sizes = members.sum(axis=0)
        members = members[:, sizes > 1] * np.sqrt(sizes[sizes > 1])
        members /= np.maximum(1, np.linalg.norm(members, axis=1, keepdims=True))
        return np.asarray(members @ members.T, np.float64)


def _after_redirects(targets: Keys, observations: Sequence[Observation]) -> Keys:
    moves = sorted((page.key, page.redirect) for page in observations if page.redirect is not None)
    if moves:
        old, new = np.array(moves, np.int64).T
        for _ in range(_MOST_REDIRECTS):
            places, found = find(old, targets)
            targets = np.where(found, new[places], targets)
    return targets
