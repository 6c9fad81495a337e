import io
import json
import zipfile
from dataclasses import fields

from local_web import fan, page
from pyarrow import parquet
from stored_pages import address, paths, store

from crawler.operations.register import register
from crawler.records import Page

TOKEN = "0123456789abcdef"


def test_a_crawl_from_start_to_deletion(web, serve, name, eventually):
    site, api, path = serve(fan(5)), web("--allow-private"), f"/api/crawls/{name}"
    order = {"name": name, "seeds": [site.url], "delay": 0, "max_pages": 2, "start": False}
    assert api("POST", "/api/crawls", order, 201)["status"] == "idle"
    assert "already" in api("POST", "/api/crawls", order, 409)["error"]
    assert api("POST", path + "/pause")["status"] == "paused"
    assert api("POST", path + "/resume")["status"] in {"running", "ended"}
    eventually(lambda: api("GET", path)["status"] == "ended")
    assert api("GET", path + "/pages")["total"] == 2
    api("PATCH", path, {"max_pages": 0})
    eventually(lambda: api("GET", path)["status"] == "ended")
    assert api("GET", path + "/pages", q="leaf")["total"] == 5
    activity = api("GET", path + "/activity")
    assert activity["harvest_curve"][-1] == [6, 6]
    assert activity["sites"] == [{"site": "127.0.0.1", "fetched": 6, "relevant": 6}]
    api("DELETE", path, status=204)
    assert name not in [crawl["name"] for crawl in api("GET", "/api/crawls")]


def test_reading_and_exporting(web, crawl):
    copy = {"text": "lease tenant rent", "duplicate_of": address("a"), "hidden": True}
    others = {f"other-{n}": f"the roses {n}" for n in range(5)}
    store(crawl, {"a": "the lease tenant rent", "copy": copy, "b": {"text": "the tenant rent", "score": 0.9}, **others})
    api, path = web(), f"/api/crawls/{crawl.name}"
    [found] = api("GET", path + "/pages", q="lease")["pages"]
    assert set(found) == {field.name for field in fields(Page)} and found["highlights"]["snippet"] == [[4, 9]]
    assert paths(api("GET", path + "/page", url=address("a"))["reprints"]) == ["copy"]
    assert paths(api("GET", path + "/similar", url=address("a"), limit=1)) == ["b"]
    assert paths(api("GET", path + "/recommended", limit=1)[0]["pages"]) == ["b"]
    assert json.loads(api("GET", path + "/export", q="lease"))["url"] == address("a")
    assert parquet.read_table(io.BytesIO(api("GET", path + "/export", format="parquet"))).num_rows == 7
    assert len(zipfile.ZipFile(io.BytesIO(api("GET", path + "/export", format="originals"))).namelist()) == 8
    assert "/api/crawls/{name}/pages" in api("GET", "/openapi.json")["paths"]

    assert "no crawl named" in api("GET", "/api/crawls/absent", status=404)["error"]
    assert "no stored page" in api("GET", path + "/page", status=404, url=address("absent"))["error"]
    assert "not a date" in api("GET", path + "/export", status=400, fetched_since="soon")["error"]
    assert api("GET", path + "/pages", status=400, limit=-1)["error"].startswith("limit")
    assert api("GET", path + "/pages", status=400, language="zh")["error"].startswith("language")


def test_other_sites_cannot_drive_it(web, crawl):
    api, pause = web(), f"/api/crawls/{crawl.name}/pause"
    for headers in [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example:80"},
    ]:
        api("POST", pause, status=403, headers=headers)
    assert crawl.frontier.state().status == "running"
    api("POST", pause, headers={"Origin": api.url})


def test_callers_reach_no_files_private_addresses_or_secrets(web, serve, connection, name, tmp_path):
    site, api = serve(fan(1)), web("--workers", 0)
    (tmp_path / "law").write_text(page("secret"))
    for option, status in [
        ({"seeds": [site.url]}, 403),
        ({"like": [site.url]}, 403),
        ({"examples": [site.url]}, 403),
        ({"topics": {"a": {"examples": [str(tmp_path / "law")]}}}, 403),
        ({"model": "law"}, 403),
        ({"allow_private": True}, 403),
        ({"topic": str(tmp_path / "law")}, 400),
        ({"seeds": [(tmp_path / "law").as_uri()]}, 400),
        ({"name": "../x"}, 400),
    ]:
        api(
            "POST",
            "/api/crawls",
            {"name": name, "seeds": [site.url.replace("127.0.0.1", "site.invalid")]} | option,
            status,
        )
    assert not site.hits

    register(connection, name, {"headers": {"Authorization": "hunter2"}}, [site.url])
    assert "hunter2" not in json.dumps([api("GET", f"/api/crawls/{name}"), api("GET", "/api/crawls")])
    assert "secret" in api("PATCH", f"/api/crawls/{name}", {"seeds": ["http://site.invalid/"]}, 403)["error"]


def test_allowed_files_stay_within_their_folder(web, name, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "example.html").write_text(page("example"))
    (tmp_path / "secret.html").write_text(page("secret"))
    (tmp_path / "shared" / "link.html").symlink_to(tmp_path / "secret.html")
    api, order = web("--allow-files", "shared"), {"name": name, "seeds": ["http://site.invalid/"], "start": False}
    for file in ("../secret.html", "link.html", str(tmp_path / "secret.html")):
        api("POST", "/api/crawls", order | {"examples": [file]}, 403)
    api("POST", "/api/crawls", order | {"examples": ["example.html"]}, 201)
    api("DELETE", f"/api/crawls/{name}", status=204)


def test_any_other_address_demands_a_token(web, topichound):
    assert "TOPICHOUND_TOKEN" in topichound("serve", "--host", "0.0.0.0", "--port", 0, status=2).stderr
    api = web(token=TOKEN)
    api("GET", "/healthz")
    api("GET", "/api/crawls", status=401)
    api("GET", "/api/crawls", status=401, headers={"Authorization": "Bearer wrong"})
    api("GET", "/api/crawls", headers={"Authorization": f"Bearer {TOKEN}", "Host": "crawler.example"})
