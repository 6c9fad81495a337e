from markdown_it import MarkdownIt

from extractor import analyse

FIRST = "A lease is a contract by which one party lets another use a thing for a time, in return for a payment of rent."
LAST = "Either party may end it by notice in writing, which must reach the other at least three months in advance."


def article(markup):
    return analyse(f"<main><article><p>{FIRST}</p>{markup}<p>{LAST}</p></article></main>".encode())


def test_markdown_keeps_headings_lists_tables_code_and_quotes():
    page = article(
        """<h2>Duties of the parties</h2>
        <ol><li>Pay the rent on time<ul><li>in the agreed currency</li></ul></li><li>Keep the shop in repair</li></ol>
        <table><tr><th>Term</th><th></th><th>Notice</th></tr>
        <tr><td>One year</td><td>or</td><td>A month</td></tr></table>
        <pre>if late:\n    rent <b>*=</b> 2  # ```</pre><blockquote><p>Agreements must be kept.</p></blockquote>"""
    )
    assert page.markdown.split("\n\n")[1:-1] == [
        "## Duties of the parties",
        "1. Pay the rent on time\n   - in the agreed currency\n2. Keep the shop in repair",
        "| Term |  | Notice |\n| --- | --- | --- |\n| One year | or | A month |",
        "````\nif late:\n    rent *= 2  # ```\n````",
        "> Agreements must be kept.",
    ]
    assert "One year | or | A month" in page.paragraphs


def test_text_never_turns_into_markup():
    lines = ["# <script>x()</script> ![a](b) *c* _d_ `e` &amp;", "1. a_b", "- - -", "> f", "===", "~~~"]
    markdown = analyse("\n".join(lines).encode(), content_type="text/plain").markdown
    inlines = [token for token in MarkdownIt().parse(markdown) if not token.type.startswith("paragraph")]
    assert [[(child.type, child.content) for child in token.children] for token in inlines] == [
        [("text", line)] for line in lines
    ]


def test_the_outline_of_headings():
    page = article(f"<h2>1 Scope</h2><p>{FIRST} Again.</p><h3>1.2 Shops and offices</h3>")
    assert page.outline == [(2, "1", "Scope"), (3, "1.2", "Shops and offices")]


def test_the_outline_of_numbered_items():
    text = "第一章 总则\n第三条 本法适用于租赁。\n一、范围\n（一）商铺\n二、期限\n3.5 万元以下\n第二章 附则"
    levels, numbers, texts = zip(*analyse(text.encode()).outline, strict=True)
    assert numbers == ("第一章", "第三条", "一、", "（一）", "二、", "第二章")
    assert levels == (1, 2, 3, 4, 3, 1)
    assert texts[0] == "总则"
