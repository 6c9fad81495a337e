"""What a user types into a search: words, "phrases", -exclusions and OR."""

import re
from typing import NamedTuple

from crawler.errors import UsageError
from extractor import tokenize

LONGEST_QUERY = 1000  # characters

_PARTS = re.compile(r"""(-?)(?:["“”＂「『«„]([^"“”＂」』»]*)["“”＂」』»]?|([^\s"“”＂「『«„，、；]+))""")


class Query(NamedTuple):
    """A page must hold one phrase of each group in `wanted`, and none of `unwanted`."""

    wanted: list[list[str]]
    unwanted: list[str]

    @property
    def phrases(self) -> list[str]:
        return [phrase for group in self.wanted for phrase in group]


def parse(text: str) -> Query:
    """
    >>> parse('"breach of contract" OR 违约 court -tennis')
    Query(wanted=[['breach of contract', '违约'], ['court']], unwanted=['tennis'])
    """
    if len(text) > LONGEST_QUERY:
        raise UsageError(f"a search may have up to {LONGEST_QUERY} characters")
    query, is_alternative = Query([], []), False
    for minus, quoted, word in _PARTS.findall(text):
        phrase = quoted or word
        if word in {"OR", "AND"} and query.wanted:
            is_alternative = word == "OR"
        elif tokenize(phrase):
            if minus:
                query.unwanted.append(phrase)
            elif is_alternative:
                query.wanted[-1].append(phrase)
            else:
                query.wanted.append([phrase])
            is_alternative = False
    if text.strip() and not any(query):
        raise UsageError(f"'{text}' holds no word or number to search for")
    return query
