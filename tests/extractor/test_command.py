import json

PAGE = '<title>Leases | Review</title><h1>Leases</h1><p>A lease is a <a href="/c">contract</a> of hire.\x1b[2J</p>'


def test_a_bad_file_is_named_and_does_not_stop_the_others(isolated, tmp_path):
    (tmp_path / "empty.html").write_text("")
    (tmp_path / "page.html").write_text(PAGE)
    done = isolated("extract", "empty.html", "missing.html", "page.html", "--format", "json", status=1)
    empty, missing, page = json.loads(done.stdout)
    assert (empty["error"], missing["text"], page["title"], page["error"]) == ("empty", None, "Leases", None)
    assert "missing.html: no such file" in done.stderr


def test_markdown_and_further_parts(isolated, tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    [row] = isolated.rows("extract", "page.html", "--markdown", "--with", "links", "--with", "outline")
    assert row["text"].startswith("# Leases\n\nA lease")
    assert row["links"][0]["anchor"] == "contract"
    assert row["outline"] == [{"level": 1, "number": "", "text": "Leases"}]


def test_the_default_output_is_the_whole_text_without_terminal_codes(isolated, tmp_path):
    (tmp_path / "notes.txt").write_text("Notes\n" + "word " * 200 + "\x9b2Jend")
    output = isolated("extract", "notes.txt").stdout
    assert output.count("word") == 200
    assert "\x9b" not in output
