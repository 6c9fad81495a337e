"""What `why` and `status` show of a topic-driven crawl."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from pymongo.collection import Collection

from classifier.topics.arrays import Table, find
from classifier.topics.description import Description, Digest
from classifier.topics.graph import Graph
from classifier.topics.learning import Model
from classifier.topics.observations import Observation
from classifier.topics.relevance import Relevance
from classifier.topics.terms import term_ids
from crawler.servers.connections import Document
from crawler.strategies.topical.judge import PageJudge
from dedup.urls import url_hash
from extractor import Page, tokenize

_TERMS_SHOWN, _VOCABULARY_SHOWN = 10, 25
_PERIODS = 10
_PAGES_READ, _CHARACTERS_READ = 50, 10_000
_NOTABLE = 0.05  # in log-odds


def score_reasons(description: Description, relevance: Relevance, page: Page, digest: Digest) -> dict[str, Any]:
    """For the topic that the page fits best. The numbers are log-odds, and those of `score_reasons` add up."""
    keys = np.array([url_hash(page.url)])
    scores = relevance.scores([digest], keys)[0]
    topic = int(scores.argmax())
    parts = {name: float(values[0, topic]) for name, values in relevance.evidence([digest]).items()}
    alone = sum(parts.values())
    parts["pages like it or listed with it"] = relevance.settled.look_up(keys, alone)[0, topic] - alone
    _, terms, contributions = relevance.term_contributions([digest])
    weights = _named(Table(terms, contributions[:, topic]), [*tokenize(page.title), *description.tokens(page)])
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    reasons = {
        "topic_scores": {name: round(float(s), 3) for name, s in zip(description.names, scores, strict=True) if name},
        "score_reasons": _notable(parts.items()),
        "keyword_mentions": {p: int(n) for p, n in zip(description.phrases, digest.mentions, strict=True) if n},
        "terms_for": {term: round(weight, 2) for term, weight in ranked[:_TERMS_SHOWN] if weight >= 0.01},
        "terms_against": {term: round(weight, 2) for term, weight in ranked[::-1][:_TERMS_SHOWN] if weight <= -0.01},
    }
    return {name: value for name, value in reasons.items() if value}


def link_reasons(description: Description, model: Model, sample: Sequence[Observation], url: str) -> dict[str, Any]:
    """How the links to a URL look to the present model, if the sample has any."""
    graph = Graph(sample)
    (node,), (is_known,) = find(graph.keys, np.array([url_hash(url)]))
    if not is_known or not graph.sightings[node]:
        return {}
    scores = model.relevance.scores([page.digest for page in graph.pages], graph.page_keys)
    forecast = model.forecast(graph, description, scores)
    parts = model.links.reasons(forecast, node)
    relevant, hub = forecast.chances[node].round(3).tolist()
    return {
        "link_chances": {"relevant": relevant, "hub": hub},
        "link_reasons": _notable((name, part[0]) for name, part in parts.items()),
        "hub_reasons": _notable((name, part[1]) for name, part in parts.items()),
    }


def harvest(pages: Collection[Document], requests: int) -> dict[str, Any]:
    """The share of requests that brought a kept page, period by period, and the number of sites with one."""
    width = max(10, -(-requests // _PERIODS))
    periods = [{"$group": {"_id": {"$floor": {"$divide": [{"$subtract": ["$order", 1]}, width]}}, "n": {"$sum": 1}}}]
    sites = [{"$group": {"_id": "$site"}}, {"$count": "n"}]
    stages: list[Document] = [{"$match": {"kept": True}}, {"$facet": {"periods": periods, "sites": sites}}]
    found = next(pages.aggregate(stages))
    kept = {period["_id"]: period["n"] for period in found["periods"]}
    spans = [(start, min(start + width, requests)) for start in range(0, requests, width)]
    return {
        "harvest_by_requests": {f"{a + 1}-{b}": round(kept.get(a // width, 0) / (b - a), 2) for a, b in spans},
        "relevant_sites": sum(count["n"] for count in found["sites"]),
    }


def vocabulary(pages: Collection[Document], judge: PageJudge, relevance: Relevance) -> dict[str, Any]:
    """The terms that speak most for each topic. The model has only their numbers, so the best pages spell them."""
    words = {}
    for topic, name in enumerate(judge.description.names):
        wanted: Document = {"kept": True, "hidden": False} | ({"topics": name} if name else {})
        text = {"text": {"$substrCP": ["$text", 0, _CHARACTERS_READ]}}
        best = pages.find(wanted, text).sort("score", -1).limit(_PAGES_READ)
        tokens = [token for page in best for token in tokenize(page["text"])]
        weights = _named(Table(relevance.rarity.keys, relevance.vocabulary[:, topic]), tokens)
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:_VOCABULARY_SHOWN]
        words[name or "topic"] = [word for word in ranked if weights[word] > 0]
    return {"vocabulary": words if any(judge.description.names) else words["topic"]}


def _named(weights: Table, tokens: Iterable[str]) -> dict[str, float]:
    """Each stem's weight, under its most frequent spelling."""
    spellings = [token for token, _ in reversed(Counter(tokens).most_common())]
    ids = term_ids(spellings)
    return dict(
        dict(zip(ids.tolist(), zip(spellings, weights.look_up(ids).tolist(), strict=True), strict=True)).values()
    )


def _notable(parts: Iterable[tuple[str, float]]) -> dict[str, float]:
    ranked = sorted(parts, key=lambda part: -abs(part[1]))
    return {name: round(float(value), 2) for name, value in ranked if abs(value) >= _NOTABLE}
