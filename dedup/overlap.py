"""Lay two texts side by side: what they share, what each has of its own, and where one rewords the other."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from dedup.document import encode
from extractor import fold

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"[^\W\d_{_UNSPACED}]+"
# Unlike the terms of `tokenize`, these keep their case and stand one for one: names and numbers must be told.
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{_UNSPACED}]|{_LETTERS}(?:_{_LETTERS})*")
_ANCHOR = 3  # words in a row that bring two texts back in step
_REACH = 16  # words within which they are still taken to be in step
_LEAST_MOVED = 20  # bytes in a row that show a passage has moved, and is not alike by chance
_LEAD = 120  # shared characters after which a text is under way
_EDGE = 8  # words compared where a shared passage stops in the middle of a line

_fold = lru_cache(maxsize=1 << 15)(fold)


class Line(NamedTuple):
    """A line that only one text has word for word, and its neighbours if both texts have those."""

    text: str
    size: int
    words: list[str]
    before: str | None
    after: str | None
    shared_before: int  # characters in the common lines above it


class Run(NamedTuple):
    """Words that both texts have in a row."""

    ours: int
    theirs: int
    length: int


class Span(NamedTuple):
    """Words of one side."""

    start: int
    end: int


class Side:
    """One text, less the lines that the other has word for word."""

    def __init__(self, lines: list[str], common: Counter[str]) -> None:
        self.text = "\n".join(lines)
        self.size = len(encode(self.text)) + 1
        self.lines: list[Line] = []
        unused, shared_before = dict(common), 0
        for before, line, after in zip([None, *lines], lines, [*lines[1:], None], strict=False):
            if unused.get(line):
                unused[line] -= 1
                shared_before += len(line)
            else:
                neighbours = (before if before in common else None, after if after in common else None)
                self.lines.append(Line(line, len(encode(line)) + 1, words_of(line), *neighbours, shared_before))
        self.words = list(chain.from_iterable(line.words for line in self.lines))
        self.folded = folded(self.words)
        self.starts = [0, *accumulate(len(line.words) for line in self.lines)]
        self.matched = bytearray(len(self.words))

    def matched_shares(self) -> Iterator[tuple[Line, float]]:
        """Each line, with the share of its words that the other text has too."""
        for line, (start, end) in zip(self.lines, pairwise(self.starts), strict=True):
            yield line, self.matched.count(1, start, end) / (end - start) if line.words else 1.0

    def shared_size(self) -> float:
        """Bytes that the other text has too."""
        return self.size - sum(line.size * (1 - share) for line, share in self.matched_shares())

    def own_lines(self) -> list[Line]:
        """The lines that the other text has nothing much like."""
        return [line for line, share in self.matched_shares() if share < 0.5]

    def unaligned_lines(self) -> list[Line]:
        """The lines that differ and share too few words to have been aligned."""
        shares = self.matched_shares()
        return [
            line for line, share in shares if share < 0.5 or (share < 1 and share * len(line.words) < _ANCHOR + 0.5)
        ]

    def own_lead(self) -> list[Line]:
        """The lines of its own that come before anything substantial that is shared."""
        lead, passed = [], 0.0
        for line, share in self.matched_shares():
            if line.shared_before + passed > _LEAD:
                break
            if share < 0.5:
                lead.append(line)
            else:
                passed += line.size
        return lead

    def line_around(self, place: int) -> Span:
        """The line that holds a word."""
        number = bisect_right(self.starts, place)
        return Span(self.starts[number - 1], self.starts[number])

    def unmatched_after(self, start: int, end: int) -> Span | None:
        """What is left of the line in which a run ends. None if the run only just reaches into that line."""
        line = self.line_around(end - 1)
        if end - max(start, line.start) <= _ANCHOR:
            return None
        limit = min(line.end, end + _EDGE)
        stop = self.matched.find(1, end, limit)
        return Span(end, limit if stop < 0 else stop)

    def unmatched_before(self, start: int, end: int) -> Span | None:
        """What precedes a run in its line. None if the run only just reaches into that line."""
        line = self.line_around(start)
        if min(end, line.end) - start <= _ANCHOR:
            return None
        limit = max(line.start, start - _EDGE)
        return Span(max(limit, self.matched.rfind(1, limit, start) + 1), start)


class Overlap:
    """Two texts, aligned word by word, wherever their passages stand and however their lines are broken."""

    def __init__(self, ours: list[str], theirs: list[str]) -> None:
        common = Counter(ours) & Counter(theirs)
        self.ours, self.theirs = Side(ours, common), Side(theirs, common)
        self._runs = list(_runs(self.ours.folded, self.theirs.folded))
        for run in self._runs:
            self.ours.matched[run.ours : run.ours + run.length] = b"\1" * run.length
            self.theirs.matched[run.theirs : run.theirs + run.length] = b"\1" * run.length

    def changes(self) -> Iterator[tuple[Span, Span]]:
        """Where the texts differ inside or at the edge of a shared passage. One span of a pair may be empty."""
        for run, following in pairwise([None, *self._runs, None]):
            gaps = run and following and self._gaps_between(run, following)
            if gaps:
                yield gaps
                continue
            for edge, unmatched in ((run, Side.unmatched_after), (following, Side.unmatched_before)):
                if edge:
                    ours = unmatched(self.ours, edge.ours, edge.ours + edge.length)
                    theirs = unmatched(self.theirs, edge.theirs, edge.theirs + edge.length)
                    if ours and theirs and (ours.start < ours.end or theirs.start < theirs.end):
                        yield ours, theirs

    def _gaps_between(self, run: Run, following: Run) -> tuple[Span, Span] | None:
        """The words between two runs, if they are few and lie in one line of at least one text."""
        ours, theirs = Span(run.ours + run.length, following.ours), Span(run.theirs + run.length, following.theirs)
        if not all(0 <= gap.end - gap.start <= _REACH for gap in (ours, theirs)):
            return None
        sides = ((self.ours, ours), (self.theirs, theirs))
        return (ours, theirs) if any(gap.end < side.line_around(gap.start - 1).end for side, gap in sides) else None


def words_of(text: str) -> list[str]:
    """Numbers, words and single Chinese characters, as written."""
    return _WORD.findall(text)


def folded(words: list[str]) -> list[str]:
    """The words with case, width, accents and traditional characters folded."""
    return list(map(_fold, words))


def _runs(ours: list[str], theirs: list[str]) -> Iterator[Run]:
    """Walk our words, staying in step with theirs where possible and otherwise jumping to where a passage has gone."""
    if not ours or not theirs:
        return
    places: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, anchor in enumerate(_anchors(theirs)):
        places[anchor].append(place)
    found = list(map(places.get, _anchors(ours)))

    def run_at(here: int, there: int) -> Run:
        length, most = _ANCHOR, min(len(ours) - here, len(theirs) - there)
        while length < most and ours[here + length] == theirs[there + length]:
            length += 1
        return Run(here, there, length)

    def in_step(here: int, there: int) -> Run | None:
        best, least_skipped = None, 2 * _REACH
        for skipped, options in enumerate(found[here : here + _REACH]):
            if skipped >= least_skipped:
                break
            if options and options[-1] >= there:
                place = options[bisect_left(options, there)]
                if place - there < _REACH and skipped + place - there < least_skipped:
                    best, least_skipped = (here + skipped, place), skipped + place - there
        return best and run_at(*best)

    def moved(here: int, there: int) -> Run | None:
        for start in range(here, len(found)):
            if options := found[start]:
                nearest = max(0, bisect_left(options, there) - 2)
                run = max((run_at(start, place) for place in options[nearest : nearest + 8]), key=lambda r: r.length)
                if len(encode("".join(ours[start : start + run.length]))) >= _LEAST_MOVED:
                    return run
        return None

    here = there = 0
    while run := in_step(here, there) or moved(here, there):
        yield run
        here, there = run.ours + run.length, run.theirs + run.length


def _anchors(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(_ANCHOR)), strict=False)
