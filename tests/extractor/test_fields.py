import json
import random

import pytest

from extractor import Terms, analyse, tokenize

TEXT = "<p>The court held that the lease had ended, and that no more rent was due from the tenant of the shop.</p>" * 2


def page_of(markup, url=""):
    return analyse((markup + TEXT).encode(), url)


def linked_data(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Lease had ended | Law | The Daily Example</title>", "Lease had ended"),
        ("<title>Example - Lease had ended</title>", "Lease had ended"),
        ("<title>Lease had ended - Daily</title><h1>Daily</h1>", "Lease had ended"),
        ("<title>Lease ended, says court</title><h1>Court says the<br>lease ended</h1>", "Court says the lease ended"),
        ("<title>租赁纠纷二审宣判_法治频道_示例网</title>", "租赁纠纷二审宣判"),
        ("<title>1-10月投资结构趋稳-示例网</title>", "1-10月投资结构趋稳"),
        ("<title>观察|租赁纠纷二审宣判_示例网</title>", "观察|租赁纠纷二审宣判"),
        ("<title>Using pg_dump well</title>", "Using pg_dump well"),
        ('<title>Journal</title><meta name="citation_title" content="Leases - a survey">', "Leases - a survey"),
        ("<svg><title>Logo</title></svg><h1>Leases¶</h1>", "Leases"),
    ],
)
def test_title(markup, title):
    assert page_of(markup, "https://www.example.org/a").title == title


@pytest.mark.parametrize(
    ("markup", "author"),
    [
        (
            '<meta name="citation_author" content="Doe, J"><meta name="citation_author" content="Li, W">',
            "Doe, J; Li, W",
        ),
        ('<meta name="DC.creator" content="Jane Doe">', "Jane Doe"),
        (linked_data({"@graph": [{"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Jo"}]}), "Jo"),
        ('<meta name="author" content="admin"><h1>Leases</h1><div>By Jane Doe Updated May 2, 2024</div>', "Jane Doe"),
        ("<h1>Leases</h1><div>Written by</div><div>Ana van Dijk</div>", "Ana van Dijk"),
        ('<h1>Leases</h1><div><a href="/u/jd7">jd7</a></div>', "jd7"),
        ("<h1>租赁</h1><div>作者：王小明来源：示例日报</div>", "王小明"),
        ("<h1>Leases</h1><p>Inspired by Roman Law, the court held otherwise.</p>", None),
    ],
)
def test_author(markup, author):
    assert page_of(markup).author == author


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-03-05T23:30:00-08:00", "2024/3/5", "2024.03.05", "March 5th, 2024", "Tue, 5 Mar 2024", "3/5/2024"),
        *("05.03.2024", "5 martie 2024", "发布时间：2024年3月5日 10:30", "２０２４年３月５日", "二〇二四年三月五日"),
        *("民國113年3月5日", "2024-03-0510:30"),
    ],
)
def test_a_visible_date(spelling):
    assert page_of(f"<h1>Leases</h1><div>{spelling}</div>").published == "2024-03-05"


@pytest.mark.parametrize(
    ("markup", "url", "published"),
    [
        ('<meta property="article:published_time" content="2024-03-05"><h1>A</h1>May 1, 2025', "", "2024-03-05"),
        (linked_data({"@type": ["NewsArticle"], "datePublished": "2024-03-05T08:00Z"}), "", "2024-03-05"),
        ("<h1>A</h1><div>Updated May 1, 2025</div><div>Published March 5, 2024</div>", "", "2024-03-05"),
        ('<html lang="en-GB"><h1>A</h1><div>05/03/2024</div>', "", "2024-03-05"),
        ("", "https://example.org/2024/03/05/leases", "2024-03-05"),
        ("<h1>A</h1><div>2024-02-31</div>", "", None),
        ("<h1>A</h1><div>Version 10.3.2024.1</div><div>Joined: May 1, 2020</div>", "", None),
    ],
)
def test_which_date_is_the_publication_date(markup, url, published):
    assert page_of(markup, url).published == published


@pytest.mark.parametrize(
    ("markup", "lang"),
    [
        ('<html lang="en"><p>法院认定合同已经解除。', "zh"),
        ('<html lang="zh-TW"><p>法院認定合約已經解除。', "zh"),
        ("<p>裁判所は、契約はすでに終了したと判断した。", "ja"),
        ('<html lang="uk"><p>Суд вирішив справу.', "uk"),
        ('<html lang="de-AT"><p>Mietvertrag', "de"),
        ("<p>Curtea a decis că acest contract este nul și că părțile sunt libere.", "ro"),
        (TEXT, "en"),
        ("<p>12345", None),
    ],
)
def test_language(markup, lang):
    assert analyse(markup.encode()).lang == lang


def test_description_keywords_canonical_url_and_traits():
    page = page_of(
        """<meta property="og:description" content="Rent &amp;amp; keys"><meta name="Keywords" content="law，合同; law">
        <meta property="og:type" content="article"><link rel="canonical" href="../b"><body class="single">""",
        "https://example.org/x/a",
    )
    assert (page.description, page.keywords) == ("Rent & keys", ["law", "合同"])
    assert page.canonical == "https://example.org/b"
    assert page.declared == ["og:description", "keywords", "og:type", "og:type=article", "single"]


@pytest.mark.parametrize("source", ["{", "[" * 5000, "7", '{"@type": "Article", "author": [7, {"name": {}}, null]}'])
def test_bad_linked_data_is_ignored(source):
    assert page_of(f'<script type="application/ld+json">{source}</script>').author is None


def test_fields_are_always_valid_text():
    assert page_of(linked_data({"@type": "Article", "author": "Jo\ud800\0"})).author == "Jo"


def test_tokens_fold_case_width_accents_and_traditional_characters():
    assert tokenize("Ｃｏｕｒｔ’s co\u00adop_2") == ["court", "s", "coop", "2"]
    assert tokenize("Înștiinţare Straße") == tokenize("instiintare strasse")
    assert tokenize("勞動合約，法PDF") == tokenize("劳动合约 法 pdf") == ["劳动", "动合", "合约", "法", "pdf"]
    assert tokenize("한국어 हिन्दी") == ["한국어", "हिन्दी"]


def test_terms_are_the_tokens_and_equal_terms_hash_alike_wherever_they_stand():
    pieces = ["lease", "Lease", "leases", "é", "合同法", "7", "x" * 9, " ", "  ", ".", "\n", "—", "\ud800", "\0"]
    for seed in range(200):
        chance = random.Random(seed)
        text = "".join(chance.choices(pieces, k=chance.randrange(40)))
        terms, tokens = Terms(text), tokenize(text)
        assert [terms[place] for place in range(len(terms))] == tokens
        assert terms.hashes.tolist() == [Terms(token).hashes.item() for token in tokens]
        assert len(set(terms.hashes.tolist())) == len({token.encode()[:24] for token in tokens})
        assert terms.starts_with_digit.tolist() == [token[0] == "7" for token in tokens]
