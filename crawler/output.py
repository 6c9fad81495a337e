"""Records on standard output, as a table, JSON, JSON Lines or CSV."""

import argparse
import csv
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from crawler.logs import one_line
from crawler.steps import steps

Record = Mapping[str, Any]

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_CODES_JSON_LEAVES_RAW = re.compile(r"[\x7f-\x9f\u2028\u2029]")
_CODES_BUT_LINE_BREAKS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_WIDEST_CELL = 200
_ROWS_PER_TABLE = 500


def add_format_option(parser: argparse.ArgumentParser, default: str = "table") -> None:
    parser.add_argument(
        "--format", choices=["table", "json", "jsonl", "csv"], default=default, help=f"default: {default}"
    )


def to_json(value: object, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=_as_text)
    return _CODES_JSON_LEAVES_RAW.sub(lambda code: f"\\u{ord(code[0]):04x}", text)


def csv_cell(value: object) -> str:
    """A value as text that no spreadsheet runs as a formula."""
    text = _CODES_BUT_LINE_BREAKS.sub(" ", _as_text(value))
    return "'" + text if not isinstance(value, int | float) and _FORMULA_START.match(text) else text


def print_records(records: Iterable[Record], format: str, columns: Sequence[str] | None = None) -> None:
    """Stream `records`. A table shows only `columns`; the other formats show every field."""
    if format == "jsonl":
        sys.stdout.writelines(to_json(record) + "\n" for record in records)
    elif format == "json":
        separator = "[\n"
        for record in records:
            sys.stdout.write(separator + to_json(record))
            separator = ",\n"
        print("[]" if separator == "[\n" else "\n]")
    elif format == "csv":
        _print_csv(records)
    else:
        rows = iter(records)
        for some in steps(rows, _ROWS_PER_TABLE):
            _print_table(some, columns or list(some[0]))


def print_record(record: Record, format: str) -> None:
    """Print a command's only record: a JSON object, or one line per field in place of a table."""
    if format == "json":
        print(to_json(record, indent=2))
    elif format == "table":
        _print_fields(record, "")
    else:
        print_records([record], format)


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    if isinstance(value, dict | list):
        return to_json(value)
    return "" if value is None else str(value)


def _shown(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else one_line(_as_text(value))


def _print_csv(records: Iterable[Record]) -> None:
    writer = csv.writer(sys.stdout)
    names: list[str] = []
    for record in records:
        if not names:
            names = list(record)
            writer.writerow(map(csv_cell, names))
        writer.writerow(csv_cell(record.get(name)) for name in names)


def _print_fields(record: Record, indent: str) -> None:
    width = max((len(str(name)) for name in record), default=0)
    for name, value in record.items():
        label = one_line(str(name))
        if value is None or value in ([], {}):
            continue
        if isinstance(value, dict):
            print(indent + label)
            _print_fields(value, indent + "  ")
        elif isinstance(value, list) and isinstance(value[0], dict):
            print(indent + label)
            for item in value:
                print(indent + "  " + "  ".join(_shown(part) for part in item.values() if part is not None))
        else:
            print(f"{indent}{label:{width}}  {_shown(value)}")


def _print_table(records: Sequence[Record], columns: Sequence[str]) -> None:
    rows = [[_shortened(_shown(record.get(name)), name) for name in columns] for record in records]
    (_print_folded if sys.stdout.isatty() else _print_aligned)(list(map(one_line, columns)), rows)


def _print_folded(header: list[str], rows: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(name), overflow="fold") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(table)


def _print_aligned(header: list[str], rows: list[list[str]]) -> None:
    """One line for each record, as a pipe or a file wants it."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    for *cells, last in (header, *rows):
        print("  ".join([*map(set_cell_size, cells, widths), last]).rstrip())


def _shortened(cell: str, column: str) -> str:
    is_address = column in {"url", "source", "duplicate_of"}
    return cell if is_address or len(cell) <= _WIDEST_CELL else cell[: _WIDEST_CELL - 1] + "…"
