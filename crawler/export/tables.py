"""Records as JSON Lines, CSV or Parquet."""

import codecs
import csv
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from crawler.operations.query import FIELDS
from crawler.output import csv_cell, to_json
from crawler.servers.connections import Document

COLUMNS = ("url", *FIELDS, "crawl")

_EXCEL_CELL = 32_767  # UTF-16 units; Excel spills a longer cell into the next rows
_CUT = " […]"
_ROW_GROUP_CHARACTERS = 4_000_000  # writing a group takes about ten times its size in memory
_ROW_GROUP_PAGES = 10_000


def with_field_columns(records: Iterable[Document], names: Iterable[str]) -> tuple[Iterator[Document], tuple[str, ...]]:
    """The records with each of these `fields` in a column of its own, and all their columns."""
    taken = {column.casefold() for column in COLUMNS}  # many readers ignore the case of a column's name
    column_of = {}
    for name in dict.fromkeys(names):
        column = name
        while column.casefold() in taken:
            column = "field_" + column
        taken.add(column.casefold())
        column_of[name] = column
    spread = (
        record | {column: (record["fields"] or {}).get(name) for name, column in column_of.items()}
        for record in records
    )
    return spread, (*COLUMNS, *column_of.values())


def write_jsonl(records: Iterable[Document], file: BinaryIO) -> None:
    file.writelines((to_json(record) + "\n").encode() for record in records)


def write_csv(records: Iterable[Document], columns: tuple[str, ...], file: BinaryIO) -> int:
    """Returns the number of cells that were cut to fit a spreadsheet."""
    writer, cut = csv.writer(codecs.getwriter("utf-8-sig")(file)), 0  # Excel needs the mark to read UTF-8
    writer.writerow(map(csv_cell, columns))
    for record in records:
        cells = [csv_cell(record.get(name)) for name in columns]
        fitted = list(map(_fitted, cells))
        cut += sum(cell is not whole for cell, whole in zip(fitted, cells, strict=True))
        writer.writerow(fitted)
    return cut


def write_parquet(records: Iterable[Document], columns: tuple[str, ...], file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {
        "score": pa.float64(),
        "confidence": pa.float64(),
        "topics": pa.list_(pa.string()),
        "attachments": pa.list_(pa.struct([(name, pa.string()) for name in ("url", "title", "type")])),
        **dict.fromkeys(("fetched_at", "checked_at", "vanished_at"), pa.timestamp("ms", "UTC")),
        "version": pa.int32(),
        "feedback": pa.bool_(),
    }
    schema = pa.schema([(name, types.get(name, pa.string())) for name in columns])
    with ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _row_groups(records):
            writer.write_table(pa.Table.from_pylist(group, schema))


def _fitted(cell: str) -> str:
    if 2 * len(cell) <= _EXCEL_CELL or len(units := cell.encode("utf-16-le")) <= 2 * _EXCEL_CELL:
        return cell
    return units[: 2 * (_EXCEL_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


def _row_groups(records: Iterable[Document]) -> Iterator[list[Document]]:
    group: list[Document] = []
    characters = 0
    for record in records:
        # As JSON, because the fields differ from site to site.
        group.append(record | {"fields": None if record["fields"] is None else to_json(record["fields"])})
        characters += len(record["text"])
        if characters >= _ROW_GROUP_CHARACTERS or len(group) == _ROW_GROUP_PAGES:
            yield group
            group, characters = [], 0
    if group:
        yield group
