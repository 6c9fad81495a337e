import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
from stored_pages import address, paths, store

from crawler.errors import UsageError
from crawler.operations.query import Filters, query, search, why_empty
from crawler.operations.register import register
from crawler.operations.steer import delete, prune
from crawler.store.changes import setting


def found(crawl, text="", **filters):
    return paths(query([crawl], Filters.read(text, **filters)))


def marked(record, field):
    return [record[field][start:end] for start, end in record["highlights"][field]]


def test_words_phrases_alternatives_and_exclusions(crawl):
    store(crawl, {"a": "A breach of contract.", "b": "Contracts of the breach kind.", "c": "A tennis court."})
    assert sorted(found(crawl, "CONTRACT breaches")) == ["a", "b"]
    assert found(crawl, '"breach of contract"') == found(crawl, "“breach of contract”") == ["a"]
    assert sorted(found(crawl, "tennis OR kind")) == ["b", "c"]
    assert found(crawl, "contract -kind") == ["a"]
    assert found(crawl, "-breach") == ["c"]
    assert found(crawl, "contract tennis") == found(crawl, "tract") == []
    with pytest.raises(UsageError, match="no word"):
        found(crawl, "?!")


def test_a_phrase_does_not_run_from_the_title_into_the_text(crawl):
    store(crawl, {"a": {"title": "supreme", "text": "court"}})
    assert (found(crawl, "supreme court"), found(crawl, '"supreme court"')) == (["a"], [])


def test_titles_repetition_and_rare_words_rank_higher(crawl):
    texts = {"once": "lease a b c", "twice": "lease lease b c", "rare": "tort a b c", "long": "lease" + " x" * 50}
    store(crawl, texts | {"title": {"title": "lease", "text": "a b c"}})
    assert found(crawl, "lease") == ["title", "twice", "once", "long"]
    assert found(crawl, "lease OR tort")[0] == "rare"


def test_chinese_words_characters_and_mixed_phrases(crawl):
    store(crawl, {"a": "本合同法第3条适用。", "b": "双方配合，同时依法", "c": "法院的判決"})
    assert found(crawl, "合同") == found(crawl, "合同法") == found(crawl, "第3条") == ["a"]
    assert sorted(found(crawl, "法")) == ["a", "b", "c"]
    assert found(crawl, "判决") == found(crawl, '"法院 的"') == found(crawl, "決") == ["c"]
    assert found(crawl, "合同法院") == []


def test_chinese_search_agrees_with_a_substring_test(crawl):
    rng = random.Random(1)
    texts = {str(n): "".join(rng.choices("合同法院人民判决案件", k=rng.randint(1, 120))) for n in range(400)}
    store(crawl, texts)
    for _ in range(25):
        word = "".join(rng.choices("合同法院人民判决案件", k=rng.randint(1, 4)))
        assert set(found(crawl, word)) == {path for path, text in texts.items() if word in text}


def test_snippets_show_the_passage_with_most_of_the_words(crawl):
    text = "A lease. " + "Ørsted ﬁled nothing. " * 60 + "Then the Leases were ruled on by the Curtea Supremă, 合約法院."
    store(crawl, {"a": {"title": "Release of a lease", "text": text}})
    [record] = query([crawl], Filters.read('lease "curtea suprema" 约法'))
    assert record["snippet"].startswith("… Then the Leases")
    assert marked(record, "snippet") == ["Leases", "Curtea Supremă", "約法"]
    assert marked(record, "title") == ["lease"]


@pytest.mark.parametrize("text", ["", "law"])
def test_filters_mean_the_same_with_and_without_text(crawl, text):
    odd = {
        "topic": {"topics": ["x", "y"]},
        "label": {"label": "Ruling"},
        "forum": {"page_type": "forum"},
        "pdf": {"type": "pdf"},
        "zh": {"lang": "zh"},
        "dated": {"published": "2024-03-31"},
        "older": {"published": "2024-03-30"},
        "late": {"fetched_at": datetime(2090, 1, 2, tzinfo=UTC)},
        "high": {"score": 0.9},
        "dropped": {"score": 0.1, "kept": False},
        "copy": {"hidden": True, "duplicate_of": address("pdf")},
        **{url: {} for url in ("http://a.b.co.uk:81/", "http://b.co.uk/", "http://ab.co.uk/x.b.co.uk/")},
    }
    store(crawl, {path: {"text": "law"} | fields for path, fields in odd.items()})
    assert set(found(crawl, text)) == set(odd) - {"dropped", "copy"}
    assert set(found(crawl, text, min_score=0, duplicates=True)) == set(odd)
    assert found(crawl, text)[0] == "high"
    assert len(found(crawl, text, site="https://WWW.b.co.uk/page")) == 2
    for filters, expected in [
        ({"topic": "y"}, "topic"),
        ({"label": "Ruling"}, "label"),
        ({"page_type": "Forum"}, "forum"),
        ({"type": "PDF"}, "pdf"),
        ({"lang": "zh-CN"}, "zh"),
        ({"published_since": "31 March 2024"}, "dated"),
        ({"fetched_since": "2090"}, "late"),
        ({"min_score": 0.9}, "high"),
        ({"site": "a.b.co.uk"}, "http://a.b.co.uk:81/"),
    ]:
        assert found(crawl, text, **filters) == [expected]


@pytest.mark.parametrize("text", ["", "law"])
def test_a_hidden_copy_stands_in_when_the_shown_one_does_not_match(crawl, text):
    copy = {"text": "law digest", "hidden": True, "duplicate_of": address("shown")}
    copies = {"http://b.org/short": copy | {"length": 1}, "http://b.org/full": copy | {"length": 2}}
    store(crawl, {"shown": "law", **copies})
    assert found(crawl, text) == found(crawl, text, lang="en") == ["shown"]
    assert found(crawl, text, site="b.org") == found(crawl, "digest") == ["http://b.org/full"]
    assert len(found(crawl, text, site="b.org", duplicates=True)) == 2


@pytest.mark.parametrize(
    "typed", ["2024-03-31", "2024/3/31", "31.03.2024", "3/31/2024", "20240331", "March 31, 2024", "２０２４年3月31日"]
)
def test_dates_as_users_type_them(typed):
    assert Filters.read(published_since=typed).published_since == date(2024, 3, 31)


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"published_since": "01/02/2024"}, "could be 2024-01-02 or 2024-02-01"),
        ({"published_since": "2024-13-01"}, "not a date"),
        ({"fetched_since": "5"}, "not a date"),
        ({"fetched_since": "2024-02-30"}, "not a date"),
        ({"min_score": float("nan")}, "from 0 to 1"),
        ({"site": "two words"}, "host name"),
        ({"lang": "klingon"}, "language code"),
    ],
)
def test_bad_filters_are_named(filters, message):
    with pytest.raises(UsageError, match=message):
        Filters.read(**filters)


def test_counts_and_paging_cover_several_crawls(connection, crawl):
    other = register(connection, crawl.name + "-2", {})
    store(crawl, {str(n): {"text": "law " * (n + 1), "label": "act"} for n in range(5)})
    store(other, {"http://other.org/": {"text": "law 法", "lang": "zh"}, "x": "roses"})
    results = search([crawl, other], Filters("law"), limit=4)
    assert results.total == 6
    assert results.counts["lang"] == {"en": 5, "zh": 1}
    assert results.counts["site"] == {"example.org": 5, "other.org": 1}
    assert results.counts["label"] == {"act": 5}
    rest = search([crawl, other], Filters("law"), limit=4, offset=4)
    assert paths(results.pages + rest.pages) == paths(query([crawl, other], Filters("law")))


def test_the_index_follows_new_rejudged_refreshed_and_pruned_pages(crawl):
    store(crawl, {"a": "lease", "b": "lease", "c": "lease", **{str(n): "other" for n in range(20)}})
    assert len(found(crawl, "lease")) == 3
    store(crawl, {"a": "tort", "d": "lease"})
    crawl.store.pages.update_one({"_id": address("b")}, setting({"kept": False}))
    assert (sorted(found(crawl, "lease")), found(crawl, "tort")) == (["c", "d"], ["a"])
    assert "b" in found(crawl, "lease", min_score=0)
    prune(crawl)
    assert sorted(found(crawl, "lease", min_score=0)) == ["c", "d"]


def test_searching_while_pages_arrive_misses_and_repeats_none(crawl):
    def store_and_search(step):
        store(crawl, {f"{step}-{n}": "law" for n in range(3)})
        assert f"{step}-2" in found(crawl, "law")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(store_and_search, range(30)))
    assert sorted(found(crawl, "law")) == sorted(found(crawl))
    assert crawl.store.collection("search_segments").count_documents({}) <= 9


def test_an_interrupted_index_is_completed_and_goes_with_its_crawl(connection, crawl):
    def interrupt(*_):
        raise KeyboardInterrupt

    store(crawl, {"a": "law"})
    with pytest.raises(KeyboardInterrupt):
        search([crawl], Filters("law"), progress=interrupt)
    assert found(crawl, "law") == ["a"]
    delete(crawl)
    assert not [name for name in connection.database.list_collection_names() if crawl.name in name]


def test_an_index_left_from_other_pages_is_not_used(connection, crawl):
    store(crawl, {"a": "law"})
    assert found(crawl, "law") == ["a"]
    crawl.store.pages.drop()
    store(register(connection, crawl.name, {"delay": 2}), {"b": "law"})
    assert search([crawl], Filters("law")).total == 1


def test_an_empty_result_says_why(crawl):
    assert "No page has been fetched" in why_empty([crawl], Filters())
    store(crawl, {"a": {"text": "lease", "kept": False}})
    assert "not kept" in why_empty([crawl], Filters("lease"))
    assert "No page matches 'roses'" in why_empty([crawl], Filters("roses"))
    assert why_empty([crawl], Filters(lang="fr")) == "No page matches lang 'fr'. The pages have: en."


def test_the_command(crawl, topichound):
    store(crawl, {"a": "A lease \x1b[31m.", "b": "Roses."})
    table = topichound("query", crawl.name, "--limit", 5, "leases").stdout
    assert address("a") in table and address("b") not in table and "\x1b" not in table
    assert {"by": "lang", "value": "en", "pages": 2} in topichound.rows("query", crawl.name, "--counts")
    assert "No page matches" in topichound("query", crawl.name, "tort").stderr
    assert topichound("query", crawl.name, "--fetched-since", "soon", status=2).stderr.count("\n") == 1
