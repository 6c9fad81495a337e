"""Seed lists and topic files as users save them."""

import openpyxl
import pytest

from crawler.errors import UsageError
from crawler.seed_lists import read_seed_list
from crawler.topic_file import read_topic

A, B = "https://court.example.org/list?year=2020,2021", "https://example.com/"


@pytest.mark.parametrize(
    ("file", "content", "encoding"),
    [
        ("seeds.txt", f"{A}\n{B}", "utf-8"),
        ("seeds.txt", f"# my seeds\r\n\r\n  {A}  \r\nexample.com\r\n", "utf-16"),
        ("seeds.txt", f"Courts\n1. {A} the main one\n2. {B}\n", "utf-8"),
        ("seeds.txt", f"{A}, {B}", "utf-8"),
        ("seeds.txt", f"{A}\n{B}\n<meta", "utf-8"),
        ("seeds.csv", f"url\n{A}\n{B}\n", "utf-8-sig"),
        ("seeds.csv", f'name,url\n"Court, High","{A}"\nOther,{B}\n', "utf-8"),
        ("seeds.csv", f"Sources for 2027;;\n\nName;URL;Note\nCourt;{A};a, b\n;;\nOther;{B};\n", "cp1252"),
        ("seeds.csv", f"名称\t网址\n最高人民法院的网站\t{A}\n其他的法律网站\texample.com\n", "gbk"),
        ("seeds.csv", f'logo,URL\n{B}logo,"{A}"\n{B}other,{B}\n', "utf-8"),
    ],
)
def test_seed_lists(tmp_path, file, content, encoding):
    (tmp_path / file).write_bytes(content.encode(encoding))
    assert read_seed_list(tmp_path / file) == [A, B]


@pytest.mark.parametrize("first", [A, f'=HYPERLINK("{A}", "Court")'])
def test_a_workbook_with_a_title_and_hyperlinks(tmp_path, first):
    workbook = openpyxl.Workbook()
    for row in (["Sources"], [], ["No.", "Link"], [1, first], [2, "Click here"]):
        workbook.active.append(row)
    workbook.active["B5"].hyperlink = B
    workbook.save(tmp_path / "seeds.xlsx")
    assert read_seed_list(tmp_path / "seeds.xlsx") == [A, B]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(f"{B}\nhtp://example.org/", "row 2"), (f"{B},{B}x\n", "columns 1 and 2"), ("name,town\n", "no URL")],
)
def test_unclear_seed_lists_name_the_cause(tmp_path, content, cause):
    (tmp_path / "seeds.csv").write_text(content)
    with pytest.raises(UsageError, match=cause):
        read_seed_list(tmp_path / "seeds.csv")


def test_a_topic_file_with_named_topics_and_relative_paths(tmp_path):
    (tmp_path / "ruling.txt").write_text("The court ruled.")
    topic = f'Seed = "{B}"\nmax-pages = 5\n[topics.law]\nkeywords = "court；合同, -tennis"\nexample = "ruling.txt"\n'
    (tmp_path / "topic.toml").write_text(topic, encoding="utf-8-sig")
    changes, seeds = read_topic(str(tmp_path / "topic.toml"))
    assert seeds == [B] and changes["max_pages"] == 5
    assert changes["topics"]["law"]["keywords"] == {"court": 1, "合同": 1, "tennis": -1}
    assert changes["topics"]["law"]["examples"][0].body == b"The court ruled."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("keywords = court", "line 1"),
        ("max_page = 5", "unknown option 'max_page'"),
        ('example = "gone.html"', "gone.html"),
    ],
)
def test_bad_topic_files_name_the_cause(tmp_path, content, cause):
    (tmp_path / "topic.toml").write_text(content)
    with pytest.raises(UsageError, match=cause):
        read_topic(str(tmp_path / "topic.toml"))
