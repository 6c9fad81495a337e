"""Putting an export in its place only once it is whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from crawler.errors import TopichoundError, UsageError


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} exists and is not a file")
    with _draft_of(path) as draft, draft.open("xb") as file:
        if path.exists():
            shutil.copymode(path, draft)
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError(f"{path} exists already; name a new or an empty folder")
    with _draft_of(path) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    target = path.resolve()
    draft = target.with_name(f".topichound-{secrets.token_hex(4)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise TopichoundError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()
