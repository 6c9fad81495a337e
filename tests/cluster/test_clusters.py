"""Other servers than the local ones, with passwords and TLS, through failovers."""

import json
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pymongo
import pytest
from cluster_servers import ESCAPED_PASSWORD, free_port, installed, until
from local_web import fan
from prometheus_client.parser import text_string_to_metric_families


def test_valkey_behind_sentinels_and_a_replica_set_both_fail_over(rig, topichound, serve, name, eventually):
    redis_url, primary, replica = rig.sentinels(installed("valkey-server", "valkey-server"))
    mongo_url, members = rig.replica_set()
    topichound.env |= {"TOPICHOUND_REDIS_URL": redis_url, "TOPICHOUND_MONGO_URL": mongo_url}
    site = serve(fan(120))
    crawling = topichound.start("crawl", name, "--seed", site.url, "--delay", 0.05, stderr=subprocess.PIPE)

    with pymongo.MongoClient(mongo_url) as client:
        pages = client.get_default_database("topichound")[f"crawl.{name}.pages"]
        eventually(lambda: len(site.paths) > 10)
        replica.pause()  # so that it misses the last writes
        rig.secure_redis(primary).client_kill_filter(_type="replica")
        missed = {site.url + path for path in site.routes.keys() - set(site.paths)}
        eventually(lambda: pages.count_documents({"_id": {"$in": list(missed)}}) >= 15)
        stored = pages.distinct("_id", {"status": "fetched"})
        primary.kill()
        replica.resume()
        eventually(lambda: len(set(site.paths)) > 60 + len(stored) // 4)
        _, port = until(lambda: client.primary)
    next(member for member in members if member.port == port).kill()

    errors = crawling.communicate(timeout=150)[1]
    assert crawling.returncode == 0 and ESCAPED_PASSWORD[:12] not in errors, errors
    assert len(topichound.rows("query", name, "--limit", 0)) == 121
    # Only pages that were under way are fetched again: those that the replica missed are mended.
    assert {site.paths.count(url.removeprefix(site.url)) for url in stored} == {1}
    assert min(later.time - earlier.time for earlier, later in pairwise(site.hits)) >= 0.05

    topichound.env["TOPICHOUND_REDIS_URL"] = redis_url.replace(ESCAPED_PASSWORD, "wrong", 1)
    assert "Redis refused" in topichound("status", status=1).stderr
    topichound.env["TOPICHOUND_REDIS_URL"] = redis_url.partition("&ssl_ca_certs")[0]
    assert "certificate verify failed" in topichound("status", status=1).stderr


def test_a_worker_on_redis_7_offers_metrics_and_json_logs_and_stops_cleanly(own_redis, topichound, serve, name):
    server, site, port = own_redis(program=installed("redis-server 7.2.*", "redis-server")), serve(fan(5)), free_port()
    topichound("seed", name, "--seed", site.url, "--delay", 0, "--max-pages", 4)
    options = ["--wait", "--metrics-port", port, "--log-format", "json"]
    working = topichound.start("worker", name, *options, stderr=subprocess.PIPE)

    def get(path):
        return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}").read().decode()

    def samples():
        families = text_string_to_metric_families(get("/metrics"))
        return {sample.name: sample.value for family in families for sample in family.samples}

    until(lambda: samples().get("topichound_crawl_requests") == 4 and len(site.paths) == 4)
    assert samples()["topichound_crawl_queued"] >= 2 and samples()["topichound_worker_memory_bytes"] > 0
    assert get("/readyz") == "ok\n"
    server.kill()
    with pytest.raises(HTTPError, match="503"):
        get("/readyz")
    assert get("/healthz") == "ok\n" and samples()["topichound_servers_up"] == 0
    assert any("cannot reach Redis" in json.loads(line)["message"] for line in working.stderr)
    server.start()
    working.send_signal(signal.SIGTERM)
    assert all(json.loads(line)["level"] for line in working.communicate(timeout=60)[1].splitlines())
    assert working.returncode == 0


SHIFTED_CLOCK = """
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += 86400 * atoi(getenv("DAYS_AHEAD"));
    return result;
}
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="compiles a library to preload")
def test_workers_whose_clocks_are_days_apart_share_one_delay(own_redis, topichound, serve, name, pages):
    own_redis()
    site, started = serve(fan(40)), datetime.now(UTC)
    topichound("seed", name, "--seed", site.url, "--delay", 0.1)
    topichound("pause", name)  # until both workers are there
    library = topichound.folder / "clock.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, "-xc", "-"], input=SHIFTED_CLOCK, text=True, check=True)
    workers = []
    for days in ("3", "-3"):
        topichound.env |= {"LD_PRELOAD": str(library), "DAYS_AHEAD": days}
        workers.append(topichound.start("worker", name, "--wait", "--log-format", "json", stderr=subprocess.PIPE))
    del topichound.env["LD_PRELOAD"]
    until(lambda: topichound.rows("status", name)[0]["workers"] == 2)
    topichound("resume", name)
    until(lambda: pages.count_documents({"status": "fetched"}) == 41)
    for worker in workers:
        worker.terminate()
    ahead, behind = (json.loads(worker.communicate()[1].splitlines()[-1])["time"] for worker in workers)
    assert (datetime.fromisoformat(ahead) - datetime.fromisoformat(behind)).days >= 5
    assert len(site.paths) == 41 and min(b.time - a.time for a, b in pairwise(site.hits)) >= 0.1
    assert all(abs(page["fetched_at"] - started).total_seconds() < 600 for page in pages.find())


def test_a_short_fault_run():
    script = Path(__file__).parents[2] / "benchmarks" / "cluster_faults.py"
    size = ["--pages", "600", "--hosts", "20", "--workers", "2", "--faults", "9", "--delay", "0.1"]
    finished = subprocess.run([sys.executable, script, *size, "--longest-pause", "2"], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert json.loads(finished.stdout)["pages"] == 600
