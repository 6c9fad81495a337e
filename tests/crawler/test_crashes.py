"""Nothing is lost and nothing is stored twice."""

import json
import os
import signal
import subprocess
import time

import psutil
import pymongo
import pytest
from local_web import Reply, fan, page

WITHOUT_BOUNDS = ["--delay", 0, "--max-pages", 0]


@pytest.fixture
def site(serve):
    """A site that no crawl can finish until `is_growing` is turned off. `linked` has all its paths."""

    def first_visit(hit):
        number = int(hit.path[1:])
        children = [f"/{2 * number}", f"/{2 * number + 1}"] if site.is_growing else []
        site.linked.update(children)
        site.routes[hit.path] = Reply(page(hit.path, *children), delay=0.2)
        return site.routes[hit.path]

    missing = Reply(status=404)
    site = serve({"/": page("home", "/1"), "/robots.txt": missing, "/sitemap.xml": missing, "*": first_visit})
    site.is_growing, site.linked = True, {"/", "/1"}
    return site


def assert_complete(command, name, site):
    rows = command.rows("query", name, "--limit", 0)
    assert sorted(row["url"] for row in rows) == sorted(site.url + path for path in site.linked)


def test_ctrl_c_stops_cleanly_and_the_same_command_resumes(topichound, site, name, eventually):
    words = ["crawl", name, "--seed", site.url, *WITHOUT_BOUNDS]
    crawling = topichound.start(*words, stderr=subprocess.PIPE)
    eventually(lambda: len(site.paths) > 20)
    interrupted = time.monotonic()
    os.killpg(crawling.pid, signal.SIGINT)
    errors = crawling.communicate()[1]
    cut_off = 8 if time.monotonic() - interrupted > 3 else 0  # the requests under way are given 3 s
    assert crawling.returncode == 130 and "resumes" in errors and "Traceback" not in errors
    assert len(site.paths) - cut_off <= topichound.rows("status", name)[0]["fetched"] < len(site.linked)
    site.is_growing = False
    topichound(*words)
    assert_complete(topichound, name, site)
    assert len(site.paths) <= len(site.linked) + cut_off


def test_another_worker_takes_over_from_a_killed_one(topichound, site, name, eventually):
    topichound("seed", name, "--seed", site.url, *WITHOUT_BOUNDS)
    victim = topichound.start("worker", name)
    eventually(lambda: len(site.paths) > 20)
    os.killpg(victim.pid, signal.SIGKILL)
    site.is_growing = False
    topichound("worker", name)
    assert_complete(topichound, name, site)


def test_a_page_that_kills_its_worker_is_set_aside(topichound, serve, name):
    def kill(_):
        for worker in psutil.Process(crawling.pid).children():
            worker.kill()
        return page("poison")

    site = serve(fan(3) | {"/1": kill})
    crawling = topichound.start("crawl", name, "--seed", site.url, "--delay", 0)
    assert crawling.wait() == 0
    assert len(topichound.rows("query", name)) == 3
    assert "set aside" in topichound.rows("why", name, site.url + "/1")[0]["reason"]


def test_killed_servers_come_back_and_the_crawl_carries_on(isolated, site, eventually):
    servers = json.loads(isolated("servers", "start", "--format", "json").stdout)
    crawling = isolated.start("crawl", "outage", "--seed", site.url, *WITHOUT_BOUNDS)
    with pymongo.MongoClient(servers["mongo_url"]) as client:
        pages = client.topichound["crawl.outage.pages"]
        eventually(lambda: pages.count_documents({}) > 20)
        stored = pages.distinct("_id", {"status": "fetched"})
        client.admin.command("fsync")  # a write shows a moment before it is durable
    os.kill(servers["redis_pid"], signal.SIGKILL)
    os.kill(servers["mongo_pid"], signal.SIGKILL)
    site.is_growing = False
    assert crawling.wait() == 0
    assert_complete(isolated, "outage", site)
    assert {site.paths.count(url.removeprefix(site.url)) for url in stored} == {1}
