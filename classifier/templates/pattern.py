"""A navigation pattern: steps of link rules that lead from the entry points to the targets, and its file."""

import json
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from typing import Annotated

import msgspec
import regex
from msgspec import Meta, Struct

from classifier.templates.layout import Link
from classifier.templates.template import Template

FORMAT_VERSION = 1
ENTRY, TARGET = "entry", "target"
LISTED = "listed target"
"""How a page is said to arrive when a trusted rule leads to it. It follows the rules of the target step."""

_SECONDS_PER_MATCH = 0.25
_LONGEST_EXPRESSION = 1_000_000
_MOST_REPEATS = 100_000


class BadPattern(ValueError):
    """A pattern that cannot be used. The message says where and why."""


class Rule(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Links that meet all the conditions given lead to the step `to`."""

    to: str
    url: str | None = None
    place: str | None = None
    anchor: str | None = None
    trusted: bool = False
    links: int = 0
    examples: list[str] = []

    def matches(self, link: Link, address: Callable[[str], str]) -> bool:
        return (
            (self.place is None or is_in_place(link.place, self.place))
            and (self.url is None or search(self.url, address(link.url)))
            and (self.anchor is None or search(self.anchor, link.anchor))
        )

    @property
    def arrival(self) -> str:
        return LISTED if self.trusted and self.to == TARGET else self.to


class Step(Struct, kw_only=True, forbid_unknown_fields=True):
    pages: int = 0
    rules: list[Rule] = []


class Field(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A column of the records: the text in the slot with this label, or else in this place."""

    name: str
    label: str | None = None
    place: str | None = None
    example: str = ""


class Pattern(Struct, kw_only=True, forbid_unknown_fields=True):
    version: int = FORMAT_VERSION
    host: str
    samples: list[str] = []
    steps: dict[str, Step]
    fields: list[Field] = []
    templates: Annotated[list[Template], Meta(min_length=1)]

    def follow(self, step: str, links: Iterable[Link], address: Callable[[str], str]) -> Iterator[tuple[str, Rule]]:
        """The URLs to go to from a page at this step, each with the rule that says so."""
        rules = self.steps[step].rules if step in self.steps else []
        return ((link.url, rule) for link in links for rule in rules if rule.matches(link, address))

    def likeness(self, traits: Container[str], listed: bool) -> float:
        return max(template.likeness(template.share(traits), listed) for template in self.templates)


def steps_taken(arrivals: Iterable[str], is_target: bool) -> set[str]:
    """The steps whose rules apply to a page. Those of the targets apply to just the pages that prove to be one."""
    return set(arrivals) - {TARGET, LISTED} | ({TARGET} if is_target else set())


def is_in_place(place: str, ending: str) -> bool:
    return place == ending or place.endswith(" > " + ending)


def search(expression: str, text: str) -> bool:
    try:
        return _compile(expression).search(text, concurrent=False, timeout=_SECONDS_PER_MATCH) is not None
    except TimeoutError:
        raise BadPattern(f"the expression {expression[:200]!r} is too slow: simplify its nested repeats") from None


def read_pattern(content: bytes | str) -> Pattern:
    """Parse and check a pattern file."""
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        hint = " (write each backslash twice)" if "escape" in error.msg else ""
        raise BadPattern(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}{hint}") from None
    except UnicodeDecodeError:
        raise BadPattern("not text in UTF-8: save it in that encoding") from None
    except RecursionError:
        raise BadPattern("nested too deeply to be a pattern") from None
    version = document.get("version") if isinstance(document, dict) else None
    if not isinstance(version, int | float):
        raise BadPattern('not a navigation pattern: it needs "version": 1, without quotes around the number')
    if version > FORMAT_VERSION:
        raise BadPattern(f"format version {version} needs a later Topichound; this one reads up to {FORMAT_VERSION}")
    try:
        pattern = msgspec.convert(document, Pattern, strict=False)
    except msgspec.ValidationError as error:
        raise BadPattern(str(error)) from None
    _check(pattern)
    return pattern


def write_pattern(pattern: Pattern) -> str:
    return json.dumps(msgspec.to_builtins(pattern), ensure_ascii=False, indent=2)


def _check(pattern: Pattern) -> None:
    if ENTRY not in pattern.steps:
        raise BadPattern(f'there is no step "{ENTRY}"')
    for name, step in pattern.steps.items():
        for number, rule in enumerate(step.rules, 1):
            try:
                if rule.to != TARGET and rule.to not in pattern.steps:
                    raise BadPattern(f'it leads to "{rule.to}", but there is no such step')
                for expression in filter(None, (rule.url, rule.anchor)):
                    _try_out(expression)
            except BadPattern as error:
                raise BadPattern(f'step "{name}", rule {number}: {error}') from None
            if rule.place is not None:
                rule.place = " > ".join(part.strip() for part in rule.place.split(">"))
    for field in pattern.fields:
        if (field.label is None) == (field.place is None):
            raise BadPattern(f'the field "{field.name}" needs either a label or a place')


def _try_out(expression: str) -> None:
    """Refuse an expression that does not compile, or that backtracks without end on a long run of one character."""
    repeats = 1
    for count in regex.findall(r"\{(\d{1,12})", expression):
        repeats *= max(1, int(count))
    if len(expression) > _LONGEST_EXPRESSION or (repeats > _MOST_REPEATS and regex.search(r"\)\{|\{\d{6}", expression)):
        raise BadPattern(f"the expression {expression[:200]!r} is too large")
    start = regex.match(r"\^?([\w/-]*)", expression)
    for run in ("a", "1", "a/", "a-", "x"):
        search(expression, (start[1] if start else "") + run * 100 + "\n!")
        search(expression, "/" + run * 100 + "\n!")


@lru_cache(1024)
def _compile(expression: str) -> regex.Pattern[str]:
    try:
        return regex.compile(expression)
    except (regex.error, RecursionError, OverflowError) as error:
        raise BadPattern(f"{expression[:200]!r} is not a valid regular expression: {error}") from None
