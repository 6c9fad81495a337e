"""Redis loses its data, or its last writes, or has too little memory."""

import random
import shutil
import subprocess

import pytest
import redis
from local_web import fan, page

from crawler.fetch.robots import SharedRobots
from crawler.frontier.leases import Ack, Leaseholder, Release
from crawler.frontier.links import Entry, Kind, Link
from crawler.frontier.stewardship import DeposedError, Stewardship
from crawler.operations import status, steer
from crawler.operations.register import register
from crawler.operations.why import why
from crawler.recovery.steward import Steward, make_whole
from crawler.servers.connections import Servers


@pytest.fixture
def pair(own_redis, servers):
    """A Redis of the test's own, and clients of it and of MongoDB."""
    server = own_redis()
    clients = Servers(redis.Redis.from_url(server.url), servers.mongo_url)
    yield server, clients
    clients.close()


def restart(server, *, wipe=False):
    server.wipe() if wipe else server.kill()
    server.start()
    server.wait()


def test_a_lost_frontier_comes_back_with_its_queue_scope_and_budget(own_redis, topichound, serve, name):
    server, site = own_redis(), serve(fan(20))
    topichound("crawl", name, "--seed", site.url, "--delay", 0, "--max-pages", 8)
    restart(server, wipe=True)
    assert topichound.rows("status", name)[0]["status"] == "ended"
    assert "Rebuilding" in topichound("crawl", name, "--max-pages", 15).stderr
    assert len(site.paths) == 15
    topichound("crawl", name, "--max-pages", 0)
    assert sorted(site.paths) == sorted(fan(20))


def test_pages_stored_since_an_old_snapshot_are_not_fetched_again(own_redis, topichound, serve, name):
    server, site = own_redis(), serve({f"/{n}": page(f"link {n}", f"/{n + 1}") for n in range(12)})
    topichound("crawl", name, "--seed", site.url + "/0", "--delay", 0, "--max-pages", 3)
    redis.Redis.from_url(server.url).save()
    topichound("crawl", name, "--max-pages", 8)
    restart(server)
    topichound("crawl", name, "--max-pages", 10)
    assert site.paths == [f"/{n}" for n in range(10)]


def test_a_refresh_survives_the_loss_of_redis(own_redis, topichound, serve, name):
    server, site = own_redis(), serve(fan(9))
    topichound("crawl", name, "--seed", site.url, "--delay", 0)
    site.hits.clear()
    topichound("crawl", name, "--refresh", "--max-pages", 4)
    restart(server, wipe=True)
    topichound("crawl", name, "--max-pages", 0)
    assert sorted(site.paths) == sorted(fan(9))


def test_a_pause_and_the_links_own_notes_survive(pair, name):
    server, clients = pair
    crawl = register(clients, name, {}, ["http://a.test/"])
    link = Link("http://a.test/x", 0.25, Entry(depth=3, parent=7, note=b"note"))
    crawl.frontier.add([link])
    steer.pause(crawl)
    restart(server, wipe=True)
    make_whole(crawl)
    assert crawl.frontier.state().status == "paused"
    assert crawl.frontier.find(link.url) == (link.entry, 0.25)
    assert crawl.frontier.scope_items() == ["site a.test", "host a.test"]


def test_the_lock_admits_one_and_does_not_outlive_a_restart(pair, name):
    server, clients = pair
    frontier = register(clients, name, {}).frontier
    with Stewardship(frontier) as lock:
        with pytest.raises(DeposedError), Stewardship(frontier):
            pass
        clients.redis.save()
        restart(server)
        with pytest.raises(DeposedError):
            lock.keep()


def test_a_stored_page_whose_ack_was_lost_is_not_leased_again(pair, name):
    server, clients = pair
    crawl = register(clients, name, {"delay": 0}, ["http://a.test/"])
    SharedRobots(clients.redis, "topichound").save({"http://a.test": b""})
    holder = Leaseholder(crawl.frontier)
    holder.heartbeat([])
    (lease,) = holder.lease(1).leases
    clients.redis.save()
    stored = {"_id": lease.url, "site": "a.test", "requests": 1, "round": 0, "checked_at": crawl.frontier.now()}
    crawl.store.pages.insert_one(stored)
    restart(server)
    make_whole(crawl)
    holder.heartbeat([])  # the worker has had its ack, so it no longer knows of the lease
    grant = holder.lease(1)
    assert (grant.leases, grant.ending, crawl.frontier.state().requests) == ([], "exhausted", 1)


def drain(crawl, steward):
    """Lease and ack everything, one link at a time. Nothing is fetched."""
    holder, leased = Leaseholder(crawl.frontier), []
    holder.heartbeat([])
    while not (grant := holder.lease(1)).ending:
        holder.heartbeat(grant.leases)
        holder.release(Release(lease, "unasked") for lease in grant.leases)
        holder.ack([Ack(lease) for lease in grant.leases])
        leased += [lease for lease in grant.leases if lease.entry.kind == Kind.PAGE]
        if grant.needs_steward or not grant.leases:
            steward.tend(crawl)
    return leased


@pytest.mark.parametrize("loses_redis", [False, True])
def test_spilled_links_all_come_back_once_and_best_first(pair, name, loses_redis):
    (server, clients), rng = pair, random.Random(1)
    crawl = register(clients, name, {"queue_memory": 0.02, "delay": 0})
    links = [Link(f"http://{rng.choice('abc')}.test/{n}", rng.randrange(64) / 64, Entry(depth=n)) for n in range(600)]
    steward = Steward(crawl)
    crawl.frontier.add(links)
    if loses_redis:
        restart(server, wipe=True)
    steward.tend(crawl)
    assert crawl.frontier.state().queued_bytes <= 0.02 * 2**20
    assert status.overview(crawl)["queued"] == 600
    lowest = min(links, key=lambda link: link.priority)
    assert why(crawl, lowest.url)["status"] == "queued"
    crawl.frontier.add([lowest])  # found again while it waits in MongoDB
    clients.redis.sadd(crawl.frontier.prefix + "private", *crawl.frontier.origins())  # so no robots.txt is asked for

    leased = drain(crawl, steward)
    assert sorted((lease.url, lease.priority, lease.entry) for lease in leased) == sorted(link[:3] for link in links)
    priorities = [lease.priority for lease in leased]
    assert priorities == sorted(priorities, reverse=True)
    assert (crawl.frontier.state().queued_bytes, crawl.store.spilled.count()) == (0, 0)


def test_a_full_redis_pauses_the_crawl_until_it_has_room(own_redis, topichound, serve, name, eventually):
    server, site = own_redis(), serve(fan(5))
    topichound("seed", name, "--seed", site.url, "--delay", 0)
    client = redis.Redis.from_url(server.url)
    client.config_set("maxmemory", 100_000)
    working = topichound.start("worker", name, stderr=subprocess.PIPE)
    assert any("maxmemory" in line for line in working.stderr)
    eventually(lambda: "Redis" in (topichound.rows("status", name)[0]["shortage"] or ""))
    client.config_set("maxmemory", 0)
    assert working.wait() == 0
    assert sorted(site.paths) == sorted(fan(5))


def test_a_redis_that_evicts_is_refused(own_redis, topichound, name):
    own_redis("--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru")
    assert "noeviction" in topichound("seed", name, status=1).stderr


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=800m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", disk], check=True)


def test_a_full_disk_pauses_the_crawl_until_it_has_room(small_disk, rig, own_redis, topichound, serve, name):
    own_redis()
    mongo, site = rig.mongo(folder=small_disk / "mongo").wait(), serve(fan(5))
    topichound.env["TOPICHOUND_MONGO_URL"] = f"mongodb://127.0.0.1:{mongo.port}"
    topichound("seed", name, "--seed", site.url, "--delay", 0)
    ballast = small_disk / "ballast"
    subprocess.run(["fallocate", "-l", str(shutil.disk_usage(small_disk).free - 220 * 2**20), ballast], check=True)
    topichound("pause", name)  # or a first page might be leased before the first look at the disk
    working = topichound.start("worker", name, stderr=subprocess.PIPE)
    assert any("is paused: MongoDB's disk" in line for line in working.stderr)
    topichound("resume", name)
    assert topichound.rows("status", name)[0]["status"] == "paused" and not site.paths
    ballast.unlink()
    assert working.wait() == 0
    assert sorted(site.paths) == sorted(fan(5))
