import pytest
from local_web import Reply, page, prose

import topichound


def test_crawl_search_mark_and_export(connection, serve, name, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    law = {f"/{n}": page(f"Ruling {n}", text=f"The court upheld the contract. {prose(n, 20)}") for n in range(3)}
    site = serve({"/": page("home", *law), **law})
    crawl = topichound.crawl(name, site.url, keywords="contract, court", delay=0)
    assert name in topichound.crawls()
    assert (crawl.status().status, crawl.status().kept) == ("ended", 3)
    assert {found.title for found in crawl.pages()} == {"Ruling 0", "Ruling 1", "Ruling 2"}
    matches = topichound.Crawl(name).search('"ruling 1"', type="html")
    assert (matches.total, matches.pages[0].url, matches.counts["type"]) == (1, site.url + "/1", {"html": 1})
    crawl.mark(site.url + "/1", False)
    assert crawl.search('"ruling 1"').total == 0 and crawl.why(site.url + "/1")["kept"] is False
    assert crawl.export(tmp_path / "all.jsonl", min_score=0) == 4
    crawl.delete()
    with pytest.raises(topichound.NotFoundError):
        topichound.Crawl(name)


def test_a_failed_crawl_and_a_wrong_option_raise(connection, serve, name, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    site = serve({"/": Reply(status=404)})
    with pytest.raises(topichound.UsageError, match="unknown option"):
        topichound.crawl(name, site.url, max_page=1)
    with pytest.raises(topichound.TopichoundError, match="HTTP 404"):
        topichound.crawl(name, site.url, delay=0, wait=False).wait()


def test_extract_and_classify_need_no_server(tmp_path):
    (tmp_path / "a.html").write_text(page("Lease"))
    assert topichound.extract(tmp_path / "a.html").title == topichound.extract(page("Lease").encode()).title == "Lease"
    with pytest.raises(topichound.TopichoundError, match="no such file"):
        topichound.extract(tmp_path / "absent.html")
    found, absent = topichound.classify("page-type", tmp_path / "a.html", tmp_path / "absent.html")
    assert found.label and 0 < found.confidence <= 1 and absent.error
