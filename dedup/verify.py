"""Decide from their titles and texts whether two pages are copies. In doubt they are not."""

import re
from collections import Counter
from typing import NamedTuple

from dedup.document import Document, Evidence
from dedup.facts import facts_differ, headlines, is_amended, title_parts, titles_differ
from dedup.fingerprint import LEAST_NEAR
from dedup.overlap import Overlap, Side
from extractor import tokenize


class Bounds(NamedTuple):
    """How much of the shorter text must be shared, and how many bytes of prose both may have besides."""

    least_covered: float
    most_own_prose: int


_SAME_TITLE = Bounds(0.75, 2000)
_RETITLED = Bounds(0.85, 500)
_BRIEF_AND_RETITLED = Bounds(0.9, 0)
_BRIEF = 800  # bytes shared
_MOST_OWN_SHARE = 0.12  # of what is shared
_LEAST_EXCERPT = 0.2  # of the longer text
_WHOLE = 0.85  # of the longer text: less is an excerpt
_LEAST_PROSE = 80  # bytes in a line
_LEAST_LEAD = 50  # bytes in a line
_LONGEST_HEADLINE = 150  # characters
_LONGEST_CREDIT = 160  # characters

# The title of an entry in a reference work. Two such entries are about different things, however alike they read.
_ENTRY_NAME = re.compile(r"[!-~]+")
# Lines that a site adds to whatever it prints. Their names, dates and counts say nothing about the text.
_CREDIT = re.compile(
    r"\W*(?:(?:(?:first|originally|last) )?(?:published|posted|updated|modified|reprinted|generated)\b"
    r"|(?:source|via|photo|image|credit|tags?|views?|related|read more|see also|share)\s*:|copyright\b|(?-i:By [A-Z])"
    r"|\d[\d,.]*k? (?:views|comments|shares|likes|min(?:ute)?s? read|\w+ ago)\b)"
    r"|.*(?:©|版权所有|(?:来源|來源|编辑|編輯|责编|作者|发布时间|更新时间|[浏阅点][览读击][次数量]*|[上下]一篇)\s*[:：])",
    re.I,
)


def verify(ours: Document, theirs: Document) -> Evidence | None:
    """Return the evidence that one page is a copy or an excerpt of the other, or None."""
    if titles_differ(ours.title, theirs.title):
        return None
    if ours.text == theirs.text:
        return exact_evidence()
    shorter, longer = sorted((ours, theirs), key=lambda document: (len(document.text), document.text))
    retitled = headlines(shorter.title, longer.title)
    if len(shorter.text) < _LEAST_EXCERPT * len(longer.text) or longer.too_long_to_align:
        return None
    if retitled and all(map(_ENTRY_NAME.fullmatch, retitled)):
        return None
    overlap = Overlap(*_bodies(shorter, longer))
    shared = overlap.ours.shared_size()
    covered, share = shared / overlap.ours.size, overlap.theirs.shared_size() / overlap.theirs.size
    bounds = _SAME_TITLE if not retitled else _RETITLED if shared >= _BRIEF else _BRIEF_AND_RETITLED
    own_prose = min(_own_prose(overlap.ours), _own_prose(overlap.theirs))
    different = (
        shared < LEAST_NEAR
        or covered < bounds.least_covered
        or share < _LEAST_EXCERPT
        or own_prose > min(bounds.most_own_prose, _MOST_OWN_SHARE * shared)
        or _open_differently(overlap)
        or (retitled and _has_own_subject(overlap, retitled[0], longer.title))
        or (is_amended(overlap) if share >= _WHOLE else _collects(longer, shorter))
        or facts_differ(overlap, shorter.title, longer.title)
    )
    if different:
        return None
    kind = "near" if share >= _WHOLE else "excerpt"
    return {"kind": kind, "of_shorter": round(covered, 3), "of_longer": round(share, 3)}


def exact_evidence() -> Evidence:
    """The evidence for two pages with the very same text."""
    return {"kind": "exact", "of_shorter": 1.0, "of_longer": 1.0}


def _bodies(ours: Document, theirs: Document) -> tuple[list[str], list[str]]:
    """The lines of both texts, less the headlines and credits that only one has."""
    our_lines, their_lines = ours.text.split("\n"), theirs.text.split("\n")
    added = {
        line
        for line in set(our_lines).symmetric_difference(their_lines)
        if _is_headline(line, ours.title)
        or _is_headline(line, theirs.title)
        or (len(line) <= _LONGEST_CREDIT and _CREDIT.match(line))
    }
    return [line for line in our_lines if line not in added], [line for line in their_lines if line not in added]


def _is_headline(line: str, title: str) -> bool:
    return len(line) <= _LONGEST_HEADLINE and line in title and 2 * len(line) > max(map(len, title_parts(title)))


def _own_prose(side: Side) -> int:
    return sum(line.size for line in side.own_lines() if line.size >= _LEAST_PROSE)


def _open_differently(overlap: Overlap) -> bool:
    """Whether each page leads with something of its own. What they share is then their site's standing text."""
    return all(any(line.size >= _LEAST_LEAD for line in side.own_lead()) for side in (overlap.ours, overlap.theirs))


def _has_own_subject(overlap: Overlap, headline: str, other_title: str) -> bool:
    """Whether the shorter page treats of something in its headline that the longer one never mentions."""
    subjects = set(tokenize(headline)).difference(tokenize(other_title))
    subjects.intersection_update(tokenize(" ".join(line.text for line in overlap.ours.lines)))
    if not subjects or not (subjects := subjects.difference(tokenize(overlap.theirs.text))):
        return False
    mentions = Counter(tokenize(overlap.ours.text))
    in_own_lead = tokenize(" ".join(line.text for line in overlap.ours.own_lead()))
    return any(mentions[subject] >= 3 or subject in in_own_lead for subject in subjects)


def _collects(longer: Document, shorter: Document) -> bool:
    """Whether the longer page prints the shorter under its own heading, as a blog's front page prints its posts."""
    headings = (line for line in longer.text.split("\n") if not line.endswith((".", "。")))
    return any(_is_headline(line, shorter.title) and line not in longer.title for line in headings)
