"""Cross-validation of the classifier, beside its parts and the classic methods."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from classifier.pages.estimators import COMBINATIONS, PageClassifier, PageVectorizer
from classifier.pages.features import Features
from classifier.pages.folds import Indices, deal_folds
from classifier.pages.members import rocchio
from classifier.pages.stacking import stack
from classifier.pages.views import CHANNELS
from classifier.pages.vocabulary import Floats

_CONFIDENCE_BANDS = (0.0, 0.5, 0.7, 0.85, 0.95, 1.0)


class Method(NamedTuple):
    kind: str  # combination, view alone, view left out, sub-classifier or classic
    name: str


@dataclass(frozen=True)
class Evaluation:
    """Held-out answers for every page. Labels are numbered by their place in `labels`."""

    labels: list[str]
    truth: Indices
    probabilities: Floats  # of the classifier as configured
    answers: dict[Method, Indices]

    @property
    def given(self) -> Indices:
        given: Indices = self.probabilities.argmax(axis=1)
        return given

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.given == self.truth))

    def per_label(self) -> list[dict[str, Any]]:
        figures = precision_recall_fscore_support(self.truth, self.given, zero_division=0)
        return [
            {"label": label, "precision": float(precision), "recall": float(recall), "f1": float(f1), "pages": int(n)}
            for label, precision, recall, f1, n in zip(self.labels, *figures, strict=True)
        ]

    def confusion(self) -> list[list[int]]:
        """Rows are true labels, columns the labels given."""
        rows: list[list[int]] = confusion_matrix(self.truth, self.given).tolist()
        return rows

    def calibration(self) -> list[dict[str, Any]]:
        """For each band of confidence, how often the answers were right."""
        confidence, right = self.probabilities.max(axis=1), self.given == self.truth
        bands = np.digitize(confidence, _CONFIDENCE_BANDS[1:-1])
        return [
            {
                "band": f"{_CONFIDENCE_BANDS[band]:g} to {_CONFIDENCE_BANDS[band + 1]:g}",
                "confidence": float(confidence[bands == band].mean()),
                "accuracy": float(right[bands == band].mean()),
                "pages": int(np.sum(bands == band)),
            }
            for band in np.unique(bands)
        ]

    def comparison(self) -> list[dict[str, Any]]:
        return [
            {
                "kind": method.kind,
                "method": method.name,
                "accuracy": float(np.mean(given == self.truth)),
                "macro_f1": float(f1_score(self.truth, given, average="macro")),
            }
            for method, given in self.answers.items()
        ]


def evaluate(
    classifier: PageClassifier,
    pages: Sequence[Features],
    labels: Sequence[str],
    groups: Sequence[Hashable],
    folds: int = 5,
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
) -> Evaluation:
    """Cross-validate. Pages of one group, such as duplicates, are always in the same fold."""
    names, truth = np.unique(labels, return_inverse=True)
    probabilities = np.zeros((len(pages), len(names)))
    answers: defaultdict[Method, Indices] = defaultdict(lambda: np.zeros_like(truth))
    for seen, held_out in progress(deal_folds(truth, groups, folds)):
        known, unknown = [pages[i] for i in seen], [pages[i] for i in held_out]
        fitted = clone(classifier).fit(known, truth[seen], [groups[i] for i in seen])
        probabilities[np.ix_(held_out, fitted.classes_)] = fitted.predict_proba(unknown)
        for method, given in (*_parts(fitted, unknown), *_classics(fitted, known, unknown)):
            answers[method][held_out] = fitted.classes_[given]
    kinds = ["combination", "view alone", "view left out", "sub-classifier", "classic"]
    ordered = sorted(answers, key=lambda method: kinds.index(method.kind))
    return Evaluation(names.tolist(), truth, probabilities, {method: answers[method] for method in ordered})


def _parts(fitted: PageClassifier, pages: Sequence[Features]) -> Iterator[tuple[Method, Indices]]:
    for combination in COMBINATIONS:
        yield Method("combination", combination), fitted.combine(combination).probabilities(pages).argmax(axis=1)

    vectors = fitted.vectorizer_.weigh(pages)
    for member, linear in zip(fitted.members_, fitted.linears_, strict=True):
        scores = vectors[:, linear.span] @ linear.weights + linear.bias
        yield Method("sub-classifier", member.name), scores.argmax(axis=1)

    def stacked(views: set[str]) -> Indices:
        chosen = [number for number, member in enumerate(fitted.members_) if member.view in views]
        linear = stack([fitted.linears_[i] for i in chosen], fitted.held_out_scores_[:, chosen], fitted.truth_)
        given: Indices = (vectors[:, linear.span] @ linear.weights + linear.bias).argmax(axis=1)
        return given

    # The fused members have seen every view, so they are in neither comparison.
    views = list(dict.fromkeys(CHANNELS[number].view for number in fitted.vectorizer_.vocabulary_.channels))
    for view in views:
        yield Method("view alone", view), stacked({view})
        if len(views) > 1:
            yield Method("view left out", view), stacked(set(views) - {view})


def _classics(
    fitted: PageClassifier, known: Sequence[Features], unknown: Sequence[Features]
) -> Iterator[tuple[Method, Indices]]:
    """The textbook methods, on the words of the main and the whole text."""
    words = PageVectorizer(["main text", "whole text"], fitted.weighting)
    try:
        train, test, truth = words.fit_transform(known), words.transform(unknown), fitted.truth_
    except ValueError:  # the text view is not among those chosen
        return
    estimators = {
        "SVM": LinearSVC(class_weight="balanced", tol=0.1, dual=True, random_state=0),
        "naive Bayes": MultinomialNB(alpha=0.03),
        "k-NN": KNeighborsClassifier(min(10, len(known)), weights="distance", metric="cosine"),
        "decision tree": DecisionTreeClassifier(max_depth=30, random_state=0),
    }
    for name, estimator in estimators.items():
        yield Method("classic", name), estimator.fit(train, truth).predict(test)
    yield Method("classic", "Rocchio"), (test @ rocchio(train, truth, len(fitted.classes_))[:-1]).argmax(axis=1)
