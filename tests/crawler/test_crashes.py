"""Nothing is lost and nothing is stored twice."""

import json
import os
import signal
import subprocess

import psutil
from local_web import Reply, fan, page


def slow_site(serve, count):
    return serve({path: Reply(markup, delay=0.1) for path, markup in fan(count).items()})


def assert_complete(command, name, site):
    rows = command.rows("query", name, "--limit", 0)
    assert sorted(row["url"] for row in rows) == sorted(site.url + path for path in site.routes)


def test_ctrl_c_stops_cleanly_and_the_same_command_resumes(topichound, serve, name, eventually):
    site = slow_site(serve, 120)
    words = ["crawl", name, "--seed", site.url, "--delay", 0]
    crawling = topichound.start(*words, stderr=subprocess.PIPE)
    eventually(lambda: len(site.page_hits) > 20)
    os.killpg(crawling.pid, signal.SIGINT)
    errors = crawling.communicate()[1]
    assert crawling.returncode == 130 and "resumes" in errors and "Traceback" not in errors
    assert topichound.rows("status", name)[0]["fetched"] == len(site.page_hits) < 121
    topichound(*words)
    assert_complete(topichound, name, site)
    assert len(site.page_hits) == 121


def test_another_worker_takes_over_from_a_killed_one(topichound, serve, name, eventually):
    site = slow_site(serve, 80)
    topichound("seed", name, "--seed", site.url, "--delay", 0)
    victim = topichound.start("worker", name)
    eventually(lambda: len(site.page_hits) > 20)
    os.killpg(victim.pid, signal.SIGKILL)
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


def test_killed_servers_come_back_and_the_crawl_carries_on(isolated, serve, eventually):
    site = slow_site(serve, 120)
    servers = json.loads(isolated("servers", "start", "--format", "json").stdout)
    crawling = isolated.start("crawl", "outage", "--seed", site.url, "--delay", 0)
    eventually(lambda: len(site.page_hits) > 30)
    os.kill(servers["redis_pid"], signal.SIGKILL)
    os.kill(servers["mongo_pid"], signal.SIGKILL)
    assert crawling.wait() == 0
    assert_complete(isolated, "outage", site)
    assert len(site.page_hits) == 121
