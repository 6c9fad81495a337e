"""Topic-driven crawls, through the command line and through the strategy on real servers."""

import json

import pytest
from local_web import Reply, page
from topic_web import SUBJECTS, article, embedding_model, news_site

from crawler.crawl import Crawl
from crawler.errors import NotFoundError, UsageError
from crawler.operations.feedback import give_feedback
from crawler.operations.register import register
from crawler.operations.why import why
from crawler.servers.connections import Servers
from crawler.strategies import strategy_for
from crawler.strategies.base import Visit
from crawler.strategies.topical import PageJudge
from crawler.topic_file import read_topic
from dedup.urls import url_hash
from extractor import analyse

BIRDS = {"keywords": {"bird": 1, "nest": 1, "feather": 1}}
SITE = "http://127.0.0.1:9"  # judged, never asked


@pytest.fixture
def stores(servers, redis_client):
    stores = Servers(redis_client, servers.mongo_url)
    yield stores
    stores.close()


def crawl(topichound, name, web, *options):
    return topichound("crawl", name, "--seed", web.url + "/", "--delay", 0, *options)


def kept(crawl, web, **wanted):
    return {found["_id"].removeprefix(web.url) for found in crawl.store.pages.find({"kept": True, **wanted})}


def visit(path, markup=None):
    url = SITE + path
    read = analyse(markup.encode(), url, "text/html") if markup else None
    links = {SITE + href: [n] for n, href in enumerate(read.hrefs if read else [])}
    return Visit(url, url_hash(url), 1, 0.5, b"", read, links)


def test_two_workers_harvest_explain_and_change_topic(topichound, name, serve, stores):
    routes, paths = news_site(count=32)
    web = serve(routes)
    # The birds take 37 of the 145 pages. How many go on trying other sections depends on how the workers interleave.
    crawl(topichound, name, web, "--keywords", "bird, nest, feather", "--max-pages", 95, "--workers", 2)
    birds = Crawl.load(stores, name)
    assert kept(birds, web) == set(paths["birds"])

    status = json.loads(topichound("status", name, "--format", "json").stdout)
    assert {"plumage", "heron"} <= set(status["vocabulary"])
    assert status["relevant_sites"] == 1
    assert max(status["harvest_by_requests"].values()) >= 0.7
    reasons = json.loads(topichound("why", name, web.url + paths["birds"][0], "--format", "json").stdout)
    assert reasons["score_reasons"]["keywords"] > 0
    assert reasons["keyword_mentions"].keys() <= BIRDS["keywords"].keys()
    assert reasons["terms_for"]
    queued = why(birds, max(dict(birds.frontier.queued()), key=lambda url: "/item/" in url))
    assert queued["link_chances"]["relevant"] < 0.3 < reasons["link_chances"]["relevant"]
    assert queued["link_reasons"]["list that holds it"] < reasons["link_reasons"]["list that holds it"]

    (topichound.folder / "two.toml").write_text(
        'keywords = []\n[topics.money]\nkeywords = "market, bank, price"\n[topics.sport]\nkeywords = ["goal", "team"]'
    )
    changed = register(stores, name, read_topic(str(topichound.folder / "two.toml"))[0])
    assert kept(changed, web) == set(web.paths) & {*paths["money"], *paths["sport"]}
    topichound("crawl", name, "--max-pages", 0)
    assert kept(changed, web, topics="money") == set(paths["money"])
    assert kept(changed, web, topics="sport") == set(paths["sport"])


def test_threshold_and_feedback_judge_stored_pages_again(topichound, name, serve, stores):
    routes, paths = news_site(count=16)
    web = serve(routes)
    web.routes["/sitemap.xml"] = Reply(f"<urlset><url><loc>{web.url}/unlinked</loc></url></urlset>")
    web.routes["/unlinked"] = article("birds", 99)
    crawl(topichound, name, web, "--keywords", "bird, nest, feather", "--min-score", 0)
    assert kept(Crawl.load(stores, name), web) == routes.keys() - {"/sitemap.xml"}

    birds, relevant = register(stores, name, {"min_score": None}), {*paths["birds"], "/unlinked"}
    assert kept(birds, web) == relevant
    for path in paths["rocks"][:3]:
        give_feedback(birds, web.url + path, True)
    give_feedback(birds, web.url + "/unlinked", False)
    assert kept(birds, web, feedback=True) == set(paths["rocks"][:3])
    assert len(kept(birds, web) & set(paths["rocks"])) > 8
    assert kept(birds, web).isdisjoint([*paths["money"], "/unlinked"])
    for path in [*paths["rocks"][:3], "/unlinked"]:
        give_feedback(birds, web.url + path, None)
    assert kept(birds, web) == relevant
    with pytest.raises(NotFoundError):
        give_feedback(birds, web.url + "/missing", True)


def test_workers_share_a_model_that_outlives_redis(stores, name):
    birds = register(stores, name, BIRDS)
    first, second = strategy_for(birds), strategy_for(birds)
    unspoken = [visit("/unspoken", article("birds", 100, without=BIRDS["keywords"]))]
    assert not second.judge(unspoken)[0].kept
    first.judge([visit(f"/{s}{n}", article(s, n)) for s in ("birds", "money", "sport") for n in range(20)])
    first.tend()
    assert second.judge(unspoken)[0].kept

    stores.redis.delete(*stores.redis.keys(first.prefix + "*"))
    verdict = strategy_for(birds).judge(unspoken)[0]
    assert verdict.kept
    assert verdict.extra["order"] > 60


@pytest.mark.parametrize(("options", "ends"), [({}, True), ({"min_score": 0}, False)])
def test_a_dry_harvest_ends_the_crawl_and_the_window_widens(stores, name, options, ends):
    birds = register(stores, name, BIRDS | options)
    strategy, barren = strategy_for(birds), page("nothing")
    narrow = strategy.window()
    for batch in range(12):
        assert not birds.frontier.state().halt or batch > 6
        strategy.judge([visit(f"/{batch}/{n}", None if n else barren) for n in range(100)])
        strategy.tend()
    assert ("dried up" in birds.frontier.state().halt) == ends
    assert (strategy.window() > narrow) == ends
    assert birds.store.collection("topic_sample").count_documents({}) <= 1150


def test_looking_for_a_sitemap_does_not_count_against_the_harvest(topichound, name, serve):
    web = serve(news_site(count=4)[0])
    crawl(topichound, name, web, "--keywords", "bird", "--min-score", 0)
    status = json.loads(topichound("status", name, "--format", "json").stdout)
    assert "/sitemap.xml" in [hit.path for hit in web.hits]
    assert list(status["harvest_by_requests"])[-1].endswith(f"-{status['requests']}")


def test_entry_points_stay_first_when_links_are_rescored(stores, name):
    birds = register(stores, name, BIRDS, [SITE + "/entry"])
    strategy = strategy_for(birds)
    before = dict(birds.frontier.queued())
    strategy.judge([visit("/", page("home", "/entry"))])
    strategy.tend()
    assert dict(birds.frontier.queued()) == before


def test_a_topic_can_change_and_be_described_before_any_page(stores, name):
    register(stores, name, BIRDS, [SITE + "/"])
    strategy = strategy_for(register(stores, name, {"keywords": {"granite": 1}}))
    assert strategy.describe() == {"harvest_by_requests": {}, "relevant_sites": 0, "vocabulary": []}
    assert strategy.explain(SITE + "/") == {}
    moved = visit("/")
    moved.redirect = SITE + "/home"
    assert not strategy.judge([moved])[0].kept
    strategy.tend()
    assert strategy.judge([visit("/home", article("rocks", 1) + "granite " * 5)])[0].kept


def test_embeddings_steer_a_crawl_and_can_be_withdrawn(topichound, name, serve, stores):
    anchors = [word for subject in ("money", "sport") for word in SUBJECTS[subject].split()]
    anchors.insert(17, "heron")
    routes = {f"/{n}": article("birds" if n == 17 else "money", n) for n in range(len(anchors))}
    web = serve(routes | {"/": "".join(f'<p><a href="/{n}">{anchor}</a>' for n, anchor in enumerate(anchors))})
    model = embedding_model(topichound.folder / "model")
    crawl(topichound, name, web, "--keywords", "bird, nest, feather", "--embeddings", "model", "--max-pages", 8)
    birds = Crawl.load(stores, name)
    assert kept(birds, web) == {"/17"}

    (model / "tokenizer.json").unlink()
    assert why(birds, web.url + "/17")["link_reasons"]["anchor means the topic"] > 1
    with pytest.raises(UsageError, match=r"model' is not a folder or a Hugging Face model with tokenizer\.json"):
        register(stores, name, {"max_pages": 9})
    assert (
        "anchor means the topic" not in why(register(stores, name, {"embeddings": ""}), web.url + "/17")["link_reasons"]
    )


def test_embeddings_need_a_topic(stores, name):
    with pytest.raises(UsageError, match="give a topic"):
        register(stores, name, {"embeddings": "model"})


def test_a_topic_of_nothing_is_refused(topichound, name):
    refusal = topichound("seed", name, "--seed", SITE, "--keywords=-spam", status=2)
    assert "only what to avoid" in refusal.stderr


TEXTS = {
    "economics": [
        "The central bank raised interest rates as inflation slowed the economy.",
        "央行调整货币政策和利率，以应对通货膨胀，稳定宏观经济。",
    ],
    "law": ["The court held that the statute bars the plaintiff's lawsuit.", "法院依法作出判决，被告的律师提起诉讼。"],
    "papers": [
        "Abstract. In this paper we propose a parser. Experimental results follow related work.",
        "摘要：本文提出一种新方法，实验结果表明其有效。关键词：分词。",
    ],
}


@pytest.mark.parametrize("topic", TEXTS)
def test_shipped_topics_in_both_languages(stores, name, topic):
    judge = PageJudge(register(stores, name, read_topic(topic)[0]))
    for subject, texts in TEXTS.items():
        judgements = judge.judge([analyse(text.encode(), "", "text/plain; charset=utf-8") for text in texts])
        assert [judgement.topics for judgement in judgements] == [[topic] * (subject == topic)] * 2
