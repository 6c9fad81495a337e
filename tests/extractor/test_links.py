import pytest

from extractor import Attachment, FlowItem, analyse

SENTENCE = "The court held that the lease had ended, and that no more rent was due from the tenant of the shop."


def test_hrefs_are_those_that_may_be_followed_as_written():
    page = analyse(
        b"""<base href="/docs/"><a name="top"></a><a href="a?x=1&amp;y=2">a</a><a rel="ugc NoFollow" href="no">no</a>
        <map><area href="b" alt="North"></map><iframe src="c"></iframe><a href="d"><img alt="Logo"></a>""",
        "https://example.org/x",
    )
    assert page.base == "https://example.org/docs/"
    assert page.hrefs == ["a?x=1&y=2", "b", "c", "d"]
    assert [link.anchor for link in page.links] == ["a", "North", "", "Logo"]


def test_frames_are_links():
    assert analyse(b'<frameset><frame src="menu.html"><frame src="main.html">').hrefs == ["menu.html", "main.html"]


@pytest.mark.parametrize("base", ["javascript:x", "http://[bad"])
def test_an_unusable_base_is_ignored(base):
    assert analyse(f'<base href="{base}"><p>x'.encode(), "https://example.org/").base == "https://example.org/"


def test_a_link_knows_its_surroundings():
    page = analyse(
        f"""<nav><ul class="top menu"><li><a href="/">Home</a><li><a href="/law">Law</a></ul></nav>
        <article><p>{SENTENCE} See <a href="/act">the <b>Rent</b> Act</a> of 1977.</p><p>{SENTENCE * 2}</p></article>
        <footer><a href="/terms">Terms</a></footer>""".encode()
    )
    home, _, act, terms = page.links
    assert home == ("/", "Home", "", "html/body/nav/ul/li/a", "navigation", "html/body/nav/ul.top/li/a")
    assert (act.anchor, act.block, terms.block) == ("the Rent Act", "main", "footer")
    assert "shop. See of 1977." in act.context
    assert 0 < page.link_share < 0.2


@pytest.mark.parametrize(
    ("content", "noindex", "nofollow"),
    [("NOINDEX, follow", True, False), ("none", True, True), ("max-image-preview: none,nofollow", False, True)],
)
def test_robots_rules(content, noindex, nofollow):
    page = analyse(f'<meta name="Robots" content="{content}"><p>x'.encode())
    assert (page.noindex, page.nofollow) == (noindex, nofollow)


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; URL='/new?a=b'", "/new?a=b"),
        ("5,url=/new", "/new"),
        ("0;/new", "/new"),
        ("0;url=/new?a=1&amp;copy=2", "/new?a=1&copy=2"),
        ("300", None),
    ],
)
def test_meta_refresh(content, target):
    assert analyse(f'<meta http-equiv="Refresh" content="{content}">'.encode()).refresh == target


def test_feeds():
    page = analyse(
        b"""<head><link rel="alternate" type="application/rss+xml" href="/rss">
        <link rel="alternate" hreflang="fr" href="/fr">
        <link rel="alternate" type="application/atom+xml" href="/atom">"""
    )
    assert page.feeds == ["/rss", "/atom"]


def test_attachments_are_known_by_their_target_or_their_name():
    page = analyse(
        """<a href="a.PDF#page=2">Notice</a> <a href="a.PDF">again</a> <a href="/get?id=7">报名表.docx</a>
        <a rel="nofollow" href="b%20c.xlsx?v=1"></a> <a href="pdf.html">About</a> <p>Send form.doc by post""".encode(),
        "https://example.org/n/",
    )
    assert page.attachments == [
        Attachment("https://example.org/n/a.PDF", "Notice", "pdf"),
        Attachment("https://example.org/get?id=7", "报名表.docx", "word"),
        Attachment("https://example.org/n/b%20c.xlsx?v=1", "b c.xlsx", "excel"),
    ]


@pytest.mark.parametrize(
    ("markup", "needs"),
    [
        ('<div id="root"></div><script src="app.js"></script>', True),
        ('<a href="/">Home</a><p>加载中...</p><script src="app.js"></script>', True),
        ('<a href="/">Home</a><noscript>Please enable JavaScript.</noscript><script src="app.js"></script>', True),
        (f'<p>{SENTENCE}</p><script src="counter.js"></script>', False),
        (f'<p>{SENTENCE * 9}</p><div id="app"></div><script src="chat.js"></script>', False),
        ('<div id="root"></div>', False),
    ],
)
def test_content_that_needs_javascript(markup, needs):
    assert analyse(markup.encode()).needs_javascript is needs


@pytest.mark.parametrize(
    ("markup", "scripted"),
    [
        ('<a href="javascript:go(2)">下一页</a>', True),
        ("<button>Load more</button>", True),
        ('<div class="pager"><a href="#">Next »</a></div>', True),
        ("<p>通知的列表</p><script>createPageHTML(12, 0, 'index', 'html')</script>", True),
        ('<button>Load more</button><a href="?page=2">Next page</a>', False),
        ('<div class="carousel"><button>Next</button></div>', False),
    ],
)
def test_pagers_that_need_javascript(markup, scripted):
    assert analyse(f"<p>{SENTENCE}</p>{markup}".encode()).script_pager is scripted


SUBJECTS = ["房屋租赁", "劳动争议", "交通事故", "知识产权", "民间借贷", "婚姻家庭"]


@pytest.mark.parametrize(
    "item",
    [
        '<li><a href="{href}">{title}</a><span>{date}</span></li>',
        '<li><p>{date}</p><h3><a href="{href}">{title}</a></h3><p><a href="#c">{n}2 comments</a></p></li>',
        '<a href="{href}"><div class="card"><img><div class="title">{title}</div><div>{date}</div></div></a>',
        '<a href="{href}">{title}</a> {date}<br>',
    ],
    ids=["list", "date first", "mobile cards", "line breaks"],
)
def test_the_flow_of_a_list_page(item):
    items = [FlowItem(f"关于发布{word}典型案例的通知", f"/{n}", f"2024-03-0{n + 1}") for n, word in enumerate(SUBJECTS)]
    listed = "".join(item.format(n=n, **entry._asdict()) for n, entry in enumerate(items))
    page = analyse(
        f"""<title>通知公告_示例法院</title><div class="nav"><a href="/">首页</a></div>
        <h1>通知公告</h1><div>{listed}</div><div class="footer">版权所有</div>""".encode()
    )
    assert page.flow.items == items
    assert page.flow.subject == "通知公告"
    assert "通知公告" in page.flow.header
