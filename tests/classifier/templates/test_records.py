import pytest

from classifier.templates.records import learn_fields, read_record
from extractor import analyse


def record_of(template):
    """The record of a page that was not among those aligned."""
    *known, new = (
        analyse(
            f"<body>{template.format(a=f'Alpha {n}', b=f'{n}:30')}<p>Print: this page</p>".encode(), "", "text/html"
        ).tree
        for n in range(10, 16)
    )
    return read_record(new, learn_fields(known))


@pytest.mark.parametrize("template", [
    "<p>Court: {a}<br>Time: {b}</p>",
    "<p>Court: {a} | Time: {b}</p>",
    "<p><b>Court:</b> <a href=x>{a}</a> <b>Time:</b> {b}</p>",
    "<p><b>Court</b>: {a}</p><p><b>Time</b>: {b}</p>",
    "<ul><li><span class=k>Court</span><span class=v>{a}</span><li><span class=k>Time</span> {b}</ul>",
    "<dl><dt>Court<dd>{a}<dt>Time:<dd>{b}</dl>",
    "<table><tr><th>Court<td>{a}<th>Time<td>{b}</table>",
    "<table><tr><td>Court<td>{a}<tr><td>Time<td>{b}</table>",
    "<table><thead><tr><th>Court<th>Time<tbody><tr><td>{a}<td>{b}</table>",
    "<div><h4>Court</h4><p>{a}</p></div><div><h4>Time</h4><p>{b}</p></div>",
    "<p><span class=meta>Court: {a}</span><!-- x --><script>a: 1</script><span class=when>Time: {b}</span></p>",
])  # fmt: skip
def test_varying_slots_are_named_by_their_labels(template):
    assert record_of(template) == {"Court": "Alpha 15", "Time": "15:30"}


@pytest.mark.parametrize("template", [
    "<div>案号：{a} 裁判时间：{b}</div>",
    "<div>案\u3000\u3000号：{a}\u3000裁判时间:{b}</div>",
    "<table><tr><td>案 号：<td>{a}<td>裁判时间：<td>{b}</table>",
    "<p>【案号】{a}</p><p>【裁判时间】{b}</p>",
])  # fmt: skip
def test_chinese_labels(template):
    assert record_of(template) == {"案号": "Alpha 15", "裁判时间": "15:30"}


def test_unlabelled_slots_are_named_by_their_markup():
    page = "<h1>{a}</h1><div><span class=price>{b}</span></div><div><a class=next href=x>On to {a}</a></div>"
    assert record_of(page) == {"heading": "Alpha 15", "price": "15:30"}


def test_a_name_is_safe_to_store():
    assert record_of("<dl><dt>$No.<dd>{a}</dl>") == {"No": "Alpha 15"}


def test_fields_are_found_on_pages_without_a_body_tag():
    markups = (f"<title>Court</title><main><p>Date: 2020-01-0{n}</p><p>Room: {n}</p></main>" for n in range(1, 8))
    assert [field.name for field in learn_fields(analyse(markup.encode()).tree for markup in markups)] == [
        "Date",
        "Room",
    ]
