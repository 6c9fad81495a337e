"""The passage of a page that best shows why it matched, with the places of the matches."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from crawler.search.terms import is_unspaced, phrase_of, stem
from extractor import fold, tokenize

Span = tuple[int, int]

_LENGTH = 240
_LEAD = 70
_MATCHES_PER_PHRASE = 40
_CHARACTERS_AT_ONCE = 20_000
_OVERLAP = 500
_LETTER = r"[^\W_\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\U00020000-\U0003ffff]"  # of a script with spaces
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？；\n]")
_WIDE = re.compile("[\u3000-\u9fff]")
_SPACE = re.compile(r"\s")


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, fold(chr(code)))


_folding = _Folding()


class Highlighter:
    def __init__(self, phrases: Sequence[str]) -> None:
        self._phrases = [(_pattern(phrase), phrase_of(phrase)) for phrase in phrases]

    def spans(self, text: str) -> list[Span]:
        """Where the phrases are in a short text, in characters."""
        merged: list[Span] = []
        for start, end, _ in sorted(self._matches(text)):
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return merged

    def snippet(self, text: str) -> str:
        first = self._best_start(text)
        width = 2 if len(_WIDE.findall(text, first, first + _LENGTH)) > _LENGTH / 4 else 1
        start = max(first - _LEAD // width, 0)
        if start:
            breaks = list(_SENTENCE_END.finditer(text, start, first))[-1:] or list(_SPACE.finditer(text, start, first))
            start = breaks[0].end() if breaks else start
        end = start + _LENGTH // width
        if end < len(text) and (space := text.rfind(" ", end - 25, end)) > 0:
            end = space
        return ("… " if start else "") + " ".join(text[start:end].split()) + (" …" if end < len(text) else "")

    def _best_start(self, text: str) -> int:
        """The first match of the passage with the most different phrases, in the first part that has any."""
        for base in range(0, len(text) if self._phrases else 0, _CHARACTERS_AT_ONCE):
            if matches := sorted(self._matches(text[base : base + _CHARACTERS_AT_ONCE + _OVERLAP])):
                starts = [start for start, _, _ in matches]
                variety = [
                    len({phrase for _, _, phrase in matches[place : bisect_left(starts, start + _LENGTH - 2 * _LEAD)]})
                    for place, start in enumerate(starts)
                ]
                return base + starts[variety.index(max(variety))]
        return 0

    def _matches(self, text: str) -> Iterator[tuple[int, int, int]]:
        folded = text.lower() if text.isascii() else text.translate(_folding)
        ends = None
        if not text.isascii() and any(len(_folding[ord(character)]) != 1 for character in set(text)):
            ends = list(accumulate(map(len, map(_folding.__getitem__, map(ord, text)))))
        for number, (pattern, phrase) in enumerate(self._phrases):
            candidates = pattern.finditer(folded)
            real = (found.span() for found in candidates if phrase_of(found[0]) == phrase)
            for start, end in islice(real, _MATCHES_PER_PHRASE):
                if ends:
                    start, end = bisect_right(ends, start), bisect_left(ends, end) + 1
                yield start, end, number


def _pattern(phrase: str) -> re.Pattern[str]:
    """Finds in folded text whatever might be the phrase: its words with any endings."""
    parts: list[str] = []
    previous = ""
    for token in tokenize(phrase):
        if is_unspaced(token[0]):
            parts += map(re.escape, token[1:] if previous[1:] == token[0] and token[1:] else token)
            previous = token
        else:
            root = re.escape(_root(token))
            parts.append(f"{root}(?<!{_LETTER}{root}){_LETTER}*")
            previous = ""
    return re.compile(r"[\W_]*".join(parts))


def _root(word: str) -> str:
    """What all forms of a word begin with. They may differ in the stem's last letter too: study, studies."""
    root = stem(word)[:-1]
    return root if root and word.startswith(root) else word[0]
