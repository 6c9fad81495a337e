import numpy as np
import pytest

from classifier.pages.neighbours import PageLink, read_links, relabel

# Even pages are of one label and odd ones of the other. Page 0 leans the wrong way by its content.
PAGES = 200
HUBS = (PAGES, PAGES + 1)


def by_content():
    probabilities = np.array([[0.95, 0.05], [0.05, 0.95]] * (PAGES // 2) + [[0.5, 0.5]] * 3)
    probabilities[0] = 0.4, 0.6
    return probabilities


def relabelled(links):
    return relabel(by_content(), read_links(links, PAGES + 3))


@pytest.mark.parametrize(
    "links",
    [
        [PageLink(HUBS[0], page, ("course", "person")[page % 2]) for page in range(PAGES)],
        [PageLink(HUBS[page % 2], page, "") for page in range(PAGES)],
        [PageLink(page, HUBS[page % 2], "") for page in range(PAGES)],
        [PageLink(page, page + 1, "") for page in range(PAGES - 1)],
        [PageLink(page + 1, page, "") for page in range(PAGES - 1)],
    ],
    ids=["anchors", "siblings", "spouses", "children", "parents"],
)
def test_links_correct_a_doubtful_page(links):
    revised = relabelled(links)
    assert revised[:PAGES].argmax(axis=1).tolist() == [0, 1] * (PAGES // 2)
    assert revised[-1].tolist() == [0.5, 0.5]


def test_links_that_say_nothing_change_no_sure_label():
    pairs = np.random.default_rng(0).integers(PAGES, size=(600, 2))
    revised = relabelled([PageLink(source, target, "more") for source, target in pairs])
    assert (revised[1:PAGES].argmax(axis=1) == by_content()[1:PAGES].argmax(axis=1)).all()


def test_without_links_nothing_changes():
    assert (relabelled([]) == by_content()).all()
