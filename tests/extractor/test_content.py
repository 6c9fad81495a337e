import gc
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from extractor import Unreadable, analyse, lexicon, markup, walk

MENU = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in ["Home", "World", "Business", "Sport", "Contact"])
STORY = [
    "The appeal court ruled on Monday that the lease had ended in March, when the tenant returned the keys by post.",
    "Three judges found that the landlord had accepted the surrender, because she let the shop to a baker in April.",
    "Her claim for two more years of rent was dismissed, and she must also pay the costs of both hearings.",
    "Lawyers said that the decision settles a question which the lower courts had answered in different ways.",
]
CHINESE_STORY = [
    "市中级人民法院昨日对一起房屋租赁合同纠纷作出二审判决，认定承租人寄回钥匙之日，合同已经解除。",
    "法院审理查明，出租人收到钥匙后，于次月将商铺另行出租，应当视为同意解除合同，无权再主张剩余租金。",
    "承办法官表示，双方在解除合同时应当办理书面交接手续，以免日后就解除时间发生争议。",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def test_an_article_loses_its_menu_advertising_teasers_and_copyright_line():
    teasers = "".join(f'<li><a href="/{n}">Another story of the day, the {n}th</a></li>' for n in range(4, 10))
    page = analyse(
        f"""<title>Lease had ended</title><nav><ul>{MENU}</ul></nav>
        <article><h1>Lease had ended</h1>{paragraphs(STORY)}</article>
        <div class="advert"><a href="/buy">Buy two mattresses and get a third one free</a></div>
        <aside><h3>Most read</h3><ul>{teasers}</ul></aside>
        <footer><p>© 2024 The Daily Example. All rights reserved.</p></footer>""".encode()
    )
    assert [text for text in page.paragraphs if text != "Lease had ended"] == STORY
    assert "mattresses" in page.full_text
    assert page.flow is None


def test_a_short_chinese_article_is_found_among_long_lists_with_meaningless_classes():
    teasers = "".join(f'<li><a href="/">本市发布{word}业年度工作要点</a></li>' for word in "农林牧渔工商矿盐茶酒")
    page = analyse(
        f"""<title>租赁纠纷二审宣判_示例网</title><div class="a"><a href="/">首页</a> <a href="/n">新闻</a></div>
        <div class="b"><div class="c"><h1>租赁纠纷二审宣判</h1><div>2024年3月5日 来源：示例日报</div>
        <div class="d">{"<br><br>".join(CHINESE_STORY)}</div></div><div class="e"><ul>{teasers}</ul></div></div>
        <div class="f">版权所有 示例网 京ICP备00000000号</div>""".encode()
    )
    assert page.paragraphs[-3:] == CHINESE_STORY
    assert "首页" not in page.text


@pytest.mark.parametrize("tag", ["pre", "div"])
def test_a_text_in_one_huge_block_is_kept(tag):
    source = "\n".join(STORY * 100)
    page = analyse(f"<ul>{MENU}</ul><h1>Source of the ruling</h1><p>{STORY[0]}</p><{tag}>{source}</{tag}>".encode())
    assert page.text.count(STORY[1]) == 100


def test_every_post_of_a_thread_is_kept():
    posts = "".join(
        f'<div class="post"><div class="user"><a href="/u/{n}">user{n}</a><p>Posts: {n}</p></div>'
        f'<div class="message">{text}</div><div class="actions"><a href="/r">Reply</a></div></div>'
        for n, text in enumerate(STORY)
    )
    page = analyse(f"<ul>{MENU}</ul><h1>A question on leases</h1>{posts}".encode())
    assert set(STORY) <= set(page.paragraphs)
    assert "Business" not in page.text


@pytest.mark.parametrize("markup", ["<p>Hi", '<nav><a href="/">Hi</a></nav>', "<footer>Hi</footer>", "<p>\u2003<p>Hi"])
def test_a_page_with_any_text_has_main_text(markup):
    assert analyse(markup.encode()).text == "Hi"


def test_scripts_and_styles_are_not_text_and_inline_tags_do_not_cut_words():
    page = analyse(b"<style>p{}</style><p>un<b>believ</b>able\n&nbsp; &amp; <script>x()</script>true<!-- no -->")
    assert page.full_text == "unbelievable & true"


@pytest.mark.parametrize(
    "markup",
    [
        "<font>word " * 5000 + "end",
        "<div>word " * 5000 + "end",
        "<div>word " * 2000 + "end",
        "<p>word</body></html><p>end",
        "<p>word<svg><path d='M0'><p>end",
        "<p>word\0\x7f&#127;&#0;<p>end",
        "<p>word" * 21_000 + "<p>end",
    ],
    ids=["unclosed fonts", "too deep", "deep", "early end", "unclosed svg", "control codes", "many blocks"],
)
def test_broken_and_huge_markup_loses_no_text(markup):
    text = analyse(markup.encode()).full_text
    assert text.count("word") == markup.count("word")
    assert text.endswith("end")


def test_a_page_may_be_cut_off_anywhere():
    body = '<p>word<META charset="utf-8"><!-- a --><a href="x">合同</a><script>x</script>'.encode()
    for end in range(7, len(body)):
        assert analyse(body[:end]).full_text.startswith("word")


@pytest.mark.parametrize(
    "start",
    [
        '<noscript><iframe src="a" /></noscript>',
        '<script src="x.js"/><a href="a"></a>',
        '<frameset><frame src="a"></frameset><body>',
        '<map><area href="a"></map><textarea/>',
        '<svg><a href="a"><text>drawn</text></a><path d="M0">',
        '<!-- <p> > --><?php echo "<" ?><a<b x"y=1><a title="1 > 0" href=a></a>',
    ],
)
def test_odd_markup_hides_neither_the_text_after_it_nor_a_link(start):
    page = analyse(f'<html>{start}<p>Rent &lt; 5 &amp;amp; "due"</p><a href="b?x=1&amp;y=2">on</a>'.encode())
    assert page.full_text.split("\n") == ['Rent < 5 &amp; "due"', "on"]
    assert page.hrefs == ["a", "b?x=1&y=2"]


def test_the_walk_agrees_with_the_parsed_tree_on_tag_soup():
    tags = [
        "div",
        "p",
        "a",
        "b",
        "table",
        "td",
        "li",
        "select",
        "option",
        "svg",
        "math",
        "noscript",
        "xmp",
        "iframe",
        "label",
        "img",
        "br",
        "x-y",
        "article-card",
        "a<b",
    ]
    attributes = ["", " hidden", ' href="u&amp;v"', " href=w rel=nofollow", ' class="c>" x"=1', ' title=" id="', "/"]
    texts = ["word", " ", "&lt;p&gt;", "<", ">", '"', ' class="x"', "法", "<!-- <p> -->", "\0", "&amp;lt;"]
    pieces = [f"<{tag}{more}>" for tag in tags for more in attributes] + [f"</{tag}>" for tag in tags] * 4 + texts * 12
    for seed in range(400):
        text = "<p>" + "".join(random.Random(seed).choices(pieces, k=40))
        page, document = analyse(text.encode()), markup.parse(text)
        markup.simplified(document)
        assert "".join(page.full_text.replace("|", "").split()) == "".join(document.text.split()), seed
        assert page.hrefs == [link.attr("href") for link in document.select("a")], seed
        assert [link.href for link in page.links] == page.hrefs


def test_no_tag_is_hidden_by_another_in_its_slot():
    assert len(set(walk._slots(walk._TAG_NAMES))) == len(walk._TAGS)


def test_links_survive_nesting_that_is_too_deep():
    assert analyse(b"<div>" * 3000 + b'<a href="/last">last</a>').hrefs == ["/last"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"\x89PNG\r\n", "an image"),
        (b"PK\x03\x04", "Office"),
        (random.Random(0).randbytes(4000), "binary"),
        (b"<p>a" * 500_001, "500,000 tags"),
        (bytes(51 << 20), "50 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_has_a_reason(body, reason):
    with pytest.raises(Unreadable, match=reason):
        analyse(body)


@pytest.mark.parametrize(
    ("text", "encoding", "declaration", "header"),
    [
        (CHINESE_STORY[0], "gbk", '<meta charset="gb2312">', ""),
        (CHINESE_STORY[0], "gbk", "", ""),
        (CHINESE_STORY[0], "gbk", '<meta charset="utf-8">', "text/html; charset=GBK"),
        ("法院審理查明，出租人收到鑰匙後，於次月將商鋪另行出租。", "big5", "", ""),
        (CHINESE_STORY[0], "utf-16", "", ""),
        (CHINESE_STORY[0], "utf-8", "", ""),
        (CHINESE_STORY[0], "utf-8-sig", '<meta charset="gbk">', ""),
        ("Le café coûte 3 €, c’est trop cher à côté.", "cp1252", '<meta charset="iso-8859-1">', ""),
    ],
)
def test_declared_and_undeclared_encodings(text, encoding, declaration, header):
    assert analyse(f"{declaration}<p>{text}".encode(encoding), content_type=header).text == text


def test_plain_text_keeps_what_looks_like_markup():
    page = analyse(b"On tags\r\n\r\nUse <p> for a paragraph.\r\n", content_type="text/plain")
    assert (page.type, page.title, page.paragraphs) == ("text", "On tags", ["On tags", "Use <p> for a paragraph."])


def read_everything(page):
    names = "lang terms outline flow attachments markdown link_share declared needs_javascript script_pager"
    return [getattr(page, name) for name in names.split()]


def test_any_jumble_of_tags_gives_a_consistent_page():
    pieces = (
        "<p>|</p>|<div>|</div>|<a href=x>|</a>|<a href=a.pdf>|<br>|<table>|<tr>|<td>|</td>|</table>|<li>|<ol>|</ul>"
        "|<pre>|<h1>|<h2>|<title>t</title>|<script>x</script>|</body>|</html>|<body>|<svg>|<img alt=z>|&nbsp;|\u2003"
        "|¶|word|Next|下一页|2024-01-02|By Jo Doe|©|<frame src=f>|<noscript>|<button>|some longer text|<head>"
    )
    chance = random.Random(0)
    for _ in range(600):
        page = analyse(("<p>" + "".join(chance.choices(pieces.split("|"), k=chance.randint(1, 50)))).encode())
        read_everything(page)
        assert [link.href for link in page.links] == page.hrefs
        assert page.paragraphs == [block.text for block in page.blocks if block.main]
        assert bool(page.text) == bool(page.full_text)


def test_a_page_is_freed_without_the_garbage_collector():
    body = f"<ul>{MENU}</ul>{paragraphs(STORY)}<table><tr><td>a<td>b</table>".encode()
    read_everything(analyse(body))
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        page = analyse(body)
        read_everything(page), list(page.links)
        del page
        gc.collect()
        modules = {str(getattr(each, "__module__", "")) for each in gc.garbage}  # other threads leave garbage too
        assert not [module for module in modules if module.startswith(("extractor", "lxml"))]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


def test_threads_do_not_mix_their_pages():
    with ThreadPoolExecutor(4) as threads:
        texts = threads.map(lambda n: analyse(f"<p>page {n}".encode()).text, range(200))
        assert list(texts) == [f"page {n}" for n in range(200)]


def test_no_class_word_is_hidden_by_another_in_its_slot():
    assert len(set(lexicon._slots(lexicon._ROW_STEMS))) == len(lexicon._ROW_STEMS)
