import pytest

from extractor import Unreadable, analyse, pdf

FONTS = (
    "/Font<</E<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    "/C<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>>>"
)


def make_pdf(*pages, trailer=""):
    """Each page is a list of lines: left, baseline, size and text."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for lines in pages:
        stream = ""
        for left, baseline, size, text in lines:
            font, codes = ("E", text.encode()) if text.isascii() else ("C", text.encode("utf-16-be"))
            stream += f"BT /{font} {size} Tf {left} {baseline} Td <{codes.hex()}> Tj ET\n"
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<<{FONTS}>>{contents}>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}endstream")
    objects.append("<</Title(draft7.doc)/CreationDate(D:20240305120000)>>")
    trailer += f"/Info {len(objects)} 0 R"
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    size = len(objects) + 1
    end = f"xref\n0 {size}\n{table}trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + end).encode()


PAPER = [
    [
        (50, 780, 8, "Journal of Examples, page 1"),
        (50, 730, 20, "When Does a Lease"),
        (50, 706, 20, "Come to an End?"),
        (50, 680, 11, "Jane Doe1, Wei Li2 and Ana Pop1"),
        (50, 665, 9, "1 University of Examples"),
        (50, 630, 13, "Abstract"),
        (50, 610, 10, "We study the surrender of commercial leases in a hun-"),
        (50, 598, 10, "dred decisions that the courts of appeal gave in the"),
        (320, 610, 10, "last ten years and find that most of them turn upon"),
        (320, 598, 10, "the keys."),
        (320, 570, 10, "Keywords: leases, surrender."),
    ],
    [(50, 780, 8, "Journal of Examples, page 2"), (50, 730, 13, "1 Method"), (50, 710, 10, "We read them.")],
]


def test_a_paper_in_two_columns():
    page = analyse(make_pdf(*PAPER))
    assert (page.type, page.lang, page.published) == ("pdf", "en", "2024-03-05")
    assert (page.title, page.author) == ("When Does a Lease Come to an End?", "Jane Doe; Wei Li; Ana Pop")
    assert page.description == (
        "We study the surrender of commercial leases in a hundred decisions that the courts of appeal gave in the "
        "last ten years and find that most of them turn upon the keys."
    )
    assert page.keywords == ["leases", "surrender"]
    assert page.markdown.endswith("## 1 Method\n\nWe read them.")
    assert "Journal" not in page.text
    assert "Journal" in page.full_text


def test_chinese_lines_join_without_spaces():
    lines = ["第一条　为了规范房屋租赁行为，保护当事", "人的合法权益，制定本办法。", "第二条　本办法自公布之日起施行。"]
    page = analyse(make_pdf([(50, 730, 20, "房屋租赁办法"), *((50, 700 - 14 * n, 10, t) for n, t in enumerate(lines))]))
    assert (page.title, page.lang) == ("房屋租赁办法", "zh")
    assert "保护当事人的合法权益" in page.text
    assert [entry.number for entry in page.outline] == ["", "第一条", "第二条"]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<33><33>]"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (make_pdf([]), "scanned"),
        (make_pdf(*PAPER, trailer=LOCK), "encrypted"),
        (make_pdf(*PAPER)[:200], "broken"),
        (make_pdf(*[[]] * 2001), "2,000 pages"),
    ],
    ids=["scanned", "encrypted", "cut short", "too long"],
)
def test_a_pdf_that_cannot_be_read_has_a_reason(body, reason):
    with pytest.raises(Unreadable, match=reason):
        analyse(body)


@pytest.mark.parametrize(
    ("program", "seconds", "reason"),
    [("import os; os.kill(os.getpid(), 9)", 200, "crashed"), ("import time; time.sleep(200)", 1, "too heavy")],
)
def test_a_reader_that_crashes_or_stalls_costs_only_its_pdf(program, seconds, reason, monkeypatch, tmp_path):
    (tmp_path / "reader.py").write_text(program)
    monkeypatch.setattr(pdf, "_READER", tmp_path / "reader.py")
    monkeypatch.setattr(pdf, "MOST_SECONDS", seconds)
    with pytest.raises(Unreadable, match=reason):
        analyse(make_pdf(*PAPER))
