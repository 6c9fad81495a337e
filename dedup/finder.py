"""The cascade, from fingerprints to groups. The crawl and the command line differ only in where things are kept."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dedup.document import Analysed, Document, Match
from dedup.fingerprint import Fingerprint, containment
from dedup.index import Candidate
from dedup.verify import exact_evidence, verify

_LEAST_CONTAINMENT = 0.5
_SAME_PART = 0.8


class Arrival(NamedTuple):
    """A page that has just been indexed, with the candidates that deserve a reading."""

    name: str
    document: Document
    digest: bytes
    candidates: list[Candidate]


def shortlist(name: str, page: Analysed, fingerprint: Fingerprint, candidates: list[Candidate]) -> Arrival:
    """Drop the candidates that share a key and little else, before any text is fetched."""
    likely = [
        candidate
        for candidate in candidates
        if candidate.digest == fingerprint.digest
        or containment(fingerprint.sketch, candidate.sketch) >= _LEAST_CONTAINMENT
    ]
    return Arrival(name, Document(page.title, page.text), fingerprint.digest, likely)


def assign(arrivals: Sequence[Arrival], documents: Mapping[str, Document]) -> dict[str, Match]:
    """Verify the candidates, and return the match of each duplicate.

    `documents` has the candidates from outside the batch. The answer also names earlier originals whose groups
    an arrival has joined up: the whole text does that to two excerpts that came before it.
    """
    known = dict(documents)
    matches: dict[str, Match] = {}

    def original_of(name: str) -> str:
        if name not in matches:
            name = (name in known and known[name].original) or name
        while name in matches:
            name = matches[name].original
        return name

    for arrival in arrivals:
        groups: defaultdict[str, list[Candidate]] = defaultdict(list)
        for candidate in arrival.candidates:
            if candidate.name in known or (candidate.earlier and candidate.digest == arrival.digest):
                groups[original_of(candidate.name)].append(candidate)
        groups.pop(arrival.name, None)
        found = _matches(arrival, groups, known)
        if found:
            first = matches[arrival.name] = found[0]
            for other in found[1:]:
                matches[other.original] = Match(first.original, other.evidence | {"compared_with": arrival.name})
        known[arrival.name] = arrival.document
    return {name: replace(match, original=original_of(name)) for name, match in matches.items()}


def _matches(arrival: Arrival, groups: Mapping[str, list[Candidate]], known: Mapping[str, Document]) -> list[Match]:
    """The group that a page joins, and then any others that it holds in full."""
    for original, members in groups.items():
        for member in members:
            if member.digest == arrival.digest:
                return [Match(original, exact_evidence() | {"compared_with": member.name})]
    found: list[tuple[Candidate, Match]] = []
    for original, members in groups.items():
        # Only the fullest copy speaks for a group. Two different notices may both contain the same blank form.
        fullest = max(members, key=lambda member: len(known[member.name].text))
        document = known[fullest.name]
        # A second group must be another part of this page. One much like the first was kept apart for a reason.
        if found and (
            len(document.text) >= len(arrival.document.text)
            or any(containment(fullest.sketch, other.sketch) >= _SAME_PART for other, _ in found)
        ):
            continue
        if evidence := verify(arrival.document, document):
            found.append((fullest, Match(original, evidence | {"compared_with": fullest.name})))
    return [match for _, match in found]
