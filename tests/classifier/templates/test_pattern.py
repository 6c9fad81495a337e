import json
import random
import re

import pytest

from classifier.templates.addresses import address_of, address_traits, generalise
from classifier.templates.layout import Link
from classifier.templates.pattern import BadPattern, Rule, read_pattern


def file_with(version=1, **rule):
    template = {"threshold": 0.5, "listed_threshold": 0.3, "traits": {"text:th:案号": 1}}
    steps = {"entry": {"rules": [{"to": "target", **rule}]}}
    return json.dumps(
        {"version": version, "host": "a.example", "steps": steps, "templates": [template]}, ensure_ascii=False
    )


def test_every_generalisation_matches_its_addresses_and_the_last_nothing_else():
    rng = random.Random(1)
    parts = [
        "/",
        "/",
        "a",
        "case",
        "案",
        "0",
        "1",
        "17",
        "2024",
        "-",
        ".",
        ".html",
        "?id=",
        "(",
        "+",
        "\\",
        "3fa85f64beef",
        " ",
        "٣",
        "²",
    ]
    for _ in range(3000):
        *addresses, other = ("/" + "".join(rng.choices(parts, k=rng.randint(0, 6))) for _ in range(rng.randint(2, 9)))
        expressions = generalise(addresses)
        assert all(re.search(expression, each) for expression in expressions for each in addresses), addresses
        assert bool(re.search(expressions[-1], other)) == (other in addresses)


def test_numbers_and_names_are_generalised():
    assert generalise(["/case/2023/5.html", "/case/2024/17.html"])[0] == r"^/case/\d+/\d+\.html$"
    assert generalise(["/sql-abort.html", "/sql-begin.html"])[0] == r"^/sql-[^/]*\.html$"


def test_generated_names_of_any_length_share_a_trait_that_their_companion_pages_lack():
    short, long, companion = map(address_traits, ["/classA_1B.html", "/classA_1C_3_D.html", "/classA_1B-members.html"])
    assert "/classA[._]*" in short & long - companion


def test_an_address_names_the_host_only_if_it_is_another():
    assert address_of("https://www.a.example:8443/%E6%A1%88?x=1", "a.example") == "/案?x=1"
    assert address_of("http://news.a.example/1", "a.example") == "//news.a.example/1"


def test_a_rule_needs_all_of_its_conditions():
    rule, link = Rule(to="target", url="^/b", place="li > a", anchor="^Next$"), Link("/b", "ul > li > a", "Next")
    assert rule.matches(link, str)
    for change in ({"url": "/c"}, {"place": "ul > p.li > a"}, {"anchor": "Back"}):
        assert not rule.matches(link._replace(**change), str)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_may_be_saved_as_editors_do(encoding):
    pattern = read_pattern((file_with(place="ul>li  > a") + "\r\n").encode(encoding))
    assert pattern.steps["entry"].rules[0].place == "ul > li > a"
    assert pattern.likeness({"text:th:案号"}, listed=False) == 1


@pytest.mark.parametrize(("content", "message"), [
    (file_with(url="(a"), 'step "entry", rule 1: .* not a valid regular expression'),
    (file_with(url="^/(a|aa)+$"), "too slow"),
    (file_with(anchor=r"^(\d|\d\d)+x$|^(1|11)+$"), "too slow"),
    (file_with(url="((a{1000}){1000}){1000}"), "too large"),
    (file_with(to="lsit"), '"lsit", but there is no such step'),
    (file_with(ulr="x"), "unknown field `ulr`"),
    (file_with(version=2), "needs a later Topichound"),
    (file_with(url="@").replace("@", r"\d"), "line 1, .*write each backslash twice"),
    (file_with().replace("entry", "start"), 'no step "entry"'),
    (file_with().encode("gbk"), "UTF-8"),
    ("[]", "not a navigation pattern"),
    ("[" * 100_000, "nested too deeply"),
], ids=lambda value: str(value)[-30:])  # fmt: skip
def test_a_bad_file_is_refused_with_the_cause(content, message):
    with pytest.raises(BadPattern, match=message):
        read_pattern(content)
