"""Show the navigation pattern that a --like crawl learned, or write it for --pattern."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crawler.commands._one_crawl import add_name, named_crawl
from crawler.errors import TopichoundError
from crawler.logs import one_line
from crawler.output import to_json

_CONDITIONS = {"url": "URL matches", "place": "placed in", "anchor": "text matches"}
_TRAITS_SHOWN = 8


def configure(parser: argparse.ArgumentParser) -> None:
    add_name(parser)
    parser.add_argument("--format", choices=["table", "json"], default="table", help="json is what --pattern reads")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the JSON to this file")


def run(arguments: argparse.Namespace) -> int:
    from crawler.operations.pattern import navigation_pattern

    with named_crawl(arguments) as crawl:
        pattern = navigation_pattern(crawl)
    if arguments.output:
        try:
            arguments.output.write_text(to_json(pattern, indent=2) + "\n", encoding="utf-8")
        except OSError as error:
            raise TopichoundError(f"cannot write {arguments.output}: {error.strerror}") from None
    elif arguments.format == "json":
        print(to_json(pattern, indent=2))
    else:
        for indent, line in _outline(pattern):
            print("  " * indent + one_line(line))
    return 0


def _outline(pattern: dict[str, Any]) -> Iterator[tuple[int, str]]:
    yield 0, f"Pages like {', '.join(pattern['samples']) or 'the sample'}"
    for name, step in pattern["steps"].items():
        yield 0, ""
        yield 0, f"{name} ({_count(step['pages'], 'page')})"
        for rule in step["rules"]:
            remarks = _count(rule.get("links", 0), "link") + ", a loop" * (rule["to"] == name)
            yield 1, f"-> {rule['to']} ({remarks}{', trusted' * rule.get('trusted', False)})"
            yield from ((3, f"{words:12}  {rule[key]}") for key, words in _CONDITIONS.items() if key in rule)
            yield from ((3, f"{'such as':12}  {url}") for url in rule.get("examples", [])[:2])
    for template in pattern["templates"]:
        share = template["threshold"] or template["listed_threshold"]
        yield 0, ""
        yield 0, f"A target has {share:.0%} of {_count(len(template['traits']), 'trait')}, by weight; the weightiest:"
        yield from ((1, trait) for trait in list(template["traits"])[:_TRAITS_SHOWN])
    if pattern["fields"]:
        yield 0, ""
        yield 0, "Fields"
        yield from ((1, f"{field['name']}: {field.get('example', '')}") for field in pattern["fields"])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
