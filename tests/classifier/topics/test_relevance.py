"""The page model."""

import numpy as np
import pytest
from topic_web import SUBJECTS, article, story

from classifier.topics.arrays import pack, unpack
from classifier.topics.description import Description, Topic
from classifier.topics.relevance import Relevance
from classifier.topics.relevance_fitting import Mark, fit_relevance
from extractor import analyse

BIRDS = {"bird": 1, "nest": 1, "feather": 1}
OTHERS = ["money", "sport", "rocks"]


def read(markup):
    return analyse(markup.encode(), "http://site.test/", "text/html; charset=utf-8")


def pages(subject, count, start=0, without=()):
    return [read(article(subject, seed, without)) for seed in range(start, start + count)]


def off_topic(each, start=0):
    return [page for subject in OTHERS for page in pages(subject, each, start)]


def scores(topic, judged, fetched=()):
    description = Description([topic])
    model = fit_relevance(description, [description.digest(page) for page in fetched])
    return model.scores([description.digest(page) for page in judged])[:, 0]


def test_vocabulary_grows_to_pages_without_a_keyword():
    topic, unspoken = Topic(keywords=BIRDS), pages("birds", 5, 100, without=BIRDS)
    assert scores(topic, unspoken).max() < 0.5
    fetched = pages("birds", 25) + off_topic(15)
    assert scores(topic, unspoken, fetched).min() > 0.5
    assert scores(topic, off_topic(5, 100), fetched).max() < 0.5


@pytest.mark.parametrize(("relevant", "each_other"), [(60, 0), (57, 1), (3, 20), (0, 20)])
def test_threshold_holds_whatever_the_share_on_topic(relevant, each_other):
    description = Description([Topic(keywords=BIRDS)])
    digests = [description.digest(page) for page in pages("birds", relevant) + off_topic(each_other)]
    keys = np.arange(len(digests))
    kept = fit_relevance(description, digests, keys).scores(digests, keys)[:, 0] >= 0.5
    assert kept.tolist() == [True] * relevant + [False] * 3 * each_other


def test_does_not_drift_to_a_subject_that_shares_a_few_pages():
    bridges = [read(f"<p>{story('birds', seed)} {story('money', seed + 500)}") for seed in range(5)]
    fetched = pages("birds", 10) + bridges + pages("money", 80)
    assert scores(Topic(keywords=BIRDS), pages("money", 10, 100), fetched).max() < 0.5


@pytest.mark.parametrize("counter_examples", [0, 1, 3])
@pytest.mark.parametrize("examples", [1, 5])
def test_examples_describe_a_topic(examples, counter_examples):
    topic = Topic(examples=pages("birds", examples, 200), counter_examples=off_topic(counter_examples, 200))
    fetched = pages("birds", 15) + off_topic(10)
    assert scores(topic, pages("birds", 8, 100), fetched).min() > 0.5
    assert scores(topic, off_topic(4, 100), fetched).max() < 0.5


@pytest.mark.parametrize(
    ("keywords", "matching", "other"),
    [
        ({"interest rate": 1}, "Interest rates rose, and the interest rate matters.", "Rate your interest in it."),
        ({"Café": 1}, "The CAFE and other cafés.", "The cafeteria."),
        ({"IT": 1}, "IT staff run IT systems.", "Staff run systems."),
        ({"运动员": 1}, "這些運動員都是優秀的運動員。", "动员学生参加运动。"),
        ({"鸟": 1}, "候鸟和水鸟都是鸟类。", "鱼类生活在水里。"),
        ({"jaguar": 1, "car": -1}, "The jaguar hunts. A jaguar swims.", "The Jaguar car. A Jaguar is a fast car."),
        ({"heron": 9, "water": 0.1}, "The heron and another heron.", "The water and more water."),
    ],
)
def test_keywords(keywords, matching, other):
    yes, no = scores(Topic(keywords=keywords), [read(f"<title>-</title><p>{text}") for text in (matching, other)])
    assert yes > 0.5 > no


def test_a_list_of_links_is_not_a_result():
    links = "".join(f'<li><a href="/{n}">The nest and feathers of bird {n}</a></li>' for n in range(20))
    assert scores(Topic(keywords=BIRDS), [read(f"<title>Birds</title><ul>{links}</ul>")])[0] < 0.1


def test_topics_are_scored_apart_and_survive_storage():
    description = Description([Topic(name, dict.fromkeys(words.split()[:3], 1)) for name, words in SUBJECTS.items()])
    digests = [description.digest(page) for subject in SUBJECTS for page in pages(subject, 10)]
    model = unpack(pack(fit_relevance(description, digests)), Relevance)
    assert np.array_equal(model.scores(digests) > 0.5, np.eye(4).repeat(10, axis=0))


def test_a_wanted_label_passes_when_it_leads():
    description, page = Description([Topic(labels=["a"])]), pages("money", 1)[0]
    labels = [{"a": 0.4, "b": 0.3, "c": 0.3}, {"a": 0.4, "b": 0.5, "c": 0.1}]
    leads, trails = fit_relevance(description).scores([description.digest(page, each) for each in labels])[:, 0]
    assert leads > 0.5 > trails


def test_marks_move_the_pages_like_them():
    description = Description([Topic(keywords=BIRDS)])
    digests = [description.digest(page) for page in pages("rocks", 15) + pages("birds", 15) + pages("money", 15)]
    keys = np.arange(45)
    marks = {key: Mark(digests[key], True) for key in range(3)}
    kept = fit_relevance(description, digests, keys, None, marks).scores(digests, keys)[:, 0] > 0.5
    assert kept[3:15].mean() > 0.7
    assert kept[15:30].all()
    assert not kept[30:].any()


@pytest.mark.parametrize(("keywords", "cause"), [({"spam": -1}, "only what to avoid"), ({"++": 1}, "no letters")])
def test_a_description_of_nothing_is_refused(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        Description([Topic(keywords=keywords)])


def test_too_many_keywords_are_refused():
    with pytest.raises(ValueError, match="5001 keywords are too many"):
        Description([Topic(keywords={f"word{n}": 1 for n in range(5001)})])


def test_a_newer_format_is_refused():
    with pytest.raises(ValueError, match="newer Topichound"):
        unpack(b"\x7f\x90", Relevance)
