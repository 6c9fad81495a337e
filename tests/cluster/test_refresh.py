from collections import Counter

import pytest
from local_web import Reply, page, prose

from crawler.errors import UsageError
from crawler.frontier.frontier import Frontier
from crawler.options import parse_duration

HTML = {"Content-Type": "text/html"}


def tagged(markup, tag):
    return lambda hit: (
        Reply(status=304) if hit.headers.get("if-none-match") == tag else Reply(markup, headers=HTML | {"ETag": tag})
    )


def sitemap(site, dates):
    urls = "".join(f"<url><loc>{site.url}{path}</loc><lastmod>{date}</lastmod></url>" for path, date in dates.items())
    return Reply(f"<urlset>{urls}</urlset>", headers={"Content-Type": "application/xml"})


def test_a_refresh_finds_what_is_new_changed_and_gone(topichound, serve, name, pages):
    leaves = ["/tagged", "/same", "/edited", "/gone", "/flaky", "/late"]
    routes = {path: page(path) for path in leaves} | {"/": page("home", "/hub"), "/hub": page("hub", *leaves)}
    routes["/tagged"] = tagged(page("tagged"), '"1"')
    late = routes.pop("/late")
    site = serve(routes)
    routes["/sitemap.xml"] = sitemap(site, {"/dated": "2001-01-01", "/redated": "2001-01-01"})
    routes |= {"/dated": page("dated"), "/redated": page("redated")}
    topichound("crawl", name, "--seed", site.url, "--delay", 0)
    before = {document["_id"]: document for document in pages.find()}

    first_edition = routes["/edited"]
    routes |= {"/hub": page("hub", *leaves, "/new"), "/new": page("new", "/newer"), "/newer": page("newer")}
    routes |= {"/edited": page("/edited", text=prose("second")), "/redated": page("redated", text=prose("other"))}
    routes |= {"/gone": Reply(status=410), "/flaky": Reply(status=403), "/late": late}
    routes["/sitemap.xml"] = sitemap(site, {"/dated": "2001-01-01", "/redated": "2999-01-01T10:00:00Z"})
    site.hits.clear()
    summary = topichound("crawl", name, "--refresh").stderr

    assert "3 new, 2 changed, 1 vanished" in summary
    assert sorted(site.paths) == sorted(["/", "/hub", "/new", "/newer", "/redated", *leaves])
    assert next(hit for hit in site.hits if hit.path == "/tagged").headers["if-none-match"] == '"1"'
    after = {row["url"].removeprefix(site.url): row for row in topichound.rows("query", name, "--limit", 0)}
    assert len(after) == 12
    assert pages.distinct("_id", {"vanished_at": {"$exists": True}}) == [site.url + "/gone"]
    assert prose("/gone") in after["/gone"]["text"] and prose("second") in after["/edited"]["text"]
    for url in (site.url + path for path in ("/same", "/tagged", "/hub")):
        assert pages.find_one(url)["fetched_at"] == before[url]["fetched_at"] < pages.find_one(url)["checked_at"]
    old, new = topichound.rows("versions", name, site.url + "/edited")
    assert prose("/edited") in old["text"] and prose("second") in new["text"]
    assert topichound("versions", name, site.url + "/edited", "--original", 1).stdout == first_edition

    routes["/gone"] = page("/gone")
    topichound("crawl", name, "--refresh")
    assert pages.count_documents({"vanished_at": {"$exists": True}}) == 0
    assert pages.find_one(site.url + "/edited")["version"] == 2


def test_a_small_budget_goes_to_hubs_and_their_new_links(topichound, serve, name, redis_client, eventually):
    leaves = {f"/{n}": page(f"leaf {n}") for n in range(12)}
    routes = {"/": page("home", "/0", "/1", "/hub"), "/hub": page("hub", *leaves), "/new": page("new"), **leaves}
    site = serve(routes)
    topichound("crawl", name, "--seed", site.url, "--delay", 0)

    def once_the_hub_is_read(hit):
        eventually(lambda: "/new" in site.paths or Frontier(redis_client, name).find(site.url + "/new"))
        return leaves[hit.path]

    routes |= dict.fromkeys(leaves, once_the_hub_is_read) | {"/hub": page("hub", *leaves, "/new")}
    site.hits.clear()
    topichound("crawl", name, "--refresh", "--max-pages", 4, "--delay", 0.01)  # a delay means one request at a time
    assert site.paths[:2] == ["/", "/hub"] and "/new" in site.paths and len(site.paths) == 4


def test_every_visits_often_what_changes_often(topichound, serve, name, eventually):
    site = serve({"/": page("home", "/news", "/still"), "/still": page("still")})
    site.routes["/news"] = lambda hit: page("news", text=prose(hit.time))
    crawling = topichound.start("crawl", name, "--seed", site.url, "--delay", 0, "--every", "0.2s")
    eventually(lambda: site.paths.count("/news") >= 8)
    topichound("seed", name, "--every", 0)
    assert crawling.wait() == 0
    visits = Counter(site.paths)
    assert 3 <= visits["/still"] <= visits["/news"] - 4


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("30 Min", 1800), ("1d 12h", 129600), ("1.5 hours", 5400), ("weekly", 604800)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "5", "-1h", "1 month", "soon", "1h30", "1,5h"])
def test_unclear_durations_are_refused(text):
    with pytest.raises(UsageError, match="duration"):
        parse_duration(text)
