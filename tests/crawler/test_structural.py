"""Structure-driven crawls through the command line."""

import json
import os
import re
import signal
from collections import Counter

import pytest
from court_site import CourtSite
from local_web import Reply, page, redirect


def crawl(topichound, name, web, *options, status=0):
    return topichound("crawl", name, "--seed", web.url + "/", "--delay", 0, *options, status=status)


@pytest.fixture
def kept(mongo_client):
    def pages(name, web):
        found = mongo_client.topichound[f"crawl.{name}.pages"].find({"kept": True})
        return {page["_id"].removeprefix(web.url): page for page in found}

    return pages


def pattern_file(topichound, steps, traits=("tag:div.ruling", "tag:table.facts")):
    template = {"threshold": 0.7, "listed_threshold": 0.4, "traits": dict.fromkeys(traits, 1)}
    steps = {name: {"rules": rules} for name, rules in steps.items()}
    document = {"version": 1, "host": "127.0.0.1", "steps": steps, "templates": [template]}
    (topichound.folder / "pattern.json").write_text(json.dumps(document))
    return "pattern.json"


COURT_STEPS = {
    "entry": [{"to": "courts", "anchor": "^Rulings$"}],
    "courts": [{"to": "list", "place": "ul.courts > li > a"}],
    "list": [{"to": "target", "url": "^/case/"}, {"to": "list", "anchor": "^Next$"}],
}


def test_learn_show_replay_and_notice_a_redesign(topichound, name, serve, kept):
    site = CourtSite(rulings=40, others=40)
    web = serve(dict(site.routes))
    web.routes["/dockets"], web.routes["/rulings/"] = web.routes["/rulings/"], redirect("/dockets")
    web.routes["/court/1/"] = web.routes["/court/1/"].replace("<head>", '<head><meta name="robots" content="noindex">')
    crawl(topichound, name, web, "--like", web.url + site.ruling(7), "--workers", 2)
    assert kept(name, web).keys() == site.targets
    assert max(Counter(web.paths).values()) == 1

    shown = topichound("pattern", name).stdout
    assert all(part in shown for part in [r"^/case/\d+/\d+\.html$", "a loop", "40 links", web.url + "/case/", "案号"])
    topichound("pattern", name, "-o", "pattern.json")

    later = CourtSite(rulings=70, others=40)
    web.routes |= {path: markup for path, markup in later.routes.items() if path != "/rulings/"}
    web.hits.clear()
    crawl(topichound, name + "-2", web, "--pattern", "pattern.json", "--workers", 2)
    rows = kept(name + "-2", web)
    assert rows.keys() == later.targets
    assert len(web.paths) == 70 + 16 + 3
    assert rows[later.ruling(69)]["fields"] == {**later.record(69), "heading": "Ruling 69"}

    for path in later.targets:
        web.routes[path] = page(path)
    failure = crawl(topichound, name + "-3", web, "--pattern", "pattern.json", status=1).stderr
    assert "70 of the 70 pages" in failure


def test_mapping_resumes_after_a_spent_budget_and_a_kill(topichound, name, serve, kept):
    site = CourtSite(opaque=True)
    web = serve(site.routes)
    assert "cut short" in crawl(topichound, name, web, "--like", web.url + site.ruling(1), "--max-pages", 45).stderr
    assert set() < kept(name, web).keys() < site.targets

    def killing(hit):
        if len(web.paths) > 70 and web.routes is not site.routes:
            web.routes = site.routes
            os.killpg(process.pid, signal.SIGKILL)
        return site.routes.get(hit.path, Reply(status=404))

    web.routes = {"*": killing}
    process = topichound.start("crawl", name, "--max-pages", 0)
    assert process.wait() == -signal.SIGKILL
    topichound("crawl", name)
    assert kept(name, web).keys() == site.targets


def test_a_page_that_a_second_rule_reaches_later_is_read_from_the_store(topichound, name, serve, kept):
    ruling = CourtSite().routes["/case/2020/0.html"]
    web = serve({"/": page("home", "/a"), "/a": page("a", "/b", "/case"), "/b": page("b", "/a"), "/case": ruling})
    steps = {
        "entry": [{"to": "first", "url": "^/a"}],
        "first": [{"to": "second", "url": "^/b"}],
        "second": [{"to": "third", "url": "^/a"}],
        "third": [{"to": "target", "url": "^/case"}],
    }
    crawl(topichound, name, web, "--pattern", pattern_file(topichound, steps))
    assert list(kept(name, web)) == ["/case"]
    assert web.paths == ["/", "/a", "/b", "/case"]


def test_a_topic_added_later_narrows_the_stored_targets(topichound, name, serve, kept):
    site = CourtSite(rulings=20)
    web = serve(site.routes)
    crawl(topichound, name, web, "--pattern", pattern_file(topichound, COURT_STEPS))
    web.hits.clear()
    topichound("crawl", name, "--keywords", "landlord, tenant, lease, rent")
    assert kept(name, web).keys() == {site.ruling(number) for number in range(0, 20, 2)}
    assert not web.paths


def test_a_list_that_goes_on_by_script_is_reported(topichound, name, serve):
    scripted = '<a href="javascript:goPage(2)">Next</a>'
    web = serve({path: re.sub("<a [^>]*>Next</a>", scripted, markup) for path, markup in CourtSite().routes.items()})
    errors = crawl(topichound, name, web, "--pattern", pattern_file(topichound, COURT_STEPS)).stderr
    assert f"{web.url}/court/0/ and 3 other pages need JavaScript" in errors


def test_a_refresh_finds_new_targets_and_fails_once_the_route_is_gone(topichound, name, serve, kept):
    web = serve(CourtSite(rulings=18).routes)
    crawl(topichound, name, web, "--pattern", pattern_file(topichound, COURT_STEPS))
    later = CourtSite(rulings=24)
    web.routes = later.routes
    topichound("crawl", name, "--refresh")
    assert kept(name, web).keys() == later.targets

    web.routes["/rulings/"] = web.routes["/rulings/"].replace('class="courts"', 'class="benches"')
    assert 'rule 1 of step "courts" matches no link' in topichound("crawl", name, "--refresh", status=1).stderr


def test_bad_expressions_are_refused_or_stop_the_crawl(topichound, name, serve):
    web = serve({"/": page("home", "/" + "z" * 80 + "!")})
    file = pattern_file(topichound, {"entry": [{"to": "target", "url": "(["}]})
    assert 'pattern.json: step "entry", rule 1' in crawl(topichound, name, web, "--pattern", file, status=2).stderr
    file = pattern_file(topichound, {"entry": [{"to": "target", "url": "^/(z|zz)+$"}]})
    assert "is too slow" in crawl(topichound, name, web, "--pattern", file, status=1).stderr


def test_an_unusable_sample_is_explained_and_can_be_replaced(topichound, name, serve, kept):
    site = CourtSite(rulings=12, others=20)
    web, elsewhere = serve(site.routes), serve({}, address="127.0.0.2")
    for sample, message in [
        (elsewhere.url + "/1.html", "lies on another site"),
        (web.url + "/missing", "could not be fetched: HTTP 404"),
        (web.url + "/about.html", "found no page like the sample"),
    ]:
        assert message in crawl(topichound, name, web, "--like", sample, status=1).stderr
    assert not elsewhere.hits
    assert "no page like" in topichound("pattern", name, status=1).stderr

    crawl(topichound, name, web, "--like", web.url + site.ruling(1))
    assert kept(name, web).keys() == site.targets
    assert max(Counter(web.paths).values()) == 1
