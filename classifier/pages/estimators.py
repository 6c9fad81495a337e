"""scikit-learn estimators over analysed pages."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix, hstack
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from classifier.pages.committee import Committee
from classifier.pages.features import Features, Pages, described_batches
from classifier.pages.folds import deal_folds
from classifier.pages.hashing import NOTHING
from classifier.pages.members import choose_members, train_member
from classifier.pages.model import PageModel
from classifier.pages.stacking import stack
from classifier.pages.views import VIEWS, WORD_VECTORS, channels_of
from classifier.pages.vocabulary import Floats, Vocabulary, Weighting
from classifier.pages.word_vectors import word_vectors

Combination = Literal["stacking", "vote", "confidence"]
COMBINATIONS: tuple[Combination, ...] = get_args(Combination)

_FOLDS = 5
_LEAST_LISTS = 1 / 2
_MOST_WEIGHTS = 1_000_000  # of one channel, so that a model with many labels stays small


class PageVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns pages into sparse vectors: the chosen views side by side, each channel at unit length.

    `vectors` adds the key tags as word2vec vectors: "train", or the path of a vector file.
    `max_features` bounds each channel.
    """

    embedding_: Floats | None

    def __init__(
        self,
        views: Sequence[str] = VIEWS,
        weighting: Weighting = "tfidf",
        vectors: str | Path | None = None,
        max_features: int = 50_000,
    ) -> None:
        self.views = views
        self.weighting = weighting
        self.vectors = vectors
        self.max_features = max_features

    def describe(self, pages: Pages) -> list[Features]:
        """Reduce pages to their features, which every method takes in their place and which need less memory."""
        return [page for batch in described_batches(pages, self._channels) for page in batch]

    def fit(self, X: Pages, y: object = None) -> Self:
        pages = self.describe(X)
        given, self.embedding_ = word_vectors(self.vectors, pages) if self.vectors else (NOTHING, None)
        counted = [number for number in self._channels if number != WORD_VECTORS]
        flow = channels_of(["flow"])
        # Finding a page's flow is dear, and says little where few pages are lists.
        if set(counted) > set(flow) and sum(page.has(flow[-1]) for page in pages) < _LEAST_LISTS * len(pages):
            counted = [number for number in counted if number not in flow]
        self.vocabulary_ = Vocabulary.learn(pages, counted, self.weighting, self.max_features, given)
        return self

    def transform(self, X: Pages) -> csr_matrix:
        check_is_fitted(self)
        weights = self.weigh(X)
        if self.embedding_ is None:
            return weights
        start = self.vocabulary_.span(WORD_VECTORS, WORD_VECTORS).start
        return hstack([weights[:, :start], csr_matrix(weights[:, start:] @ self.embedding_)], format="csr")

    def weigh(self, pages: Pages) -> csr_matrix:
        """One column for each feature of the vocabulary: `transform`, before words become their vectors."""
        rows = [row for batch in described_batches(pages, self._channels) for row in self.vocabulary_.weigh(batch)]
        values = np.concatenate([np.zeros(0, np.float32), *(values for _, values in rows)])
        columns = np.concatenate([np.zeros(0, np.int32), *(columns for columns, _ in rows)], dtype=np.int32)
        ends = np.cumsum([0, *(len(columns) for columns, _ in rows)])
        return csr_matrix((values, columns, ends), shape=(len(rows), len(self.vocabulary_.keys)))

    @property
    def _channels(self) -> list[int]:
        return channels_of([*self.views, "word vectors"] if self.vectors else self.views)


class PageClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Labels pages by combining sub-classifiers over single and fused views. `model_` is what gets saved.

    >>> from extractor import analyse
    >>> texts = ["court ruling", "court appeal", "appeal ruling", "goal match", "match referee", "goal referee"]
    >>> pages = [analyse(text.encode()) for text in texts]
    >>> PageClassifier().fit(pages, ["law"] * 3 + ["sport"] * 3).predict([analyse(b"an appeal court")]).tolist()
    ['law']
    """

    def __init__(
        self,
        views: Sequence[str] = VIEWS,
        weighting: Weighting = "tfidf",
        vectors: str | Path | None = None,
        max_features: int = 50_000,
        combination: Combination = "stacking",
    ) -> None:
        self.views = views
        self.weighting = weighting
        self.vectors = vectors
        self.max_features = max_features
        self.combination = combination

    def fit(
        self,
        X: Pages,
        y: ArrayLike,
        groups: Sequence[Hashable] | None = None,
        progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
    ) -> Self:
        """Pages of one group, such as duplicates, are held out together. `progress` wraps the list of steps."""
        self.classes_, self.truth_ = np.unique(column_or_1d(y), return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("training needs pages of at least two labels")
        if self.combination not in COMBINATIONS:
            raise ValueError(f"no combination is called {self.combination!r}: choose from {', '.join(COMBINATIONS)}")
        most = min(self.max_features, _MOST_WEIGHTS // len(self.classes_))
        self.vectorizer_ = PageVectorizer(self.views, self.weighting, self.vectors, most)
        pages = self.vectorizer_.describe(X)
        check_consistent_length(pages, self.truth_, groups)
        vectors = self.vectorizer_.fit(pages).weigh(pages)
        folds = deal_folds(self.truth_, None if groups is None else list(groups), _FOLDS)
        self.members_ = choose_members(self.vectorizer_.vocabulary_, self.vectorizer_.embedding_)
        trained = [train_member(member, vectors, self.truth_, folds) for member in progress(self.members_)]
        self.linears_ = [linear for linear, _ in trained]
        self.held_out_scores_ = np.stack([scores for _, scores in trained], axis=1)
        self.model_ = self.combine(self.combination)
        return self

    def combine(self, combination: Combination) -> PageModel:
        """The fitted sub-classifiers, combined in this way."""
        labels, vocabulary = [str(label) for label in self.classes_], self.vectorizer_.vocabulary_
        members = self.linears_
        if combination == "stacking":
            return PageModel(labels, vocabulary, [stack(members, self.held_out_scores_, self.truth_)])
        return PageModel(labels, vocabulary, members, Committee.learn(combination, self.held_out_scores_, self.truth_))

    def predict_proba(self, X: Pages) -> Floats:
        check_is_fitted(self)
        return self.model_.probabilities(X)

    def predict(self, X: Pages) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels
