"""Training and cross-validating a model on a folder of labelled pages."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from classifier.pages.estimators import PageClassifier, PageVectorizer
from classifier.pages.evaluation import evaluate
from classifier.pages.model import SIGNATURE
from classifier.pages.picture import confusion_svg
from crawler.errors import UsageError
from crawler.labelling.examples import Examples, read_examples
from crawler.labelling.progress import with_progress

MOST_FOLDS = 20


def train_model(model: str | Path, folder: str | Path, **settings: Any) -> dict[str, Any]:
    """Train on one subfolder per label and write the file `model`. `settings` are those of `PageClassifier`."""
    target = _writable(model)
    if target.exists() and target.stat().st_size:
        with target.open("rb") as file:
            if file.read(len(SIGNATURE)) != SIGNATURE:
                raise UsageError(f"{target} exists and is not a model: choose another name")
    with _explained():
        classifier, examples = _prepare(folder, settings)
        progress = partial(with_progress, doing="Training sub-classifiers")
        data = classifier.fit(examples.pages, examples.labels, examples.groups, progress).model_.to_bytes()
    _replace(target, data)
    return {"model": str(target), "bytes": len(data), **_counts(examples), "labels": dict(Counter(examples.labels))}


def evaluate_folder(
    folder: str | Path, folds: int = 5, picture: str | Path | None = None, **settings: Any
) -> dict[str, Any]:
    """Cross-validate with duplicates kept in one fold. `picture` names an SVG file for the confusion matrix."""
    if not 2 <= folds <= MOST_FOLDS:
        raise UsageError(f"the number of folds must be from 2 to {MOST_FOLDS}, not {folds}")
    if picture and _writable(picture).suffix.lower() != ".svg":
        raise UsageError(f"the picture is an SVG file, so {picture} must end in .svg")
    with _explained():
        classifier, examples = _prepare(folder, settings)
        progress = partial(with_progress, doing="Cross-validating")
        result = evaluate(classifier, examples.pages, examples.labels, examples.groups, folds, progress)
    if picture:
        _replace(Path(picture), confusion_svg(result.labels, result.confusion()).encode())
    return {
        "accuracy": result.accuracy,
        **_counts(examples),
        "labels": result.per_label(),
        "confusion": result.confusion(),
        "calibration": result.calibration(),
        "methods": result.comparison(),
    }


def _prepare(folder: str | Path, settings: dict[str, Any]) -> tuple[PageClassifier, Examples]:
    classifier = PageClassifier(**settings)
    if classifier.vectors not in (None, "train") and not Path(str(classifier.vectors)).is_file():
        raise UsageError(f"there is no file of word vectors at {classifier.vectors}")
    vectorizer = PageVectorizer(classifier.views, vectors=classifier.vectors)
    return classifier, read_examples(folder, vectorizer.describe)


def _counts(examples: Examples) -> dict[str, Any]:
    pages = len(examples.pages)
    return {"pages": pages, "duplicates": pages - len(set(examples.groups)), "skipped": examples.skipped}


def _writable(name: str | Path) -> Path:
    """Refuse before the work, not after it."""
    path = Path(name)
    if path.is_dir():
        raise UsageError(f"{path} is a folder, where the name of a file to write belongs")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    return path


def _replace(path: Path, data: bytes) -> None:
    """A full disk or an interruption leaves the earlier file whole."""
    unfinished = path.with_name(f".{path.name}.part")
    try:
        unfinished.write_bytes(data)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)) from error
