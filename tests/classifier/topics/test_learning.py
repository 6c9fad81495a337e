"""The link model, and the sample that both models learn from."""

from urllib.parse import urljoin

import numpy as np
import pytest
from topic_web import article, embedding_model, news_site

from classifier.topics.description import Description, Topic
from classifier.topics.embeddings import Embedder
from classifier.topics.graph import Graph
from classifier.topics.learning import Model, learn
from classifier.topics.observations import Observer
from classifier.topics.regression import Design, fit_logistic
from dedup.urls import url_hash
from extractor import analyse

SITE = "http://site.test"
BIRDS = Topic(keywords={"bird": 1, "nest": 1, "feather": 1})


class Walk:
    def __init__(self, embed=None, topic=BIRDS):
        self.description = Description([topic], embed)
        self.observer, self.sample = Observer(url_hash, str, embed), []

    def see(self, address, markup=None):
        url = urljoin(SITE, address)
        page = analyse(markup.encode(), url, "text/html") if markup else None
        targets = {urljoin(url, href): [n] for n, href in enumerate(page.hrefs if page else [])}
        seen = self.observer.observe(url, 1, self.description.digest(page), targets, page.links if page else [])
        self.sample.append(seen)
        seen.order = len(self.sample)
        return seen

    def priorities(self):
        lesson = learn(self.description, self.sample, {})
        return {url.removeprefix(SITE): p for url, p in zip(lesson.urls, lesson.priorities, strict=True)}


def links(paths, anchor="an item"):
    return "".join(f'<p><a href="{path}">{anchor}</a></p>' for path in paths)


@pytest.fixture
def walk():
    return Walk()


def test_finds_a_section_by_trial_and_follows_its_pages(walk):
    routes, paths = news_site(count=40)
    fetched = ["/"]
    walk.see("/", routes["/"])
    while len(fetched) < 70:
        priorities = walk.priorities()
        fetched.append(max(reversed(priorities), key=priorities.get))
        walk.see(fetched[-1], routes[fetched[-1]])
    assert set(paths["birds"]) <= set(fetched)


def test_a_keyword_in_the_anchor_counts_before_anything_is_learned(walk):
    walk.see("/", links(["/a"], "Nesting birds") + links(["/b"], "Share prices"))
    priorities = walk.priorities()
    assert priorities["/a"] > priorities["/b"]


def test_an_anchor_like_the_examples_titles_counts_before_anything_is_learned():
    def pages(title):
        return [analyse(f"<title>{title}</title><p>Lecture notes and news".encode(), SITE, "text/html")] * 3

    walk = Walk(topic=Topic(examples=pages("Lecture"), counter_examples=pages("Notes")))
    walk.see("/", links(["/a"], "Lecture") + links(["/b"], "Notes"))
    graph = Graph(walk.sample)
    model = Model.untrained(walk.description)
    forecast = model.forecast(graph, walk.description, np.zeros((1, 1)))
    a, b = (model.links.reasons(forecast, node)["anchor like the examples' titles"] for node in graph.sighting_nodes)
    assert a.sum() > 0 > b.sum()


@pytest.mark.parametrize("redirected", [False, True])
def test_learns_which_urls_pay(walk, redirected):
    walk.see("/", links(f"/{folder}/{n}" for n in range(12) for folder in ("x", "y")))
    for n in range(8):
        if redirected:
            walk.see(f"/x/{n}").redirect = url_hash(f"{SITE}/moved/{n}")
        walk.see(f"/moved/{n}" if redirected else f"/x/{n}", article("birds", n))
        walk.see(f"/y/{n}", article("money", n) if n % 2 else None)
    priorities = walk.priorities()
    assert priorities["/x/11"] > 2 * priorities["/y/11"]


@pytest.fixture
def embed(tmp_path):
    return Embedder(str(embedding_model(tmp_path)))


def test_an_embedding_does_not_depend_on_the_texts_beside_it(embed, tmp_path):
    alone = Embedder(str(tmp_path))(["heron"])
    vectors = embed(["bank " * 5000, "heron", " ", "鸟"])
    assert (vectors[1] == alone[0]).all()
    assert vectors.any(axis=1).tolist() == [True, True, False, False]
    assert embed([]).shape == (0, 16)


def test_embeddings_know_an_anchor_that_shares_no_word_with_the_topic(embed):
    anchors = ["ledger", "heron", "granite", "", "referee"]
    for walk, is_ahead in (Walk(), False), (Walk(embed), True):
        walk.see("/missing")
        walk.see("/", "".join(links([f"/{n}"], anchor) for n, anchor in enumerate(anchors)))
        priorities = walk.priorities()
        assert (priorities.pop("/1") > 2 * max(priorities.values())) == is_ahead


def test_embeddings_learn_which_anchors_pay(embed):
    walk, anchors = Walk(embed), ["granite", "market", "basalt", "price", "magma", "bank", "quartz", "credit"]
    walk.see("/", article("money", 0, more="".join(links([f"/{n}"], anchor) for n, anchor in enumerate(anchors))))
    for n in range(8):
        walk.see(f"/{n}", article("sport" if n % 2 else "birds", n))
    walk.see("/more", links(["/8"], "lava") + links(["/9"], "loan") + links(["/10"], "heron"))
    priorities = walk.priorities()
    assert priorities["/8"] > 1.5 * priorities["/9"]


def test_learns_nothing_from_nothing(walk):
    assert walk.priorities() == {}
    walk.see("/a").redirect, walk.see("/b").redirect = url_hash(f"{SITE}/b"), url_hash(f"{SITE}/a")
    assert walk.priorities() == {}
    walk.see("/missing")
    assert walk.priorities() == {}


def test_evidence_adds_up_over_parents(walk):
    for n in range(6):
        walk.see(f"/b{n}", article("birds", n, more=links(["/often", f"/once{n}"])))
        walk.see(f"/m{n}", article("money", n, more=links([f"/never{n}"])))
    priorities = walk.priorities()
    assert priorities["/often"] > priorities["/once0"] > priorities["/never0"]


def test_a_crowded_site_gives_way_and_the_sample_stays_bounded(walk):
    best = walk.see("/first", article("birds", 0))
    for n in range(900):
        walk.see(f"/{n}")
    walk.see("http://third.test/", links([f"{SITE}/new", "http://other.test/new"], "birds"))
    lesson = learn(walk.description, walk.sample, {})
    priorities = dict(zip(lesson.urls, lesson.priorities, strict=True))
    assert priorities["http://other.test/new"] > 4 * priorities[f"{SITE}/new"]
    assert len(lesson.retained) <= 750
    assert {best.key, walk.sample[-1].key} <= lesson.retained


def test_judging_a_page_again_describes_the_same_links(walk):
    described = [
        walk.see(path, article("money", 1, more=links(["/to"]))).urls for path in ("/a", "/a", "/b", "/c", "/a")
    ]
    assert [len(urls) for urls in described] == [1, 1, 1, 0, 1]


@pytest.mark.parametrize("seed", range(3))
def test_regression_reaches_the_most_probable_weights(seed):
    rng = np.random.default_rng(seed)
    design = Design(rng.normal(size=(80, 3)), np.arange(80), rng.integers(0, 10, 80), np.ones(80), 10)
    outcomes, means, variances = rng.random(80), rng.normal(size=13) / 3, np.full(13, 0.5)
    weights = fit_logistic(design, outcomes, means, variances)
    gradient = design.transposed_times(outcomes - 1 / (1 + np.exp(-design.times(weights))))
    assert gradient == pytest.approx((weights - means) / variances, abs=0.05)
