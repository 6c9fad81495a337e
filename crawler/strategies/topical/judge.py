"""From a crawl's options to its topics, and from scores to what is stored about a page."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_hexdigest

from classifier.topics.arrays import Floats, Vectors
from classifier.topics.description import Description, Topic
from classifier.topics.embeddings import Embedder
from classifier.topics.relevance import THRESHOLD, Relevance
from classifier.topics.relevance_fitting import fit_relevance
from crawler.crawl import Crawl
from crawler.errors import UsageError
from crawler.options import Asset, CrawlOptions
from crawler.sources import analysed
from extractor import Page

_MOST_EXAMPLES = 400  # over all topics, and as many counter-examples


class Judgement(NamedTuple):
    score: float
    kept: bool
    topics: list[str]


class PageJudge:
    """Judges pages by a crawl's topics. On its own it goes by the description and learns nothing."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self.threshold = THRESHOLD if crawl.options.min_score is None else crawl.options.min_score

    def prepare(self) -> None:
        """Raises UsageError if the options describe no topic, or name an embedding model that cannot be used."""
        if self.description.embed:
            self.description.embed([])

    def judge(self, pages: Sequence[Page], labels: Sequence[Mapping[str, float]] = ()) -> list[Judgement]:
        """`labels` has each page's probabilities from the user's model, if there is one."""
        pairs = zip(pages, labels or [{}] * len(pages), strict=True)
        return self.judgements(self._untrained.scores([self.description.digest(*pair) for pair in pairs]))

    def judgements(self, scores: Floats) -> list[Judgement]:
        """`scores` has a row per page and a column per topic."""
        # Keeping every page does not make every page match every topic.
        matching = self.threshold or THRESHOLD
        names = self.description.names
        return [
            Judgement(
                max(row),
                max(row) >= self.threshold,
                [name for name, score in zip(names, row, strict=True) if name and score >= matching],
            )
            for row in scores.round(4).tolist()
        ]

    @cached_property
    def description(self) -> Description:
        options = self._crawl.options
        # What the command line says to avoid holds for the named topics too.
        unwanted = {phrase: weight for phrase, weight in options.keywords.items() if weight < 0}
        given = {
            name: (unwanted | topic.keywords, topic.examples, topic.counter_examples + options.counter_examples)
            for name, topic in options.topics.items()
        }
        if not given or options.examples or options.keep or len(unwanted) < len(options.keywords):
            given[""] = (options.keywords, options.examples, options.counter_examples)
        most = max(3, _MOST_EXAMPLES // len(given))
        topics = [
            Topic(name, keywords, self._read(examples, most), self._read(others, most), () if name else options.keep)
            for name, (keywords, examples, others) in given.items()
        ]
        try:
            return Description(topics, self._embed if options.embeddings else None)
        except ValueError as error:
            raise UsageError(str(error)) from None

    @cached_property
    def _untrained(self) -> Relevance:
        return fit_relevance(self.description)

    def _embed(self, texts: Sequence[str]) -> Vectors:
        return self._embedder(texts)

    @cached_property
    def _embedder(self) -> Embedder:
        """Loaded on first use, so that `status` and `why` work without the model."""
        try:
            return Embedder(self._crawl.options.embeddings)
        except ValueError as error:
            raise UsageError(str(error)) from None

    def _read(self, assets: Sequence[Asset], most: int) -> list[Page]:
        distinct = list({asset.digest: asset for asset in assets}.values())
        count = min(most, len(distinct))
        chosen = (distinct[n * len(distinct) // count] for n in range(count))
        sources = [analysed(self._crawl.store.read_asset(asset)) for asset in chosen]
        if unreadable := next((source for source in sources if source.page is None), None):
            raise UsageError(f"example {unreadable.name}: {unreadable.error}")
        return [source.page for source in sources if source.page]


def topic_stamp(options: CrawlOptions) -> str:
    """Changes with whatever a page's digest or the learned model depends on."""
    parts = (options.keywords, options.examples, options.counter_examples, options.topics, options.keep)
    models = (options.keep and options.model, options.embeddings)
    return xxh3_64_hexdigest(msgspec.json.encode((parts, models), order="sorted"))
