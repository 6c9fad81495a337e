import random

import pytest

from dedup.urls import canonical_url, host_of, origin_of, url_hash


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("HTTP://Example.ORG:80/a/./b/../c#top", "http://example.org/a/c"),
        ("https://user:secret@example.org/", "https://example.org/"),
        ("http://example.org/%7euser/%e6%b3%95", "http://example.org/~user/%E6%B3%95"),
        ("http://例子.中国/法", "http://xn--fsqu00a.xn--fiqs8s/%E6%B3%95"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://example.org/?utm_source=x&id=7&fbclid=y", "http://example.org/?id=7"),
        ("http://example.org/a;jsessionid=AB12?PHPSESSID=1", "http://example.org/a"),
        ("http://example.org/?sid=" + "0f" * 16, "http://example.org/"),
    ],
)
def test_spellings_of_one_page_meet(written, canonical):
    assert canonical_url(written) == canonical


@pytest.mark.parametrize(
    "rest", ["/a/", "/A", "/index.html", "/a%2Fb", "/?b=1&a=2", "/?sid=12", "/?session_id=117", "/?ref=main"]
)
def test_what_may_change_the_page_is_kept(rest):
    assert canonical_url("http://example.org" + rest) == "http://example.org" + rest


@pytest.mark.parametrize(
    "href", ["javascript:go()", "file:///etc/hosts", "mailto:a@b.c", "http://[bad", "/" + "a" * 3000, "/\ud800"]
)
def test_what_cannot_be_fetched_has_no_url(href):
    assert canonical_url(href, "http://example.org/") is None


def test_canonical_urls_are_fixed_points():
    rng = random.Random(1)
    pieces = [*"/?&=#%.;@:\\ aB7法", "..", "%2e", "%41", "%2f", "%zz", "utm_x=1", ";jsessionid=9", "//", "http://h/"]
    found = 0
    for _ in range(20_000):
        if url := canonical_url("".join(rng.choices(pieces, k=rng.randrange(10))), "https://example.org:8443/a/b?c"):
            found += 1
            assert canonical_url(url) == url
            assert url.isascii() and "#" not in url
            assert url.startswith(origin_of(url) + "/") and host_of(url) in origin_of(url)
    assert found > 15_000


def test_hashes_are_stable_since_they_are_stored():
    assert url_hash("http://example.org/") == 3980555007097648513
