import subprocess
import sys
from dataclasses import replace
from zlib import crc32

import numpy as np
import pytest
from labelled_pages import html, prose

from classifier.pages.estimators import PageVectorizer
from classifier.pages.model import SIGNATURE, PageModel
from classifier.pages.page_type import page_type_model, page_types
from extractor import analyse

POSTING = '<script type="application/ld+json">{"@type":"DiscussionForumPosting"}</script>'


def test_files_that_are_no_sound_model_are_refused_with_the_cause():
    model = page_type_model()
    data, version = model.to_bytes(), len(SIGNATURE)
    for damaged, cause in [
        (b"", "not a page model"),
        (b"<html></html>", "not a page model"),
        (SIGNATURE, "cut short"),
        (data[:-10], "cut short"),
        (data[:900] + bytes([data[900] ^ 1]) + data[901:], "altered"),
        (data[:version] + b"\x09" + data[version + 1 :], "newer Topichound"),
        (replace(model, labels=["a", "b"]).to_bytes(), "do not fit"),
    ]:
        with pytest.raises(ValueError, match=cause):
            PageModel.from_bytes(damaged)


def test_features_stay_what_saved_models_hold():
    """If this fails, earlier model files would give wrong labels: the change needs a new format version."""
    markup = (
        '<title>Ruling 7 | Courts</title><meta name="author" content="Clerk"><body class="post"><h1>Ruling 7</h1>'
        '<p>法院经审理认为，双方签订的合同合法有效。<br><a href="/appeals/12">The appeal</a> failed.</p>'
    )
    vectorizer = PageVectorizer(["text", "key-tags", "structure", "url", "first words", "sizes"])
    (features,) = vectorizer.describe([analyse(markup.encode(), "https://site.example/rulings/7")])
    assert crc32(features.keys.astype("<u4").tobytes()) == 1322887027


def test_a_page_gets_the_same_answer_alone_and_among_others():
    pages = [analyse(html("law", seed).encode()) for seed in range(20)]
    pages[3:3] = [analyse(b"<p></p>"), analyse(b"plain words"), pages[2]]
    model = page_type_model()
    assert model.probabilities(pages) == pytest.approx(np.vstack([model.probabilities([page]) for page in pages]))


def test_no_pages_have_no_probabilities():
    assert page_type_model().probabilities([]).shape == (0, 7)


@pytest.mark.parametrize(
    ("kind", "path", "head", "text"),
    [
        ("article", "blog/2024/05/why-courts-are-slow", '<meta property="og:type" content="article">', "Why courts"),
        ("forum", "forum/threads/slow-court.1234/", POSTING, "Reply to thread"),
        ("product", "products/steel-kettle", '<meta property="og:type" content="product">', "Add to cart $20"),
        ("documentation", "docs/api/reference.html", "", "API documentation: function returns parameters"),
    ],
)
def test_built_in_page_types(kind, path, head, text):
    markup = f"<html><head><title>{text}</title>{head}</head><body><p>{text} {prose('law', 1, 400)}</p></body></html>"
    assert page_types([analyse(markup.encode(), f"https://site.example/{path}")]) == [kind]


def test_a_chinese_article_is_typed_by_its_shape():
    paragraph = "<p>" + "法院经审理认为，双方签订的合同合法有效，违约一方应当赔偿对方的损失。" * 4 + "</p>"
    menu = '<li><a href="/">首页</a></li>' * 8
    markup = f"<title>合同纠纷案宣判</title><body><ul>{menu}</ul><div><h1>合同纠纷案宣判</h1>{paragraph * 8}</div>"
    assert page_types([analyse(markup.encode())]) == ["article"]


def test_predicting_does_not_import_the_training_libraries():
    program = (
        "import sys; from classifier.pages.page_type import page_types; from extractor import analyse;"
        f"page_types([analyse({html('law', 1).encode()!r})]); print({{'scipy', 'sklearn'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
