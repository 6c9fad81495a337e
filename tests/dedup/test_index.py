import random

from stories import edited, story, text

from dedup.fingerprint import KEY_BYTES, Fingerprint, containment, fingerprint
from dedup.index import MemoryIndex
from dedup.redis_index import RedisIndex


def test_fingerprints_are_those_that_stored_indexes_hold():
    """A change here needs a new `VERSION`."""
    lines = [f"Paragraph {n} of the act 本法自公布之日起施行, which repeals nothing at all." for n in range(9)]
    keys, sketch = fingerprint("http://example.org/", text(lines))
    assert (keys[::KEY_BYTES].hex(), sketch[:8].hex()) == (
        "3ab79206183d8a37094f765a1cf0a35c9af337e98740",
        "940337065b296709",
    )


def test_sketches_estimate_how_much_of_the_shorter_text_is_shared():
    for seed in range(30):
        lines = story(seed, paragraphs=12)
        whole, excerpt, changed, other = (
            fingerprint("", text(version)).sketch for version in (lines, lines[3:9], edited(lines), story(-1))
        )
        assert containment(whole, excerpt) == containment(excerpt, whole) > 0.9
        assert 0.6 < containment(whole, changed) <= 1
        assert containment(whole, other) == 0


def test_redis_answers_as_memory_does_while_its_buckets_grow(redis_client, name):
    rng = random.Random(0)
    keys = [rng.randbytes(KEY_BYTES) for _ in range(9000)]
    pages = [
        (f"页 {n}", Fingerprint(b"".join([rng.choice(keys[:1500]), *rng.sample(keys[1500:], 20)]), rng.randbytes(8)))
        for n in range(700)
    ]
    memory, shared = MemoryIndex(), RedisIndex(redis_client, name)
    shared.mark_complete()
    assert shared.add(pages) == [memory.add(*page) for page in pages]


def test_a_page_that_keeps_changing_is_found_by_its_last_text(redis_client, name):
    index = RedisIndex(redis_client, name)
    index.mark_complete()
    for visit in range(10):
        index.add([("page", fingerprint("page", text([*story(1), f"Visit {visit}"])))])
    [lookup] = index.add([("copy", fingerprint("copy", text(story(1))))])
    assert [candidate.name for candidate in lookup.candidates] == ["page"]
