import json

from stories import html, story


def test_files_folders_and_urls_are_compared_by_their_text(isolated, serve, tmp_path):
    lines = story(1, "zh")
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/a.html").write_text(html(lines), encoding="utf-8")
    (tmp_path / "saved/b.html").write_text(html(story(2, "zh")), encoding="utf-8")
    (tmp_path / "saved/c.txt").write_text("\r\n\r\n".join(lines[:5]), encoding="utf-16")
    url = serve({"/": html(lines)}).url + "/"
    rows = isolated.rows("dedup", "saved", url, "saved/a.html")
    assert [(row["source"], row["duplicate_of"], row["kind"]) for row in rows] == [
        ("saved/a.html", None, None),
        ("saved/b.html", None, None),
        ("saved/c.txt", "saved/a.html", "excerpt"),
        (url, "saved/a.html", "exact"),
    ]


def test_an_unreadable_source_is_reported_and_the_rest_are_compared(isolated, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(html(story(1)), encoding="utf-8")
    done = isolated("dedup", "a", "missing", "b", "--format", "json", status=1)
    assert "missing: no such file" in done.stderr
    assert [row["duplicate_of"] for row in json.loads(done.stdout)] == [None, None, "a"]
