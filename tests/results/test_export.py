import csv
import json
import zipfile

import pytest
from local_web import page, prose
from pyarrow import parquet
from stored_pages import address, paths, store
from warcio import ArchiveIterator

from crawler.errors import TopichoundError, UsageError
from crawler.operations.export import Export
from crawler.operations.query import Filters
from crawler.operations.steer import prune
from crawler.store.blobs import Blobs

PDF = b"%PDF-1.4 \xff\x00 not really"


@pytest.fixture
def save(crawl, tmp_path):
    chinese = {"title": "=HYPERLINK(1)", "text": '合同，"法院"\n第二段', "score": 0.9, "fields": {"价格": "3"}}
    markup = b"<html><body><main><h1>Lease</h1><h2>Terms</h2><p>The tenant pays the rent.</p></main></body></html>"
    english = {"title": "../../Lease: a/b?", "text": "The tenant", "body": markup, "topics": ["law"], "score": 0.8}
    report = {"type": "pdf", "body": PDF, "text": "😀" * 20_000}
    store(crawl, {"zh": chinese, "en": english, "%E6%8A%A5%E5%91%8A.pdf": report, "dropped": {"kept": False}})

    def save(file, format=None, **filters):
        Export([crawl], Filters.read(**filters)).save(str(tmp_path / file), format)
        return tmp_path / file

    return save


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_jsonl_is_what_query_prints(save, crawl, topichound, tmp_path):
    topichound("export", crawl.name, "-o", "out.jsonl")
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert len(records) == 3
    assert topichound("export", crawl.name, "-o", "-").stdout == (tmp_path / "out.jsonl").read_text()
    assert records == topichound.rows("query", crawl.name, "--limit", 0)


def test_csv_suits_excel(save):
    path = save("out.CSV")
    chinese, _, report = read_csv(path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfurl,")
    assert (chinese["title"], chinese["text"]) == ("'=HYPERLINK(1)", '合同，"法院"\n第二段')
    assert len(report["text"].encode("utf-16-le")) <= 2 * 32_767 and report["text"].endswith("😀 […]")


def test_parquet_has_typed_columns_even_when_empty(save):
    table = parquet.read_table(save("out.parquet"))
    chinese, english, _ = table.to_pylist()
    assert (json.loads(chinese["fields"]), english["topics"], english["score"]) == ({"价格": "3"}, ["law"], 0.8)
    assert parquet.read_table(save("none.parquet", text="absent")).schema == table.schema


def test_the_fields_of_a_pattern_get_columns(topichound, serve, name, tmp_path):
    def item(n):
        rows = f"<tr><th>Author</th><td>Writer {n}</td></tr><tr><th>Price</th><td>{n} pounds</td></tr>"
        return (
            f"<title>Item {n}</title><body><article><h1>Item {n}</h1><table>{rows}</table><p>{prose(n)}</p></article>"
        )

    items = {f"/item/{n}": item(n) for n in range(8)}
    site = serve({"/": page("home", *items), **items})
    topichound("crawl", name, "--seed", site.url, "--like", site.url + "/item/1", "--delay", 0)
    topichound("export", name, "-o", "out.csv")
    topichound("export", name, "-o", "out.parquet")
    for rows in (read_csv(tmp_path / "out.csv"), parquet.read_table(tmp_path / "out.parquet").to_pylist()):
        assert {(row["field_Author"], row["Price"]) for row in rows} == {
            (f"Writer {n}", f"{n} pounds") for n in range(8)
        }


def test_warc_holds_the_fetched_bytes(save):
    bodies = {}
    with save("out.warc.gz").open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            if record.rec_type == "response":
                bodies[record.rec_headers["WARC-Target-URI"]] = record.content_stream().read()
    assert len(bodies) == 3 and bodies[address("%E6%8A%A5%E5%91%8A.pdf")] == PDF


def test_a_folder_of_originals_has_readable_names_and_a_manifest(save):
    folder = save("pdfs", "originals", type="pdf")
    [row] = read_csv(folder / "manifest.csv")
    assert row["file"].startswith("报告-") and row["file"].endswith(".pdf")
    assert (folder / row["file"]).read_bytes() == PDF


def test_markdown_keeps_headings_in_a_folder_or_an_archive(save):
    folder = save("notes", text="tenant")
    [file] = folder.glob("Lease-a-b-*.md")
    assert f'url: "{address("en")}"' in file.read_text() and "## Terms" in file.read_text()
    with zipfile.ZipFile(save("notes.zip", text="tenant")) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            path.name: path.read_bytes() for path in folder.iterdir()
        }


def test_pruned_pages_are_counted_as_left_out(save, crawl, tmp_path):
    prune(crawl)
    export = Export([crawl], Filters(min_score=0))
    export.save(str(tmp_path / "all"), "originals")
    assert (export.written, export.pruned) == (3, 1)
    assert "dropped" not in paths(read_csv(tmp_path / "all" / "manifest.csv"))


def test_a_failed_export_changes_nothing(save, tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "old.warc.gz").write_text("precious")
    monkeypatch.setattr(Blobs, "get_many", disk_full)
    for destination in ("old.warc.gz", "folder"):
        with pytest.raises(TopichoundError, match="no space left"):
            save(destination)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.warc.gz", "precious")]


def test_unclear_or_occupied_destinations_are_refused(save):
    save("notes")
    for destination, format, message in [
        ("notes", None, "exists"),
        ("a.xlsx", None, ".csv"),
        ("a.csv", "jsonl", "csv"),
        ("a.zip", "csv", "one file"),
    ]:
        with pytest.raises(UsageError, match=message):
            save(destination, format)
