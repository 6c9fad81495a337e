"""From a sample to a pattern, on sites held in memory."""

import random
import re
from collections import defaultdict
from functools import partial

import pytest
from court_site import CourtSite
from local_web import prose

from classifier.templates.addresses import address_of
from classifier.templates.layout import read_layout
from classifier.templates.likeness import learn_likeness
from classifier.templates.pattern import ENTRY, LISTED, read_pattern, steps_taken, write_pattern
from classifier.templates.routes import learn_pattern
from classifier.templates.site_map import SiteMap, hash_traits
from classifier.templates.survey import plan_errands
from classifier.templates.template import LIKE
from dedup.urls import canonical_url
from extractor import analyse

ORIGIN = "http://court.example"
address = partial(address_of, host="court.example")


def layout(site, url):
    tree = analyse(site.routes[url.removeprefix(ORIGIN)].encode(), url, "text/html").tree
    return read_layout(tree, url, lambda href: canonical_url(href, url), address)


def learn(site, *samples, counter_examples=()):
    """The likeness, and the map that it took."""
    site_map = SiteMap("court.example", [ORIGIN + "/"])
    like, unlike = (
        {ORIGIN + path: layout(site, ORIGIN + path).traits for path in paths} for paths in (samples, counter_examples)
    )
    wanted = [ORIGIN + "/", *like, *unlike]
    while wanted:
        for url in wanted:
            found = layout(site, url)
            site_map.add(url, hash_traits(found.traits), found.links)
        likeness = learn_likeness(site_map, like, unlike)
        wanted = [errand.link.url for errand in plan_errands(site_map, likeness, like, site_map.pages.keys())]
    return likeness, site_map


def paths(urls):
    return {url.removeprefix(ORIGIN) for url in urls}


def replay(pattern, site):
    queue, kept = [(ORIGIN + "/", ENTRY)], set()
    for url, arrival in queue:
        found = layout(site, url)
        if pattern.likeness(found.traits, arrival == LISTED) >= LIKE:
            kept.add(url)
        for step in steps_taken([arrival], url in kept):
            onward = {(url, rule.arrival) for url, rule in pattern.follow(step, found.links, address)}
            queue += sorted(onward.difference(queue))
    return paths(kept), {url for url, _ in queue}


@pytest.mark.parametrize("style", [
    {},
    {"opaque": True},
    {"numbered_pager": True},
    {"opaque": True, "numbered_pager": True},
    {"one_template": True},
    {"one_template": True, "opaque": True},
], ids=str)  # fmt: skip
@pytest.mark.parametrize("sample", [0, 7], ids=["with a dissent", "without"])
def test_a_saved_pattern_finds_all_targets_and_later_ones_with_no_request_wasted(style, sample):
    site, later = CourtSite(**style), CourtSite(rulings=120, **style)
    likeness, site_map = learn(site, site.ruling(sample))
    assert paths(likeness.targets) == site.targets

    kept, requested = replay(read_pattern(write_pattern(learn_pattern(site_map, likeness)[0])), later)
    assert kept == later.targets
    assert len(requested) == 120 + 24 + 2  # the lists, the page of courts and the entry


@pytest.mark.parametrize("opaque", [False, True])
def test_mapping_samples_a_large_site(opaque):
    site = CourtSite(rulings=80, others=2000, per_page=20, opaque=opaque)
    likeness, site_map = learn(site, site.ruling(1))
    assert paths(likeness.targets) == site.targets
    assert len(site_map.pages) < len(site.routes) / 4


def test_a_counter_example_narrows_the_kind():
    site = CourtSite()
    with_dissent = {site.ruling(number) for number in range(0, 60, 3)}
    assert paths(learn(site, site.ruling(0), counter_examples=[site.ruling(4)])[0].targets) == with_dissent
    assert (
        paths(learn(site, site.ruling(4), counter_examples=[site.ruling(0)])[0].targets) == site.targets - with_dissent
    )


def test_samples_of_two_kinds_get_both():
    site = CourtSite()
    judges = {f"/judge/{number}.html" for number in range(9)}
    likeness, site_map = learn(site, site.ruling(1), "/judge/2.html")
    assert replay(learn_pattern(site_map, likeness)[0], site)[0] == site.targets | judges


def test_a_page_of_its_own_kind_has_no_like():
    assert not learn(CourtSite(), "/about.html")[0].targets


def test_a_site_may_be_nearly_all_targets():
    site = CourtSite(per_page=100)
    listed = "".join(f'<li><a href="{path}">{path}</a></li>' for path in sorted(site.targets))
    site.routes = {path: re.sub(r"<a [^>]*>", "<a>", site.routes[path]) for path in site.targets} | {
        "/": f"<ul>{listed}</ul>"
    }
    assert paths(learn(site, site.ruling(0))[0].targets) == site.targets


class Blog(CourtSite):
    """Each post is listed on the front pages, in its category, in its month and under some tags."""

    def __post_init__(self):
        posts = [f"/{prose(n, 3).rstrip('.').replace(' ', '-')}/" for n in range(self.rulings)]
        self.posts, shelves = [self.path(post) for post in posts], defaultdict(list)
        for number, post in enumerate(posts):
            rng = random.Random(number)
            tags = [f"/tag/{prose(n, 1)[:-1]}/" for n in rng.sample(range(number // 8 + 2), number % 3)]
            category = f"/category/{prose(rng.randrange(5) + 500, 1)[:-1]}/"
            for shelf in ("/", category, f"/2024/{number // 20}/", *tags):
                shelves[shelf].insert(0, post)
            text = f'<article class="post"><p>{prose(post, 20)}</p>{self._list([category, *tags], "filed")}</article>'
            self._page(post, prose(post, 3), text)
        sidebar = "".join(
            self._list([s for s in shelves if s.startswith(f"/{k}")], k) for k in ("category", "2024", "tag")
        )
        for shelf, names in shelves.items():
            self._paged(shelf, shelf, names, "posts")
        self.routes = {path: markup.replace("</main>", f"</main>{sidebar}") for path, markup in self.routes.items()}

    def _page(self, name, title, content):
        self.routes[self.path(name)] = (
            f"<title>{title}</title>{self._link('/', 'Home')}<main><h1>{title}</h1>{content}</main>"
        )


@pytest.mark.parametrize("style", [{}, {"opaque": True}, {"numbered_pager": True}], ids=str)
def test_of_lists_that_overlap_one_whole_series_is_chosen(style):
    site, later = (Blog(rulings=posts, per_page=10, **style) for posts in (200, 260))
    likeness, site_map = learn(site, site.posts[77])
    kept, requested = replay(learn_pattern(site_map, likeness)[0], later)
    assert kept == set(later.posts)
    assert len(requested) < 260 / 0.85
