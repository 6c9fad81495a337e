import random

import pytest

from crawler.fetch.robots import SharedRobots
from crawler.frontier.frontier import Frontier
from crawler.frontier.leases import Ack, Leaseholder, Release
from crawler.frontier.links import Entry, Link
from crawler.options import CrawlOptions


@pytest.fixture
def origins(redis_client, name):
    """Origins that no other test shares, with their robots.txt already known. Nothing is fetched from them."""
    origins = [f"http://{letter}.{name}.test" for letter in "abcd"]
    SharedRobots(redis_client, "topichound").save(dict.fromkeys(origins, b""))
    return origins


@pytest.fixture
def open_frontier(redis_client, name):
    def opened(suffix="", **options):
        frontier = Frontier(redis_client, name + suffix)
        frontier.open(CrawlOptions(**{"delay": 0, **options}), 1)
        return frontier

    return opened


def worker(frontier):
    holder = Leaseholder(frontier)
    holder.heartbeat([])
    return holder


def urls(grant):
    return [lease.url for lease in grant.leases]


def finish(holder, leases, links=()):
    holder.release(map(Release, leases))
    holder.ack([Ack(lease) for lease in leases], links)


def test_best_links_come_first_over_all_hosts_and_equals_by_age(open_frontier, origins):
    frontier, (a, b, *_) = open_frontier(), origins
    frontier.add([Link(a + "/low", 0.1), Link(b + "/old", 0.5), Link(a + "/new", 0.5), Link(a + "/top", 0.9)])
    assert urls(worker(frontier).lease(9)) == [a + "/top", b + "/old", a + "/new", a + "/low"]


def test_a_queued_link_rises_but_does_not_fall_and_keeps_its_shortest_path(open_frontier, origins):
    frontier, url = open_frontier(), origins[0] + "/"
    for priority, depth, note in [(0.25, 5, b"first"), (0.75, 7, b"best"), (0.5, 2, b"shallow")]:
        frontier.add([Link(url, priority, Entry(depth=depth, note=note))])
    assert frontier.find(url) == (Entry(depth=2, note=b"best"), 0.75)
    frontier.set_priorities([(url, 0.125), (url + "unknown", 1)])
    assert list(frontier.queued()) == [(url, 0.125)]


def test_only_entry_points_are_leased_beyond_the_window(open_frontier, origins):
    frontier, (a, b, *_) = open_frontier(), origins
    entry_points = [f"{a}/{n}" for n in range(3)]
    frontier.add([Link(url, 1) for url in entry_points] + [Link(f"{b}/{n}", 0.5, Entry(depth=1)) for n in range(3)])
    first, second = worker(frontier), worker(frontier)
    leases = first.lease(9, window=2).leases
    assert [lease.url for lease in leases] == entry_points and not second.lease(9, window=2).leases
    finish(first, leases[:2])
    assert urls(second.lease(9, window=2)) == [b + "/0"]


def test_empty_is_not_finished_while_a_link_is_leased(open_frontier, origins):
    frontier = open_frontier()
    frontier.add([Link(origins[0] + "/", 1)])
    first, second = worker(frontier), worker(frontier)
    leases = first.lease(1).leases
    assert second.lease(1).ending == "" and second.begin_ending() is None
    finish(first, leases)
    assert second.lease(1).ending == "exhausted"


def test_a_link_added_while_ending_keeps_the_crawl_open(open_frontier, origins):
    frontier = open_frontier()
    holder = worker(frontier)
    ticket = holder.begin_ending()
    frontier.add([Link(origins[0] + "/", 1)])
    finish(holder, holder.lease(1).leases)
    assert not holder.end(ticket)
    assert holder.end(holder.begin_ending())


def test_a_host_has_one_clock_for_all_crawls(open_frontier, origins):
    slow, fast = open_frontier("-slow", delay=60), open_frontier("-fast")
    for frontier in (slow, fast):
        frontier.add(
            [Link(origins[0] + "/1", 1), Link(origins[0] + "/2", 1), Link(origins[1] + f"/{frontier.name}", 0)]
        )
    holder = worker(slow)
    finish(holder, holder.lease(1).leases)
    assert urls(worker(fast).lease(9)) == [f"{origins[1]}/{fast.name}"]


def test_poor_links_wait_for_a_better_host_only_below_the_floor(open_frontier, origins):
    frontier, (a, b, *_) = open_frontier(delay=60), origins
    frontier.add([Link(a + "/1", 0.9), Link(a + "/2", 0.9), Link(b + "/", 0.1)])
    holder = worker(frontier)
    finish(holder, holder.lease(1).leases)
    assert urls(holder.lease(9, floor=0.5)) == []
    assert urls(holder.lease(9, floor=0.05)) == [b + "/"]


def test_no_link_waits_for_one_that_is_only_a_little_better(open_frontier, origins):
    frontier, (a, b, *_) = open_frontier(delay=60), origins
    frontier.add([Link(a + "/1", 0.25), Link(a + "/2", 0.25), Link(b + "/", 0.2)])
    holder = worker(frontier)
    finish(holder, holder.lease(1).leases)
    assert urls(holder.lease(9, floor=0.9)) == [b + "/"]


def test_leases_return_when_a_heartbeat_runs_out(open_frontier, origins, eventually):
    frontier = open_frontier()
    frontier.add([Link(origins[0] + "/", 1)])
    dying, survivor = Leaseholder(frontier, lifetime=0.5), Leaseholder(frontier)

    def beat_and_lease(holder):
        holder.heartbeat([])
        return urls(holder.lease(1))

    assert eventually(lambda: beat_and_lease(dying)) == [origins[0] + "/"]
    assert eventually(lambda: beat_and_lease(survivor)) == [origins[0] + "/"]


def test_the_leases_of_a_lost_reply_return_uncharged(open_frontier, origins):
    frontier = open_frontier(max_pages=1)
    frontier.add([Link(origins[0] + "/", 1)])
    holder = worker(frontier)
    holder.lease(1)
    holder.heartbeat([])
    assert urls(holder.lease(1)) == [origins[0] + "/"]


def test_a_page_that_kills_workers_is_tried_alone_and_then_set_aside(open_frontier, origins):
    frontier, poison, innocent = open_frontier(), origins[0] + "/poison", origins[1] + "/innocent"
    frontier.add([Link(poison, 0.9), Link(innocent, 0.5)])
    rounds = []
    for _ in range(5):
        holder = worker(frontier)
        rounds.append([(lease.url, lease.set_aside) for lease in holder.lease(9).leases])
        frontier.declare_dead(holder.id)
    assert rounds[:4] == [[(poison, ""), (innocent, "")]] * 2 + [[(poison, "")]] * 2
    assert rounds[4][0] == (poison, "poison")


@pytest.mark.parametrize("seed", range(5))
def test_every_link_is_acked_once_whatever_workers_do(open_frontier, origins, seed):
    rng, frontier = random.Random(seed), open_frontier()
    pages = [f"{rng.choice(origins)}/{n}" for n in range(120)]
    links = {url: [pages[(n + 1) % len(pages)], *rng.sample(pages, 3)] for n, url in enumerate(pages)}
    frontier.add([Link(pages[0], 1)])
    held, acked = {worker(frontier): [] for _ in range(3)}, []
    while (state := frontier.state()).queued + state.leased:
        assert state.leased >= sum(map(len, held.values())) and state.queued == len(list(frontier.queued()))
        holder, action = rng.choice(list(held)), rng.random()
        holder.heartbeat(held[holder])
        if action < 0.5:
            held[holder] += holder.lease(rng.randint(1, 6)).leases
        elif action < 0.9:
            found = [Link(url, rng.random()) for lease in held[holder] for url in links[lease.url]]
            for _ in range(rng.randint(1, 2)):  # a replay
                finish(holder, held[holder], found)
            acked += [lease.url for lease in held[holder]]
            held[holder] = []
        elif action < 0.95:
            holder.release(Release(lease, "unasked", "return") for lease in held[holder])
            held[holder] = []
        else:
            frontier.declare_dead(holder.id)
            del held[holder]
            held[worker(frontier)] = []
    assert sorted(acked) == sorted(pages)


def test_an_ack_frees_the_host_even_if_its_release_was_lost(open_frontier, origins, eventually):
    frontier = open_frontier(delay=0.01)
    frontier.add([Link(origins[0] + "/1", 1), Link(origins[0] + "/2", 0.5)])
    holder = worker(frontier)
    holder.ack([Ack(lease) for lease in holder.lease(1).leases])
    assert eventually(lambda: urls(holder.lease(1))) == [origins[0] + "/2"]
