import itertools
import random
import textwrap

import pytest
from stories import LANGUAGES, edited, story, text

from dedup.local import find_duplicates


def kind(first, second):
    """How the two pages match, which must not depend on their order."""
    found = [find_duplicates(zip("ab", pair, strict=True)).get("b") for pair in ((first, second), (second, first))]
    forward, backward = (match and match.evidence["kind"] for match in found)
    assert forward == backward
    return forward


def around(line, language="en", place=3):
    paragraphs = story(1, language)
    return text([*paragraphs[:place], line, *paragraphs[place:]])


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda lines, language: lines, "exact"),
        (edited, "near"),
        (lambda lines, language: lines[::-1], "near"),
        (lambda lines, language: [" ".join(lines)], "near"),
        (lambda lines, language: textwrap.wrap(" ".join(lines), 60), "near"),
        (lambda lines, language: lines[2:7], "excerpt"),
        (lambda lines, language: lines[::2], "excerpt"),
        (lambda lines, language: edited(lines[4:], language), "excerpt"),
        (lambda lines, language: [*story(2, language)[:4], lines[3]], None),
        (lambda lines, language: [lines[3]], None),
        (lambda lines, language: story(2, language), None),
    ],
)
def test_reprints_under_another_title(language, change, expected):
    lines = story(1, language)
    assert kind(text(lines), text(change(lines, language), "Reported elsewhere")) == expected


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "The applicant, Maria Okafor, was heard in person.", "The applicant, John Weber, was heard in person."),
        ("en", "Alder Ltd shall pay the costs of the appeal.", "Birch Ltd shall pay the costs of the appeal."),
        ("en", "It is ordered that Alder pays Birch in full.", "It is ordered that Birch pays Alder in full."),
        ("en", "Holder: Maria Okafor", "Holder: John Weber"),
        ("en", "Okafor", "Weber"),
        ("en", "The fine shall not exceed 500 pounds a day.", "The fine shall not exceed 5,000 pounds a day."),
        ("en", "An appeal lies within thirty days of the order.", "An appeal lies within sixty days of the order."),
        ("en", "This notice takes effect on 3 March of this year.", "This notice takes effect on 3 May of this year."),
        ("en", "03/04/2021", "04/03/2021"),
        ("en", "For these reasons the application is granted.", "For these reasons the application is refused."),
        (
            "en",
            "The court finds that he is liable for the loss.",
            "The court finds that he is not liable for the loss.",
        ),
        ("en", "Made under the Harbours Act.", "Made under the Harbours Act, as amended in 2019."),
        ("zh", "申请人王建国到庭参加诉讼。", "申请人李秀英到庭参加诉讼。"),
        ("zh", "本案由甲公司提起，现已审理终结。", "本案由乙公司提起，现已审理终结。"),
        ("zh", "持证人：赵敏", "持证人：陈志强"),
        ("zh", "当事人应当在十五日内提出上诉。", "当事人应当在三十日内提出上诉。"),
        ("zh", "当事人应当在二十日内提出上诉。", "当事人应当在二十五日内提出上诉。"),
        ("zh", "2021年6月3日", "2021年6月4日"),
        ("zh", "经审查，本院决定准予上述申请。", "经审查，本院决定驳回上述申请。"),
        ("zh", "（1995年通过）", "（1995年通过，根据2018年的决定修正）"),
    ],
)
def test_one_differing_fact_makes_a_different_page(language, one, other):
    assert kind(around(one, language), around(other, language)) is None


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "Published 3 March 2024 by Maria Okafor", "Published 9 April 2024 by John Weber"),
        ("en", "12 comments", "13 comments"),
        ("en", "The colour of the harbour wall is a dull grey.", "The color of the harbor wall is a dull gray."),
        ("en", "It’s “the LAW” — and it costs 1,000 pounds.", 'It\'s "the law" - and it costs 1000 pounds.'),
        ("zh", "发布时间：2024-03-01 浏览次数：15", "发布时间：2024-03-02 浏览次数：98"),
        ("zh", "当事人应当按照约定全面履行自己的义务。", "當事人應當按照約定全面履行自己的義務。"),
    ],
)
def test_credits_and_spelling_are_not_facts(language, one, other):
    assert kind(around(one, language, 0), around(other, language, 0)) == "near"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Notice no. 12", "Notice no. 13", None),
        ("Notice to Alder Ltd | Port Office", "Notice to Birch Ltd | Port Office", None),
        ("关于王建国任职的通知", "关于李秀英任职的通知", None),
        ("Harbour wall gives way - Daily Post", "Harbour wall gives way - Daily Echo", "exact"),
    ],
)
def test_titles_of_one_series_tell_equal_texts_apart(one, other, expected):
    assert kind(text(story(1), one), text(story(1), other)) == expected


def test_reference_pages_that_share_their_options_are_different():
    pages = [
        text([f"{name} {story(name, paragraphs=1)[0]}", *story(1, paragraphs=30)], f"The {name} command")
        for name in ("log", "show")
    ]
    assert kind(*pages) is None


def test_entries_named_after_different_things_are_different():
    assert kind(*(text([name, *story(1)], name) for name in ("join-operator", "join-constraint"))) is None


def test_a_front_page_does_not_swallow_the_posts_it_prints():
    front = text(["First post", *story(1), "Later thoughts", *story(2)], "My blog")
    assert kind(front, text(story(1), "First post")) is None


def test_short_pages_need_the_same_title_and_text():
    note = ["The reading room is closed on public holidays and during the first week of the summer term."]
    assert kind(text(note), text(note)) == "exact"
    assert kind(text(note), text(note, "Opening hours")) is None
    for lines in ([], ["Please enable JavaScript."], ["-" * 40]):
        assert kind(text(lines), text(lines)) is None


def test_a_canonical_link_is_not_an_order():
    assert find_duplicates([("a", text(story(1))), ("b", text(story(2), canonical="a"))]) == {}


def test_a_whole_text_joins_its_excerpts_in_any_order():
    lines = story(1)
    pages = {"whole": text(lines), "start": text(lines[:5]), "end": text(lines[5:]), "again": text(lines[5:])}
    for first, *others in itertools.permutations(pages):
        found = find_duplicates((name, pages[name]) for name in (first, *others))
        assert {name: match.original for name, match in found.items()} == dict.fromkeys(others, first)
        assert all(match.evidence["compared_with"] != name for name, match in found.items())


def test_a_blank_form_does_not_join_the_notices_written_on_it():
    pages = {name: around(f"This concerns case {name} of the harbour court.") for name in ("17", "18")}
    pages["blank"] = text(story(1))
    for order in itertools.permutations(pages):
        found = find_duplicates((name, pages[name]) for name in order)
        assert len({found[name].original if name in found else name for name in ("17", "18")}) == 2


def test_a_copy_is_found_among_many_notices_on_one_form():
    notices = [(str(n), around(f"This concerns case {n} of the harbour court.")) for n in range(100)]
    copy = text([*notices[70][1].text.split("\n"), "Source: the gazette"], "From the gazette")
    assert {name: match.original for name, match in find_duplicates([*notices, ("copy", copy)]).items()} == {
        "copy": "70"
    }


def test_any_text_is_judged_without_failing():
    rng = random.Random(0)
    pieces = [
        "\n",
        "\n",
        " ",
        " ",
        "1",
        "2.5",
        "Ⅳ",
        "é",
        "\u0301",
        "ß",
        "İ",
        "Name: ",
        "王",
        "公司",
        "。",
        "\ud800",
        "\0",
        "not ",
    ]
    for _ in range(200):
        lines = "".join(rng.choices(pieces + story(1)[0].split(), k=300)).split("\n")
        changed = [line + rng.choice(pieces) if rng.random() < 0.3 else line for line in lines]
        titles = ("".join(rng.choices([*pieces, " - ", "|"], k=rng.randrange(5))) for _ in range(2))
        assert kind(*map(text, (lines, changed), titles)) in ("exact", "near", "excerpt", None)
