from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from local_web import Reply
from stories import LANGUAGES, edited, html, story, text

from crawler.duplicates import CrawlDuplicates, settle_groups
from dedup.local import find_duplicates

LINES = story(1)


class Worker:
    """The steps of a crawl's pipeline that concern duplicates, which a test can interleave."""

    def __init__(self, redis, prefix, pages):
        self.duplicates, self.pages = CrawlDuplicates(redis, prefix, pages), pages

    def find(self, **batch):
        self.batch = {url: text(lines) for url, lines in batch.items()}
        self.matches = self.duplicates.find(list(self.batch.items()))
        return [match and match.original for match in self.matches]

    def store(self, kept=True):
        for (url, page), match in zip(self.batch.items(), self.matches, strict=True):
            record = {"title": page.title, "text": page.text, "length": len(page.text), "kept": kept}
            record |= {"duplicate_of": match and match.original, "duplicate_evidence": match and match.evidence}
            self.pages.replace_one({"_id": url}, record | {"hidden": bool(match)}, upsert=True)
        settle_groups(self.pages, self.batch)

    def visit(self, kept=True, **batch):
        originals = self.find(**batch)
        self.store(kept)
        return originals


@pytest.fixture
def pages(mongo_client, name):
    return mongo_client.duplicates[name]


@pytest.fixture
def worker(redis_client, name, pages):
    return Worker(redis_client, f"{name}:", pages)


@pytest.fixture
def other(redis_client, name, pages):
    return Worker(redis_client, f"{name}:", pages)


def shown(pages):
    return {record["_id"] for record in pages.find({"hidden": False})}


def originals(pages):
    return {record["_id"]: record["duplicate_of"] for record in pages.find() if record["duplicate_of"]}


def groups(original_of):
    return {
        frozenset([first, *(url for url in original_of if original_of[url] == first)]) for first in original_of.values()
    }


def reprints(count):
    """Five pages a story, side by side: four copies, and another story that quotes it."""
    pages = {}
    for seed in range(count):
        language = LANGUAGES[seed % 2]
        lines = story(seed, language)
        versions = {"excerpt": lines[2:8], "original": lines, "mirror": lines, "edited": edited(lines, language)}
        pages |= {f"{kind}{seed}": version for kind, version in versions.items()}
        pages[f"quoting{seed}"] = [*story(-seed - 1, language), lines[4]]
    return pages


def test_copies_are_found_within_a_batch_and_across_batches(worker):
    assert worker.visit(a=LINES, b=LINES, c=story(2)) == [None, "a", None]
    assert worker.matches[1].exact
    assert worker.visit(d=edited(LINES)) == ["a"]
    assert not worker.matches[0].exact


def test_a_replayed_batch_gets_the_same_answers(worker, other):
    batch = {"a": LINES, "b": LINES, "c": edited(LINES)}
    assert worker.find(**batch) == other.visit(**batch) == worker.visit(**batch) == [None, "a", "a"]


@pytest.mark.parametrize("copy", [LINES, edited(LINES)], ids=["exact", "edited"])
def test_a_copy_is_recognised_before_its_original_is_stored(worker, other, pages, copy):
    assert worker.find(a=LINES) == [None]
    assert other.visit(b=copy) == ["a"]
    assert shown(pages) == {"b"}
    worker.store()
    assert len(shown(pages)) == 1


def test_the_page_of_a_dead_worker_joins_its_copy_when_replayed(worker, other, pages):
    worker.find(a=LINES)
    worker.duplicates.close()  # as when its batch has expired
    assert other.visit(b=edited(LINES)) == [None]
    assert other.visit(a=LINES) == ["b"]
    assert len(shown(pages)) == 1


def test_a_copy_of_a_page_that_proves_a_copy_ends_in_the_same_group(worker, other, pages):
    worker.visit(start=LINES[:5])
    worker.find(whole=LINES)
    assert other.visit(end=LINES[5:]) == ["whole"]
    worker.store()
    assert originals(pages) == {"whole": "start", "end": "start"}
    assert shown(pages) == {"whole"}


def test_a_whole_text_joins_the_groups_of_its_excerpts(worker, pages):
    worker.visit(start=LINES[:5], end=LINES[5:], again=LINES[5:])
    worker.visit(whole=LINES)
    worker.visit(start=LINES[:5], end=LINES[5:])
    assert groups(originals(pages)) == {frozenset(["start", "end", "again", "whole"])}
    assert shown(pages) == {"whole"}


def test_the_fullest_kept_copy_is_shown(worker, pages):
    worker.visit(excerpt=LINES[:6])
    worker.visit(whole=LINES, kept=False)
    assert shown(pages) == {"excerpt"}
    pages.update_many({}, {"$set": {"kept": True}})
    settle_groups(pages)
    assert shown(pages) == {"whole"}


def test_a_pruned_page_hides_nothing(worker, pages):
    worker.visit(a=LINES, kept=False)
    pages.update_many({}, {"$unset": {"text": ""}})
    assert worker.visit(b=LINES) == ["a"]
    assert shown(pages) == {"b"}
    assert worker.visit(c=LINES[:6]) == ["a"]
    assert shown(pages) == {"b"}


def test_the_copies_of_a_changed_original_form_their_own_group(worker, pages):
    worker.visit(a=LINES, b=LINES, c=LINES[:6])
    assert worker.visit(a=story(2)) == [None]
    assert (groups(originals(pages)), shown(pages)) == ({frozenset("bc")}, {"a", "b"})
    assert worker.visit(d=story(2), e=edited(LINES)) == ["a", originals(pages).get("b", "b")]


def test_a_changed_copy_gives_way_to_its_original(worker, pages):
    worker.visit(a=LINES[:6], b=LINES)
    assert worker.visit(b=story(2)) == [None]
    assert shown(pages) == {"a", "b"}


def test_a_lost_index_is_rebuilt_from_the_store(worker, redis_client, name):
    worker.visit(b=LINES, a=LINES)
    redis_client.delete(*redis_client.keys(f"{name}:*"))
    assert worker.visit(c=edited(LINES), b=LINES) == ["b", None]


def test_a_gap_in_the_index_is_filled(worker, pages):
    worker.visit(a=story(2))
    pages.insert_one({"_id": "b", "title": "", "text": "\n".join(LINES), "length": 1, "late": True})
    worker.duplicates.rebuild(only={"late": True})
    assert worker.visit(c=LINES) == ["b"]


def test_the_record_of_a_failed_fetch_is_no_verdict(worker, pages):
    worker.visit(a=LINES)
    pages.insert_one({"_id": "b", "status": "failed"})
    assert worker.find(b=LINES) == worker.find(b=LINES) == ["a"]


def test_groups_joined_both_ways_round_get_one_original(pages):
    pages.insert_many(
        {"_id": a, "duplicate_of": b, "hidden": True, "kept": True, "length": 5} for a, b in ("ab", "ba", "cb")
    )
    settle_groups(pages)
    assert (originals(pages), shown(pages)) == ({"b": "a", "c": "a"}, {"a"})


def test_racing_workers_find_the_groups_that_one_process_finds(redis_client, name, pages):
    web = reprints(20)

    def work(share):
        worker = Worker(redis_client, f"{name}:", pages)
        for url in list(web)[share::4]:
            worker.visit(**{url: web[url]})

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    alone = find_duplicates((url, text(lines)) for url, lines in web.items())
    assert groups(originals(pages)) == groups({url: match.original for url, match in alone.items()})
    assert (len(groups(originals(pages))), len(shown(pages))) == (20, 40)


def test_a_crawl_with_two_workers_finds_the_groups_that_dedup_finds(topichound, serve, name, tmp_path, eventually):
    web = {url: html(lines, "Retold" if "edited" in url else "A story") for url, lines in reprints(30).items()}
    (tmp_path / "saved").mkdir()
    for url, markup in web.items():
        (tmp_path / "saved" / url).write_text(markup, encoding="utf-8")
    site = serve({f"/{url}": Reply(markup, delay=0.05) for url, markup in web.items()})
    site.routes["/"] = html(story("home"), "Home", web)
    topichound("seed", name, "--seed", site.url, "--delay", 0)
    topichound("pause", name)  # until both workers are there
    workers = [topichound.start("worker", name) for _ in range(2)]
    eventually(lambda: topichound.rows("status", name)[0]["workers"] == 2)
    topichound("resume", name)
    assert [worker.wait() for worker in workers] == [0, 0]

    def grouped(rows, key):
        return groups({Path(row[key]).name: Path(row["duplicate_of"]).name for row in rows if row["duplicate_of"]})

    stored = topichound.rows("query", name, "--duplicates", "--limit", 0)
    assert grouped(stored, "url") == grouped(topichound.rows("dedup", "saved"), "source")
    assert sorted(map(len, grouped(stored, "url"))) == [4] * 30
    assert len(stored) == len(web) + 1
    assert all(row["title"] and row["text"] for row in stored)
    listed = [row["url"] for row in topichound.rows("query", name, "--limit", 0)]
    assert len(listed) == 2 * 30 + 1
    assert not [url for url in listed if "excerpt" in url]
