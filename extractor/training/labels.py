"""Which blocks a page's gold text was taken from."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")


def text_f1(found: str, gold: str, run: int = 1) -> float:
    """F1 over runs of words. Each Chinese character is a word."""

    def runs(text: str) -> Counter[tuple[str, ...]]:
        words = WORD.findall(text.lower())
        return Counter(zip(*(words[n:] for n in range(run)), strict=False))

    ours, theirs = runs(found), runs(gold)
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def gold_shares(blocks: list[str], gold: str) -> NDArray[np.float32]:
    """For each block, the share of its words that belong to the gold text.

    Long common runs are matched first, and each gold word is used once, so a menu entry that repeats a heading
    does not count.
    """
    block_words = [WORD.findall(block.lower()) for block in blocks]
    words = [word for block in block_words for word in block]
    gold_lines = [WORD.findall(line) for line in gold.lower().splitlines()]
    gold_words = [word for line in gold_lines for word in line]
    matched, used = bytearray(len(words)), bytearray(len(gold_words))
    for least in (40, 12, 4):
        _match_runs(words, gold_words, matched, used, least)

    spare_lines: dict[tuple[str, ...], int] = defaultdict(int)
    start = 0
    for line in gold_lines:
        spare_lines[tuple(line)] += not all(used[start : start + len(line)])
        start += len(line)
    bounds = np.cumsum([0, *map(len, block_words)])
    shares = np.array([sum(matched[a:b]) / max(1, b - a) for a, b in pairwise(bounds)])
    # A short line goes to the block that is nearest to other gold text.
    taken = (shares > 0.5).nonzero()[0]
    for n in sorted(range(len(blocks)), key=lambda n: np.abs(taken - n).min(initial=len(blocks))):
        if block_words[n] and shares[n] < 0.5 and spare_lines.get(tuple(block_words[n])):
            spare_lines[tuple(block_words[n])] -= 1
            shares[n] = 1
    for n in range(1, len(blocks)):
        if not block_words[n]:
            shares[n] = shares[n - 1]
    return shares.astype(np.float32)


def _match_runs(words: list[str], gold: list[str], matched: bytearray, used: bytearray, least: int) -> None:
    places = defaultdict(list)
    for n in range(len(gold) - 3):
        if not used[n]:
            places[tuple(gold[n : n + 4])].append(n)
    for start in range(len(words) - 3):
        for place in () if matched[start] else places.get(tuple(words[start : start + 4]), ()):
            size, room = 0, min(len(words) - start, len(gold) - place)
            while size < room and words[start + size] == gold[place + size]:
                if matched[start + size] or used[place + size]:
                    break
                size += 1
            if size >= least:
                matched[start : start + size] = used[place : place + size] = b"\1" * size
                break
