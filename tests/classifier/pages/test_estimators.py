import random

import numpy as np
import pytest
from labelled_pages import WORDS, html, prose
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from classifier.pages.estimators import COMBINATIONS, PageClassifier, PageVectorizer
from classifier.pages.evaluation import evaluate
from classifier.pages.folds import deal_folds
from classifier.pages.model import PageModel
from extractor import analyse


def page(markup, url=""):
    return analyse(markup.encode(), url)


def examples(subjects=("law", "sport", "food"), seeds=range(5), **options):
    pages = [page(html(subject, seed, **options)) for subject in subjects for seed in seeds]
    return pages, [subject for subject in subjects for _ in seeds]


@pytest.mark.parametrize("combination", COMBINATIONS)
def test_five_examples_a_label_are_enough_and_the_saved_model_agrees(combination):
    classifier = PageClassifier(combination=combination).fit(*examples(WORDS))
    pages, labels = examples(WORDS, range(10, 16))
    assert classifier.score(pages, labels) >= 0.9
    saved = PageModel.from_bytes(classifier.model_.to_bytes())
    assert [label for label, _ in saved.predict(pages)] == classifier.predict(pages).tolist()
    assert saved.probabilities(pages).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("weighting", ["tfidf", "tf", "binary"])
def test_vectorizer_works_in_a_pipeline(weighting):
    pipeline = make_pipeline(PageVectorizer(["text"], weighting), LinearSVC())
    assert cross_val_score(pipeline, *examples(seeds=range(12)), cv=3).mean() > 0.9


def test_weightings_differ_as_named():
    pages = [page("court court court judge"), page("court appeal")]
    tfidf, tf, binary = (
        sorted(PageVectorizer(["main text"], weighting).fit_transform(pages)[row].data)
        for weighting, row in (("tfidf", 1), ("tf", 1), ("binary", 0))
    )
    assert tfidf[0] < tfidf[1]
    assert tf == binary == pytest.approx([0.5**0.5] * 2)


def test_classifier_works_in_cross_val_score():
    assert cross_val_score(PageClassifier(), *examples(seeds=range(9)), cv=3).mean() > 0.9


def test_a_small_label_is_found_beside_a_large_one():
    (few, rare), (many, common) = examples(["law"]), examples(["sport"], range(150))
    classifier = PageClassifier().fit(few + many, rare + common)
    assert classifier.score(*examples(["law", "sport"], range(200, 220))) >= 0.9


def test_structure_tells_pages_apart_where_words_do_not():
    def pages(seeds):
        forms = ("<table><tr><td>{}</td><td>{}</td></tr></table>", "<ul><li>{}</li><li>{}</li></ul>")
        return [page(form.format(prose("law", s), prose("law", -s))) for s in seeds for form in forms], [0, 1] * 6

    assert PageClassifier(["structure"]).fit(*pages(range(6))).score(*pages(range(6, 12))) == 1
    assert PageClassifier(["main text"]).fit(*pages(range(6))).score(*pages(range(6, 12))) == 0.5


def test_urls_count_but_file_paths_do_not():
    def pages(start):
        return [page(html("law", n), f"{start}/{kind}/{n}") for n in range(5) for kind in ("news", "shop")], [0, 1] * 5

    assert PageClassifier().fit(*pages("https://a.example")).score(*pages("https://b.example")) == 1
    assert PageClassifier().fit(*pages("file:///saved")).score(*pages("file:///saved")) == 0.5


def test_confidence_is_the_share_of_right_answers():
    options = {"words": 12, "share": 0.1}
    classifier = PageClassifier().fit(*examples(seeds=range(80), **options))
    pages, labels = examples(seeds=range(100, 400), **options)
    confidence, right = classifier.predict_proba(pages).max(axis=1), classifier.predict(pages) == labels
    assert 0.6 < right.mean() < 0.9
    sure = confidence >= 0.8
    assert confidence[sure].mean() == pytest.approx(right[sure].mean(), abs=0.05)
    assert max(confidence[~sure].mean(), right[~sure].mean()) < 0.5


def test_duplicates_do_not_inflate_accuracy_or_confidence():
    pages = PageVectorizer().describe(page(html("law", seed)) for seed in range(40))
    labels = random.Random(1).choices("ab", k=40)
    result = evaluate(PageClassifier(), pages * 3, labels * 3, list(range(40)) * 3, folds=3)
    assert result.accuracy < 0.7
    assert result.probabilities.max(axis=1).mean() < 0.85


@pytest.mark.parametrize("seed", range(20))
def test_folds_hold_out_each_page_once_and_keep_groups_whole(seed):
    chance = np.random.default_rng(seed)
    truth, groups = chance.integers(4, size=40), chance.integers(25, size=40)
    folds = deal_folds(truth, groups.tolist(), 5)
    assert sorted(np.concatenate([held_out for _, held_out in folds])) == list(range(40))
    assert all(set(groups[seen]).isdisjoint(groups[held_out]) for seen, held_out in folds)


def titled(words):
    return [page(f"<title>{word}</title><p>Nothing more to say.</p>") for word in words]


@pytest.mark.parametrize("name", ["word2vec.txt", "word2vec.bin", "glove.txt"])
def test_loaded_vectors_carry_a_label_to_words_never_seen(tmp_path, name):
    law, sport = WORDS["law"].split(), WORDS["sport"].split()
    rows = [(word.title(), (1, 0, n / 50)) for n, word in enumerate(law)]
    rows += [(word, (0, 1, n / 50)) for n, word in enumerate(sport)]
    lines = [
        word.encode() + b" " + (np.float32(row).tobytes() if name.endswith("bin") else " ".join(map(str, row)).encode())
        for word, row in rows
    ]
    (tmp_path / name).write_bytes(b"\n".join(lines if "glove" in name else [b"20 3", *lines]) + b"\n")
    labels = ["law"] * 5 + ["sport"] * 5
    classifier = PageClassifier(["title"], vectors=tmp_path / name).fit(titled(law[:5] + sport[:5]), labels)
    saved = PageModel.from_bytes(classifier.model_.to_bytes())
    assert [label for label, _ in saved.predict(titled(law[5:] + sport[5:]))] == labels


def test_vectors_trained_on_the_text_place_title_words():
    pages = [page(f"<p>{prose(subject, seed, share=1)}</p>") for subject in ("law", "sport") for seed in range(150)]
    vectorizer = PageVectorizer([], vectors="train").fit(pages)
    court, judge, goal = vectorizer.transform(titled(["court", "judge", "goal"])).toarray()
    assert court @ judge > 0.5 > court @ goal


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"views": ["colour"]}, "colour"), ({"weighting": "bm25"}, "bm25"), ({"combination": "luck"}, "luck")],
)
def test_a_wrong_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        PageClassifier(**settings).fit(*examples())
