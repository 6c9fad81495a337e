import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from labelled_pages import WORDS, html, prose, write_examples
from local_web import prose as made_up_words
from local_web import redirect

from crawler.errors import UsageError
from crawler.labelling.classifying import classify_sources, load_model
from crawler.labelling.training import evaluate_folder, train_model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train_model(folder / "model", write_examples(folder / "pages", ["law", "sport"], 8))
    return folder / "model"


def pdf(text):
    stream = f"BT /F1 6 Tf 20 700 Td ({text}) Tj ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 2000 800]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\ntrailer<</Root 1 0 R>>"
    )


def test_train_and_classify_a_folder_as_users_keep_it(isolated, tmp_path):
    pages = write_examples(tmp_path / "pages", ["law", "sport", "法律", "体育"])
    (pages / "law" / "ruling.pdf").write_text(pdf(prose("law", 50)))
    (pages / "体育" / "新闻.txt").write_bytes(prose("体育", 50).encode("gb18030"))
    (pages / "law" / "empty.html").touch()
    (pages / "law" / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (pages / "notes.txt").write_text("to do")
    (pages / "unused").mkdir()
    for junk in ("__MACOSX", ".git", "law/0_files"):
        (pages / junk).mkdir()
        (pages / junk / "frame.html").write_text(html("food", 0))

    trained = isolated("train", "my.model", "pages", "--format", "json")
    summary = json.loads(trained.stdout)
    assert summary["labels"] == {"law": 6, "sport": 5, "法律": 5, "体育": 6}
    skipped = {Path(row["source"]).name for row in summary["skipped"]}
    assert skipped == {"empty.html", "photo.png", "notes.txt", "unused"}
    assert all(name in trained.stderr for name in [*skipped, "Reading pages", "Training"])

    new = {"a.pdf": pdf(prose("sport", 60)), "b.txt": prose("法律", 60), "c.html": html("law", 60), "d.txt": ""}
    (tmp_path / "new").mkdir()
    for name, content in new.items():
        (tmp_path / "new" / name).write_text(content, encoding="utf-8")
    rows = isolated.rows("classify", "my.model", *(f"new/{name}" for name in new))
    assert [row["label"] for row in rows] == ["sport", "法律", "law", None]
    assert all(0.25 < row["confidence"] <= 1 for row in rows[:3])
    assert "missing.html" in isolated("classify", "my.model", "new", "missing.html", status=1).stderr


def test_training_refuses_with_the_cause_and_loses_nothing(tmp_path):
    pages, target = write_examples(tmp_path / "pages", ["law", "sport"]), tmp_path / "thesis.txt"
    target.write_text("years of work")
    for arguments, cause in [
        ((target, pages), "not a model"),
        ((pages, target), "is a folder"),
        ((tmp_path / "no" / "model", pages), "no folder"),
        ((tmp_path / "model", pages / "law"), "subfolder for each"),
        ((tmp_path / "model", tmp_path / "missing"), "not a folder"),
    ]:
        with pytest.raises(UsageError, match=cause):
            train_model(*arguments)
    assert target.read_text() == "years of work"
    with pytest.raises(UsageError, match="cannot read word vectors"):
        train_model(tmp_path / "model", pages, vectors=target)
    (pages / "food").mkdir()
    for copy in range(5):
        (pages / "food" / f"{copy}.html").write_text(html("food", 0))
    with pytest.raises(UsageError, match="'food' has 1 distinct"):
        train_model(tmp_path / "model", pages)
    assert not (tmp_path / "model").exists()


def test_the_built_in_model_has_a_name(tmp_path):
    (tmp_path / "page.html").write_text(html("law", 0))
    (row,) = classify_sources(load_model("page-type"), [tmp_path])
    assert row["label"] in {"article", "collection", "documentation", "forum", "listing", "product", "service"}


def test_evaluate_reports_and_draws(isolated, tmp_path):
    pages = write_examples(tmp_path / "pages", ["law", "sport", "法律"], 6)
    (pages / "law").rename(pages / "R&D")
    output = isolated("evaluate", "pages", "--folds", 3, "--picture", "confusion.svg").stdout
    assert "Accuracy 1.000 on 18 pages" in output
    expected = "precision recall stacking vote confidence structure key-tags SVM Bayes Rocchio k-NN tree"
    assert all(word in output for word in expected.split())
    drawn = list(ElementTree.parse(tmp_path / "confusion.svg").getroot().itertext())
    assert (drawn.count("R&D"), drawn.count("法律"), drawn.count("6")) == (2, 2, 3)


def test_reprints_do_not_straddle_folds(tmp_path):
    for seed in range(30):  # the labels mean nothing, so only a reprint could give one away
        (folder := tmp_path / "ab"[seed % 2]).mkdir(exist_ok=True)
        text = made_up_words(seed, 200)
        for copy, reprint in enumerate([text, f"{text}\nShare this story with a friend.", text[: len(text) * 3 // 4]]):
            (folder / f"{seed}-{copy}.txt").write_text(reprint)
    report = evaluate_folder(tmp_path, folds=3)
    assert report["duplicates"] == 60
    assert max(method["accuracy"] for method in report["methods"]) < 0.85


def test_cluster_a_folder(isolated, tmp_path):
    write_examples(tmp_path / "pages", ["law", "sport"], 12)
    clusters = isolated.rows("cluster", "pages", "--similarity", "dice")
    assert sorted([*{Path(page).parent.name for page in c["pages"]}] for c in clusters) == [["law"], ["sport"]]


@pytest.fixture
def site(serve):
    def links(paths, anchor):
        return "".join(f'<a href="{path}">{anchor}</a> ' for path in paths)

    routes = {f"/{subject}/{n}": html(subject, 100 + n) for subject in ("law", "sport") for n in range(30)}
    # By its words this page is a little more sport than law; by its links it is law.
    routes["/doubtful"] = html("law", 0, share=0).replace("</p>", " court judge appeal goal match league coach</p>")
    routes["/moved"] = redirect("/doubtful")
    routes["/law"] = html("law", 200, links([*(f"/law/{n}" for n in range(30)), "/moved"], "judgment"))
    routes["/sport"] = html("sport", 200, links([f"/sport/{n}" for n in range(30)], "fixture"))
    return serve(routes)


def test_a_crawl_labels_relabels_and_clusters(topichound, site, name, model, tmp_path):
    (tmp_path / "copy.model").write_bytes(model.read_bytes())
    seeds = ("--seed", site.url + "/law", "--seed", site.url + "/sport")
    topichound("seed", name, *seeds, "--model", "copy.model", "--delay", 0)
    (tmp_path / "copy.model").unlink()
    topichound("worker", name)

    def labels():
        rows = topichound.rows("query", name, "--limit", 0)
        assert all(row["page_type"] and 0.5 <= row["confidence"] <= 1 for row in rows)
        return {row["url"].removeprefix(site.url): row["label"] for row in rows}

    expected = {path: path.split("/")[1] for path in site.routes if path != "/moved"}
    assert labels() == expected | {"/doubtful": "sport"}
    assert [(row["url"], row["was"]) for row in topichound.rows("relabel", name)] == [(site.url + "/doubtful", "sport")]
    assert labels() == expected | {"/doubtful": "law"}
    assert topichound.rows("relabel", name) == []

    terms = [set(cluster["terms"][:8]) for cluster in topichound.rows("cluster", name, "--clusters", 2)]
    assert {subject for subject in WORDS for some in terms if some <= set(WORDS[subject].split())} == {"law", "sport"}


def test_what_is_kept_follows_the_labels_and_the_model(topichound, site, name, model, tmp_path):
    def kept():
        return {row["url"].removeprefix(site.url): row["label"] for row in topichound.rows("query", name, "--limit", 0)}

    seeds = ("--seed", site.url + "/law", "--seed", site.url + "/sport")
    topichound("crawl", name, *seeds, "--model", model, "--keep", "law", "--delay", 0)
    law = [path for path in site.routes if path.startswith("/law")]
    assert kept() == dict.fromkeys(law, "law")
    topichound("relabel", name)
    assert kept() == dict.fromkeys([*law, "/doubtful"], "law")

    pages = write_examples(tmp_path / "pages", ["law", "sport"], 8)
    (pages / "law").rename(pages / "courts")
    train_model(tmp_path / "other.model", pages)
    topichound("seed", name, "--model", "other.model", "--keep", "courts")
    assert kept() == dict.fromkeys(law, "courts")
