"""Politeness and safety. Sites that need a host's clock to themselves get a loopback address of their own."""

import gzip
import ssl
import subprocess
import sys
from itertools import pairwise

import pytest
from local_web import Reply, fan, page, redirect

own_addresses = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address")


def gaps(hits):
    return [later.time - earlier.time for earlier, later in pairwise(hits)]


def text(body):
    return Reply(body, headers={"Content-Type": "text/plain"})


def in_turn(*replies):
    replies = list(replies)
    return lambda _: replies.pop(0) if replies[1:] else replies[0]


@own_addresses
def test_workers_and_crawls_share_a_hosts_delay_and_robots(topichound, serve, name):
    site = serve(fan(4), address="127.0.2.1")
    for crawl in (name, name + "-2"):
        topichound("seed", crawl, "--seed", site.url, "--delay", 0.2)
    topichound("worker", name, name + "-2", "--workers", 2)
    assert len(site.page_hits) == 10 and min(gaps(site.hits)) >= 0.2
    assert [hit.path for hit in site.hits].count("/robots.txt") == 1


def test_the_budget_is_exact_and_a_larger_one_goes_on(topichound, serve, name):
    site = serve(fan(40) | {"/robots.txt": text("User-agent: *\nDisallow: /1")})
    done = topichound("crawl", name, "--seed", site.url, "--delay", 0, "--max-pages", 10, "--workers", 2)
    assert len(site.page_hits) == 10 and "--max-pages 20" in done.stderr
    topichound("crawl", name, "--max-pages", 20)
    assert len(site.paths) == len(set(site.paths)) == 20


@own_addresses
def test_robots_txt_holds_the_host_until_it_answers_and_is_then_obeyed(topichound, serve, name):
    rules = text("\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: LawBot\nDisallow: /2\nCrawl-delay: 0.3\n")
    site = serve(
        fan(3) | {"/robots.txt": in_turn(Reply(status=503), redirect("/rules")), "/rules": rules}, address="127.0.2.2"
    )
    topichound("crawl", name, "--seed", site.url, "--delay", 0, "--user-agent", "LawBot/2 (+http://lab.example)")
    assert [hit.path for hit in site.hits[:3]] == ["/robots.txt", "/robots.txt", "/rules"]
    assert site.paths == ["/rules", "/", "/0", "/1"] and min(gaps(site.page_hits)) >= 0.3
    assert {hit.headers["user-agent"] for hit in site.hits} == {"LawBot/2 (+http://lab.example)"}
    assert topichound.rows("why", name, site.url + "/2")[0]["reason"] == "robots.txt forbids it"


def test_errors_back_off_and_retry_after_is_obeyed(topichound, serve, name):
    site = serve({"/": in_turn(Reply(status=429, headers={"Retry-After": 3}), Reply(status=500), page("home"))})
    topichound("crawl", name, "--seed", site.url, "--delay", 0)
    first, second = gaps(site.page_hits)
    assert first >= 3 and second >= 2
    assert len(topichound.rows("query", name)) == 1


def test_a_dead_host_does_not_keep_the_crawl_from_ending_and_is_tried_again(topichound, serve, name):
    alive, dead = serve(fan(3)), serve({"*": Reply(status=503)})
    done = topichound("crawl", name, "--seed", alive.url, "--seed", dead.url, "--delay", 0)
    assert "robots.txt: HTTP 503" in done.stderr and not dead.page_hits and len(alive.page_hits) == 4
    dead.routes = {"/": page("revived")}
    topichound("crawl", name)
    assert len(topichound.rows("query", name)) == 5


def test_noindex_and_nofollow(topichound, serve, name):
    site = serve({
        "/": page("home", "/unindexed", "/unfollowed", "/header") + '<a rel="nofollow" href="/no">x</a>',
        "/unindexed": page("unindexed", "/yes", head='<meta name="robots" content="noindex">'),
        "/unfollowed": page("unfollowed", "/no", head='<meta name="robots" content="nofollow">'),
        "/header": Reply(page("header", "/no"), headers={"Content-Type": "text/html", "X-Robots-Tag": "none"}),
        "/yes": Reply(page("yes"), headers={"Content-Type": "text/html", "X-Robots-Tag": "otherbot: noindex"}),
    })  # fmt: skip
    topichound("crawl", name, "--seed", site.url, "--delay", 0)
    assert {row["title"] for row in topichound.rows("query", name, "--min-score", 0)} == {"home", "unfollowed", "yes"}
    assert "/no" not in site.paths


def test_private_hosts_are_reached_only_when_allowed(topichound, serve, name):
    private = serve({"*": page("private")})
    by_name = private.url.replace("127.0.0.1", "localhost")
    site = serve({"/": page("home", by_name + "/linked", "/away"), "/away": redirect(by_name + "/redirected")})
    topichound("crawl", name, "--seed", site.url, "--delay", 0, "--keywords", "home", "--min-score", 0)
    assert not private.hits
    assert "private" in topichound.rows("why", name, by_name + "/linked")[0]["reason"]
    topichound("crawl", name, "--allow-private")
    assert sorted(private.paths) == ["/linked", "/redirected"]


def test_secret_headers_go_only_to_the_entry_points_hosts(topichound, serve, name):
    other = serve({"/": page("other")})
    site = serve({"/": page("home", other.url.replace("127.0.0.1", "localhost"))})
    headers = ["--header", "Authorization: Bearer sesame", "--header", "Accept-Language: zh"]
    topichound(
        "crawl",
        name,
        "--seed",
        site.url,
        "--delay",
        0,
        "--keywords",
        "home",
        "--min-score",
        0,
        "--allow-private",
        *headers,
    )
    assert site.page_hits[0].headers["authorization"] == "Bearer sesame"
    assert "authorization" not in other.page_hits[0].headers and other.page_hits[0].headers["accept-language"] == "zh"
    assert "sesame" not in topichound("status", name, "--format", "json").stdout


def test_a_proxy_carries_the_requests(topichound, serve, name):
    site = serve({})
    proxy = serve({site.url + "/": page("through the proxy")})
    topichound.env |= {"http_proxy": proxy.url, "no_proxy": ""}
    topichound("crawl", name, "--seed", site.url, "--delay", 0)
    assert [row["title"] for row in topichound.rows("query", name)] == ["through the proxy"] and not site.hits


def test_certificates_are_verified(topichound, serve, name, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
    subprocess.run([*make, *subject], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    site = serve({"/": page("secure")}, tls=tls)
    assert "certificate not trusted" in topichound("crawl", name, "--seed", site.url, "--delay", 0, status=1).stderr
    assert not site.hits
    topichound.env["SSL_CERT_FILE"] = str(certificate)
    topichound("crawl", name)
    assert site.paths == ["/"]


def test_bad_answers_are_recorded_with_their_reasons(topichound, serve, name):
    bomb = Reply(
        gzip.compress(b"a " * 20_000_000, 1), headers={"Content-Type": "text/html", "Content-Encoding": "gzip"}
    )
    routes = {
        "/bomb": bomb,
        "/picture": Reply(b"GIF89a", headers={"Content-Type": "image/gif"}),
        "/empty": Reply(),
        "/loop": redirect("/loop", **{"Set-Cookie": "again=1"}),
        "/missing": Reply(status=404),
    }
    site = serve({"/": page("home", *routes, "/photo.jpg"), **routes})
    topichound("crawl", name, "--seed", site.url, "--delay", 0)
    (status,) = topichound.rows("status", name)
    reasons = {"larger than 10 MB", "not a page (image/gif)", "more than 10 redirects", "HTTP 404"}
    assert status["fetched"] == 1 and reasons < status["not_fetched"].keys() and "/photo.jpg" not in site.paths
