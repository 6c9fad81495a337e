"""Ordinary and awkward sites."""

import gzip
from datetime import date, timedelta

import pytest
from local_web import Reply, fan, page, prose, redirect


@pytest.fixture
def crawl(topichound, name):
    def run(site, *options):
        topichound("crawl", name, "--seed", site.url, "--delay", 0, *options)
        rows = topichound.rows("query", name, "--limit", 0, "--duplicates")
        return {row["url"].removeprefix(site.url): row for row in rows}

    return run


def xml(body):
    return Reply(body, headers={"Content-Type": "application/xml"})


def test_redirects_base_frames_refresh_and_encodings(crawl, serve):
    chinese = "最高人民法院今天发布了关于审理合同纠纷案件的司法解释，自下月一日起施行。" * 4
    site = serve({
        "/": page("home", "old", "based", "frames", "refresh", "/gbk", " /gbk#part", "/gbk?utm_source=x", "http://[bad"),
        "/old": redirect("/new/", 301), "/new/": page("new", "child"), "/new/child": page("child"),
        "/based": page("based", "leaf", head='<base href="/deep/">'), "/deep/leaf": page("leaf"),
        "/frames": '<title>frames</title><frameset><frame src="/framed"></frameset>', "/framed": page("framed"),
        "/refresh": '<meta http-equiv="refresh" content="0; url=/moved">', "/moved": page("moved"),
        "/gbk": Reply(f"<p>{chinese}<b><table>".encode("gbk"), headers={"Content-Type": "text/html"}),
    })  # fmt: skip
    stored = crawl(site)
    assert stored.keys() - {"/frames"} == {
        "/",
        "/new/",
        "/new/child",
        "/based",
        "/deep/leaf",
        "/framed",
        "/moved",
        "/gbk",
    }
    assert chinese in stored["/gbk"]["text"] and len(site.paths) == len(set(site.paths))


def test_a_session_cookie_is_passed_on_to_the_next_worker(crawl, serve):
    def gated(markup):
        return lambda hit: markup if "session=7" in hit.headers.get("cookie", "") else redirect("/enter")

    routes = {path: gated(markup) for path, markup in fan(40).items()}
    site = serve(routes | {"/enter": redirect("/", **{"Set-Cookie": "session=7; Path=/"})})
    assert len(crawl(site, "--max-pages", 10)) == 8  # and two redirects
    assert crawl(site, "--max-pages", 0).keys() == routes.keys()
    assert site.paths.count("/enter") == 1


def test_a_redirect_that_only_adds_a_session_id(crawl, serve):
    site = serve({"/": redirect("/?PHPSESSID=ab12"), "/?PHPSESSID=ab12": page("home")})
    assert crawl(site).keys() == {"/"}


def test_a_site_takes_in_where_its_entry_point_redirects(crawl, serve):
    target = serve(fan(2))
    site = serve({"/": redirect(target.url.replace("127.0.0.1", "localhost"))})
    assert len(crawl(site, "--allow-private")) == 3


def test_sitemaps_and_feeds_are_read_and_sitemaps_cost_no_budget(crawl, serve):
    site = serve({path: page(path) for path in ["/a?x=1&y=2", "/b", "/c", "/d"]})
    index = '<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><sitemap><loc>/maps/1.gz</loc></sitemap></sitemapindex>'
    entry = '<entry><link rel="edit" href="/x"/><link href="/d"/></entry>'
    site.routes |= {
        "/": page("home", "/atom", head='<link rel="alternate" type="application/rss+xml" href="/rss">'),
        "/robots.txt": Reply(f"Sitemap: {site.url}/maps/index"),
        "/maps/index": xml("\n<?xml version='1.0'?>" + index),
        "/maps/1.gz": xml(gzip.compress(f"<urlset><url><loc> {site.url}/a?x=1&y=2 </loc></url></urlset>".encode())),
        "/sitemap.xml": Reply(f"{site.url}/b\n"),
        "/rss": xml("<rss><channel><link>/not-an-item</link><item><link>/c</link></item></channel></rss>"),
        "/atom": xml(f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'),
    }  # fmt: skip
    assert crawl(site, "--max-pages", 7).keys() == {"/", "/a?x=1&y=2", "/b", "/c", "/d"}


def test_traps_end_and_long_pagination_does_not(crawl, serve):
    def calendar(hit):
        day = date.fromisoformat(hit.path.rpartition("=")[2])
        around = (f"?day={day + timedelta(days)}" for days in (-365, -30, -1, 1, 30, 365))
        return page(f"Events on {day:%A %d %B %Y}", *around, text="Nothing is planned.")

    def listing(hit):
        n = int(hit.path.rpartition("=")[2])
        return page(f"Page {n}", f"/item?n={n}", *[f"?page={n + 1}"] * (n < 130), text="Our catalogue.")

    site = serve({
        "/": page("home", "/calendar?day=2027-01-01", "/list?page=1", "/maze/"),
        "/calendar": calendar, "/list": listing, "/item": lambda hit: page("Item", text=prose(hit.path)),
        "*": page("maze", "left/", "right/", "up/"),
    })  # fmt: skip
    assert crawl(site).keys() >= {f"/item?n={n}" for n in range(1, 131)}
    # Each trap has 100 pages of grace. How many more are under way by then depends on how soon they are stored.
    assert len(site.page_hits) < 2000


def test_a_chain_of_pages_that_differ_only_in_figures_is_followed(crawl, serve):
    def rates(hit):
        n = int(hit.path.rpartition("=")[2])
        figures = " ".join(f"{name} {n * factor / 7:.3f}" for factor, name in enumerate(["euro", "yen", "yuan"], 3))
        return page("Rates", *[f"?day={n + 1}"] * (n < 110), text=figures)

    assert "/rates?day=110" in crawl(serve({"/": page("home", "/rates?day=1"), "/rates": rates}))


def test_bounds_hold_and_can_be_widened(crawl, serve):
    site = serve({"/": page("home", "/1", "/skip"), "/1": page("1", "/2"), "/2": page("2"), "/skip": page("skip")})
    assert crawl(site, "--max-depth", 1, "--exclude", "skip").keys() == {"/", "/1"}
    assert crawl(site, "--max-depth", 5, "--max-pages-per-site", 3, "--exclude", "skip").keys() == {"/", "/1", "/2"}
    assert len(crawl(site, "--exclude", "^$")) == 3
    assert len(crawl(site, "--max-pages-per-site", 0)) == len(site.page_hits) == 4


def test_the_summary_counts_pages_that_need_javascript(topichound, serve, name):
    shell = '<title>App</title><body><div id="root"></div><script src="/app.js"></script></body>'
    site = serve({"/": page("home", "/app"), "/app": shell})
    assert "1 page needs JavaScript" in topichound("crawl", name, "--seed", site.url, "--delay", 0).stderr
