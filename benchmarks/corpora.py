"""Labelled corpora for the benchmarks: one `NAME.jsonl.xz` each, in a folder that the user names."""

import json
import lzma
import zlib
from pathlib import Path


def read(folder, name):
    with lzma.open(Path(folder) / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def split(records):
    """Records to train on, and the fixed fifth that is held out for scoring."""
    train = [record for record in records if zlib.crc32(record["id"].encode()) % 5]
    return train, [record for record in records if not zlib.crc32(record["id"].encode()) % 5]
