import csv
import io
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import redis
from local_web import fan, page, prose

from crawler.servers.connections import Servers
from crawler.servers.local import LocalServers

LAW = "The court held that the contract was void. " * 3


def test_demo_finds_law_in_both_languages(topichound):
    topichound("demo")
    rows = topichound.rows("query", "demo", "--limit", 0)
    assert {row["lang"] for row in rows} == {"en", "zh"}
    assert not [row["url"] for row in rows if any(part in row["url"] for part in ("/sport/", "/garden/", "/food/"))]
    assert topichound.rows("status", "demo")[0]["duplicates"] == 3


def test_a_changed_topic_needs_no_new_requests_and_prune_frees_the_rest(topichound, serve, name, mongo_client):
    garden = "Roses and tulips fill the garden with flowers. " * 3
    site = serve(
        fan(6) | {"/0": page("Ruling", text=LAW + prose(0, 30)), "/1": page("Spring", text=garden + prose(1, 30))}
    )
    topichound("crawl", name, "--seed", site.url, "--delay", 0, "--keywords", "contract, court")
    assert [row["title"] for row in topichound.rows("query", name)] == ["Ruling"]
    requests = len(site.hits)
    topichound("crawl", name, "--keywords", "garden，roses")
    assert [row["title"] for row in topichound.rows("query", name)] == ["Spring"] and len(site.hits) == requests
    topichound("prune", name)
    texts = {row["title"]: row["text"] for row in topichound.rows("query", name, "--min-score", 0)}
    assert len(texts) == 7 and [title for title, text in texts.items() if text] == ["Spring"]
    assert mongo_client.topichound[f"crawl.{name}.originals"].distinct("_id") == [site.url + "/1"]


def test_prune_frees_earlier_versions_unless_they_were_kept(topichound, serve, name, mongo_client):
    site = serve(fan(6) | {"/0": page("Ruling", text=LAW + prose(0, 30))})
    topichound("crawl", name, "--seed", site.url, "--delay", 0, "--keywords", "contract, court")
    site.routes |= {"/0": page("Withdrawn", text=prose(50, 30)), "/1": page("Other", text=prose(51, 30))}
    topichound("crawl", name, "--refresh")
    topichound("prune", name)
    ruling, other = (topichound.rows("versions", name, site.url + path) for path in ("/0", "/1"))
    assert [bool(version["text"]) for version in ruling + other] == [True, False, False, False]
    assert mongo_client.topichound[f"crawl.{name}.earlier_originals"].count_documents({}) == 1
    assert "contract" in topichound("versions", name, site.url + "/0", "--original", 1).stdout


def test_why_tells_each_fate_and_the_way_there(topichound, serve, name):
    site = serve({"/": page("home", "/a"), "/a": page("a", "/b", "/c", "/d"), "/b": page("b")})
    topichound("crawl", name, "--seed", site.url, "--delay", 0, "--max-pages", 3, "--exclude", "/d$")
    b, c, d, e = (topichound.rows("why", name, f"{site.url}/{path}")[0] for path in "bcde")
    assert (b["status"], b["path"]) == ("fetched", [site.url + "/", site.url + "/a"])
    assert (c["status"], d["reason"], e["status"]) == ("queued", "matches --exclude", "unknown")


def test_pushed_seeds_pause_resume_and_delete_with_a_waiting_worker(topichound, serve, name, redis_client, eventually):
    site = serve({path: page(path) for path in ["/bare", "/json", "/later"]})
    topichound("seed", name, "--delay", 0)
    worker = topichound.start("worker", name, "--wait")
    redis_client.lpush(
        f"{name}:start_urls", site.url + "/bare", "{oops", b"\xff", '{"url": 7}', f'{{"url": "{site.url}/json"}}'
    )
    eventually(lambda: topichound.rows("status", name)[0]["status"] == "ended" and len(site.paths) == 2)
    assert sorted(site.paths) == ["/bare", "/json"]

    worker.terminate()
    assert worker.wait() == 0
    topichound("seed", name, "--seed", site.url + "/later")
    topichound("pause", name)
    worker = topichound.start("worker", name, "--wait")
    eventually(lambda: topichound.rows("status", name)[0]["workers"])
    assert "/later" not in site.paths
    topichound("resume", name)
    eventually(lambda: "/later" in site.paths)

    topichound("delete", name, stdin="n\n", status=1)
    topichound("delete", name, stdin="y\n")
    assert "no crawl named" in topichound("status", name, status=1).stderr
    assert not redis_client.keys(f"*{name}*")


def test_scrapy_crawl_works_from_the_checkout(topichound, serve, name):
    site = serve(fan(3))
    topichound("seed", name, "--seed", site.url, "--delay", 0)
    command = [sys.executable, "-m", "scrapy", "crawl", "topichound", "-a", f"crawl={name}"]
    subprocess.run(command, cwd=Path(__file__).parents[2], env=topichound.env, check=True, timeout=120)
    assert len(topichound.rows("query", name)) == 4


def test_crawled_text_stays_text(topichound, serve, name):
    site = serve({"/": page("=cmd() &#27;[2J [bold]x")})
    topichound("crawl", name, "--seed", site.url, "--delay", 0)
    (row,) = csv.DictReader(io.StringIO(topichound("query", name, "--format", "csv").stdout))
    assert row["title"].startswith("'=cmd()")
    table = topichound("query", name).stdout
    assert "\x1b" not in table and "[bold]x" in table


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["crawl", "new"], "needs an entry point"),
        (["seed", "a b"], "cannot name a crawl"),
        (["seed", "new", "--seed", "ftp://127.0.0.1/"], "not an http or https URL"),
        (["seed", "new", "--seeds", "none.csv"], "none.csv: no such file"),
        (["seed", "new", "--delay", "-1"], "delay: expected"),
        (["seed", "new", "--min-score", "nan"], "min-score: expected"),
        (["seed", "new", "--max-pages", "many"], "--max-pages"),
        (["seed", "new", "--include", "("], "not a regular expression"),
        (["seed", "new", "--header", "X: a\r\nY: b"], "HTTP forbids"),
        (["seed", "new", "--topic", "astrology"], "neither a file nor a shipped topic"),
    ],
)
def test_wrong_usage_gets_one_line(topichound, words, cause):
    (line,) = topichound(*words, status=2).stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize("down", ["Redis", "MongoDB"])
def test_an_unreachable_server_gets_one_line_without_its_password(isolated, servers, down):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"me:sesame@127.0.0.1:{closed.getsockname()[1]}"
        isolated.env["TOPICHOUND_REDIS_URL"] = f"redis://{address}" if down == "Redis" else servers.redis_url
        isolated.env["TOPICHOUND_MONGO_URL"] = f"mongodb://{address}"
        (line,) = isolated("status", status=1).stderr.splitlines()
    assert f"cannot reach {down}" in line and "sesame" not in line


def test_closing_the_servers_lets_a_request_under_way_finish(servers, redis_client, name, eventually):
    closing = Servers(redis.Redis.from_url(servers.redis_url, client_name=name, socket_timeout=None), servers.mongo_url)
    with ThreadPoolExecutor(1) as thread:
        popped = thread.submit(closing.redis.blpop, name, 120)
        eventually(lambda: any((c["name"], c["cmd"]) == (name, "blpop") for c in redis_client.client_list()))
        closing.close()
        redis_client.rpush(name, "last")
        assert popped.result()[1] == b"last"


def test_local_servers_are_private_fit_a_long_home_and_stop_when_idle(isolated, tmp_path, eventually):
    servers = LocalServers(tmp_path / ("long" * 30))
    isolated.env["TOPICHOUND_HOME"] = str(servers.folder.parent)
    try:
        (status,) = isolated.rows("servers", "start")
        assert not any(psutil.Process(status[pid]).net_connections("inet") for pid in ("redis_pid", "mongo_pid"))
        assert Path(servers.redis.mark).parent.stat().st_mode & 0o077 == 0
        assert (servers.folder / "mongo-version").read_text().startswith("7.0")
        servers.keeper.stop()
        isolated.env["TOPICHOUND_IDLE_SECONDS"] = "0.1"  # for the keeper that the next command starts
        isolated("servers", "start")
        eventually(lambda: not (servers.mongo.process() or servers.redis.process() or servers.keeper.process()))
    finally:
        servers.stop()


def test_a_failed_install_says_how_to_name_your_own_servers(isolated, tmp_path):
    isolated.env |= {"XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    isolated.env["TOPICHOUND_CONDA_CHANNEL"] = (tmp_path / "no-mirror").as_uri()
    assert "TOPICHOUND_REDIS_URL" in isolated("status", status=1).stderr
