import numpy as np
import pytest
from labelled_pages import WORDS, prose

from classifier.pages.clustering import SIMILARITIES, find_clusters, similarities


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_subjects_are_found_and_named(similarity):
    subjects = ["law"] * 30 + ["sport"] * 20 + ["food"] * 15
    clusters = find_clusters([prose(subject, n) for n, subject in enumerate(subjects)], similarity=similarity)
    assert [{subjects[page] for page in cluster.pages} for cluster in clusters] == [{"law"}, {"sport"}, {"food"}]
    assert set(clusters[0].terms) == set(WORDS["law"].split())


def test_chinese_terms_are_whole_words():
    law, _ = find_clusters([prose("法律", n) for n in range(30)] + [prose("体育", n) for n in range(20)], 2)
    assert {"人民法院", "合同纠纷"} <= set(law.terms)
    assert "民法" not in law.terms


def test_terms_that_go_together():
    law = [prose("law", n, 200) + " habeas corpus" * (n % 2) for n in range(30)]
    cluster, _ = find_clusters(law + [prose("sport", n, 200) for n in range(20)], 2)
    assert set(cluster.together[0]) == {"habeas", "corpus"}


def test_similarities_of_sets_are_the_usual_ones():
    these, those = np.array([[1.0, 1, 1, 1, 0]]), np.array([[1.0, 0, 0, 0, 0]])
    assert [similarities(these, those, name)[0, 0] for name in ("cosine", "jaccard", "dice")] == [1 / 2, 1 / 4, 2 / 5]


def test_copies_make_one_cluster_and_a_stranger_is_in_none():
    (cluster,) = find_clusters(["court appeal ruling"] * 5 + ["zebra"], 3)
    assert cluster.pages == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("texts", [[], ["court"], ["", "", ""], ["alpha", "beta", "gamma"]])
def test_too_little_to_cluster(texts):
    with pytest.raises(ValueError, match="pages"):
        find_clusters(texts)
