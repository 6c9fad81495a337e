"""What the user has said about their topics, and a page reduced to what judging it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classifier.topics.arrays import Embed, Floats, Ids, Indices, Table, joined, logit, owners, sums, unit_rows
from classifier.topics.terms import telling, term_ids, text_ids
from extractor import Page, Terms, tokenize

MOST_TOPICS, MOST_KEYWORDS = 100, 5000

_MOST_TERMS = 256
_TITLE_WEIGHT = 3
_LEAD_TOKENS = 100  # these count twice
_LONGEST_READ = 2500  # tokens; by then a page has shown its topic
_SHORT_TEXT = 1500  # characters
_WORDS_PER_PAIR = 0.6
_LINKY = 0.4  # share of the visible text
_BREAK = np.ones(1, np.uint32)  # no phrase runs across it
_IN_TITLE = np.uint32(0x5BD1E990)


class Digest(Struct, array_like=True):
    """A page's most frequent terms and its mentions of the keywords: about 1 kB."""

    terms: Ids
    counts: NDArray[np.uint8]
    words: float
    mentions: Floats  # of each of `Description.phrases`
    is_hub: bool = False
    label_chance: float = 0.0  # by the user's model, of a label to keep
    is_linky: bool = False  # enough so for the links of its main text to be a list


@dataclass(frozen=True)
class Topic:
    name: str = ""
    keywords: Mapping[str, float] = field(default_factory=dict)
    examples: Sequence[Page] = ()
    counter_examples: Sequence[Page] = ()
    labels: Sequence[str] = ()


class Description:
    """Some topics, ready for use. Raises ValueError if one of them describes nothing."""

    def __init__(self, topics: Sequence[Topic], embed: Embed | None = None) -> None:
        self.embed, self._topics = embed, topics
        self.names = [topic.name for topic in topics]
        self.phrases = sorted({phrase for topic in topics for phrase in topic.keywords})
        for what, count, most in ("topics", len(topics), MOST_TOPICS), ("keywords", len(self.phrases), MOST_KEYWORDS):
            if count > most:
                raise ValueError(f"{count} {what} are too many: a crawl may have {most}")
        # A row per phrase and a column per topic.
        self.weights = np.array([[topic.keywords.get(p, 0.0) for topic in topics] for p in self.phrases], np.float64)
        self.weights.shape = len(self.phrases), len(topics)
        self.uses_labels = np.array([bool(topic.labels) for topic in topics])
        self.has_examples = any(topic.examples for topic in topics)
        self._labels = {label for topic in topics for label in topic.labels}
        self._tokens = [tokenize(phrase) for phrase in self.phrases]
        for phrase, tokens in zip(self.phrases, self._tokens, strict=True):
            if not tokens:
                raise ValueError(f"the keyword '{phrase}' has no letters or digits")
        for topic in topics:
            if not (topic.examples or topic.labels or any(weight > 0 for weight in topic.keywords.values())):
                which = f"topic '{topic.name}'" if topic.name else "the topic"
                raise ValueError(f"{which} says only what to avoid: add a keyword or an example")
        self.sequences = [term_ids(tokens) for tokens in self._tokens]
        self._first_terms = [int(sequence[0]) for sequence in self.sequences]
        # Chinese is cut into pairs, so a keyword of one character is no token.
        self._characters = {n: tokens[0] for n, tokens in enumerate(self._tokens) if _is_character(tokens)}
        self.examples = [[self.digest(page) for page in topic.examples] for topic in topics]
        self.counter_examples = [[self.digest(page) for page in topic.counter_examples] for topic in topics]
        self.title_leanings = _title_leanings(topics)

    @cached_property
    def meanings(self) -> Floats:
        """For each topic, a sum of the embeddings of its positive keywords and of its examples' titles."""
        assert self.embed
        of_keywords = np.maximum(self.weights, 0).T @ unit_rows(self.embed(self.phrases))
        titles = ([page.title for page in topic.examples] for topic in self._topics)
        of_titles = np.stack([unit_rows(self.embed(own)).sum(axis=0) for own in titles])
        return unit_rows(of_keywords) + unit_rows(of_titles)

    def tokens(self, page: Page) -> list[str]:
        """The terms of a page's text that its digest is made of."""
        terms, most = self._read(page)
        return [terms[place] for place in range(most)]

    def _read(self, page: Page) -> tuple[Terms, int]:
        # Examples often show a kind of page, which its lists and small print tell more than its few sentences.
        if self.has_examples and len(page.text) < _SHORT_TEXT:
            return (terms := Terms(page.full_text)), len(terms)
        return page.terms, min(len(page.terms), _LONGEST_READ)

    def digest(self, page: Page | None, labels: Mapping[str, float] | None = None) -> Digest:
        """`labels` are the probabilities from the user's model. A failed request is an empty page."""
        if page is None:
            return Digest(np.zeros(0, np.uint32), np.zeros(0, np.uint8), 0.0, np.zeros(len(self.phrases), np.float32))
        title_tokens = tokenize(page.title)
        body, title = text_ids(*self._read(page)), term_ids(title_tokens)
        text = np.concatenate([*[title, _BREAK] * _TITLE_WEIGHT, body[:_LEAD_TOKENS], _BREAK, body])
        marked = np.concatenate([text, *[title ^ _IN_TITLE] * 2]) if self.has_examples else text
        terms, counts = np.unique(marked, return_counts=True)

        mentions = np.zeros(len(self.phrases), np.float32)
        if self.phrases:
            present = terms.take(terms.searchsorted(self._first_terms), mode="clip") == self._first_terms
            for phrase in present.nonzero()[0].tolist():
                mentions[phrase] = len(occurrences(text, self.sequences[phrase]))
        if self._characters:
            pairs = "".join(title_tokens * _TITLE_WEIGHT + self.tokens(page))
            for phrase, character in self._characters.items():
                mentions[phrase] = pairs.count(character) / 2

        counts *= telling(terms)
        chosen = np.sort((-counts).argsort(kind="stable")[: min(_MOST_TERMS, np.count_nonzero(counts))])
        in_pairs = len(page.text) < 2.5 * len(page.terms) and not page.text.isascii()
        words = len(text) * (_WORDS_PER_PAIR if in_pairs else 1.0)
        capped = np.minimum(counts[chosen], 255).astype(np.uint8)
        is_linky = page.link_share >= _LINKY and 8 * len(page.hrefs) > len(page.terms)
        return Digest(terms[chosen], capped, words, mentions, _is_hub(page), self.label_chance(labels or {}), is_linky)

    def label_chance(self, labels: Mapping[str, float]) -> float:
        """Against the strongest other label, so that a page passes one half just when a wanted label leads."""
        wanted = sum(chance for label, chance in labels.items() if label in self._labels)
        rival = max((chance for label, chance in labels.items() if label not in self._labels), default=0.0)
        return float(wanted / (wanted + rival)) if wanted else 0.0


def occurrences(text: Ids, phrase: Ids) -> Indices:
    """The positions at which a phrase starts."""
    starts: Indices = (text[: max(0, len(text) - len(phrase) + 1)] == phrase[0]).nonzero()[0]
    for offset in range(1, len(phrase)):
        starts = starts[text[starts + offset] == phrase[offset]]
    return starts


def _title_leanings(topics: Sequence[Topic]) -> Table:
    """How much likelier a title with this term is an example's than a counter-example's, in log-odds."""
    examples = [page for topic in topics for page in topic.examples]
    others = [page for topic in topics for page in topic.counter_examples]
    titles = [np.unique(term_ids(tokenize(page.title))) for page in examples + others]
    terms, columns, totals = np.unique(joined(titles, np.uint32), return_inverse=True, return_counts=True)
    in_examples = sums(columns, owners(titles) < len(examples), len(terms))
    base = (len(examples) or 1) / (len(examples) + max(2, len(examples), len(others)))
    return Table(terms, logit((in_examples + 2 * base) / (totals + 2)) - logit(base))


def _is_character(tokens: list[str]) -> bool:
    return len(tokens) == 1 and len(tokens[0]) == 1 and tokens[0] >= "\u3040"


def _is_hub(page: Page) -> bool:
    """Whether a page is there for its links."""
    if page.link_share < _LINKY:
        return False
    length = len(page.terms)
    if length < 30 or (page.link_share > 0.8 and length < 300):
        return True
    if length > 1500:  # no menu outweighs so long a text
        return page.link_share > 0.7
    return page.flow is not None and page.flow.items[0].href is not None
