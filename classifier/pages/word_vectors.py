"""word2vec vectors, trained on pages or read from a file. Needs the `vectors` extra; a trained model does not."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from classifier.pages.features import Features, keys_of
from classifier.pages.hashing import Hashes, hash_terms
from classifier.pages.views import WORD_VECTORS
from classifier.pages.vocabulary import Floats
from extractor import Terms, tokenize

_MOST_WORDS = 200_000
_WORDS_TO_READ = 5_000_000  # over all passes, which bounds the time of training


def word_vectors(source: str | Path, pages: Sequence[Features]) -> tuple[Hashes, Floats]:
    """Ascending keys and a unit vector for each, from a word2vec or GloVe file or, for "train", from the pages."""
    try:
        from gensim import models
    except ImportError as error:
        raise ValueError("word vectors need gensim: uv sync --extra vectors") from error
    hashes, vectors = _train(models, pages) if source == "train" else _load(models, Path(source))
    keys, rows = np.unique(keys_of(hashes, WORD_VECTORS), return_index=True)
    # The direction that all words share says nothing of any.
    return keys, normalize(vectors[rows] - vectors.mean(axis=0))


def _train(models: Any, pages: Sequence[Features]) -> tuple[Hashes, Floats]:
    names: dict[int, str] = {}
    texts = [[names.setdefault(word, str(word)) for word in page.words.tolist()] for page in pages]
    if not names:
        raise ValueError("the pages have no text to train word vectors on")
    passes = min(max(_WORDS_TO_READ // sum(map(len, texts)), 1), 30)
    # One thread, so that the same pages give the same model.
    trained = models.Word2Vec(
        texts, vector_size=100, window=10, min_count=1, max_final_vocab=50_000, epochs=passes, alpha=0.05, workers=1
    ).wv
    return np.array(trained.index_to_key, np.uint32), trained.vectors


def _load(models: Any, path: Path) -> tuple[Hashes, Floats]:
    from gensim.utils import open as open_compressed

    try:
        with open_compressed(path, "rb") as file:
            headed = len(file.readline(100_000).split()) == 2  # GloVe files lack word2vec's line of sizes
        loaded = models.KeyedVectors.load_word2vec_format(
            path, binary=".bin" in path.suffixes, no_header=not headed, limit=_MOST_WORDS, unicode_errors="replace"
        )
    except (OSError, EOFError, ValueError, TypeError) as error:
        raise ValueError(f"cannot read word vectors from {path}: {error}") from error
    # A word stands for its token; a longer Chinese word for those of its pairs that are no word themselves.
    words = {row: word for row, word in enumerate(loaded.index_to_key) if word and word.isalpha()}
    lengths = np.array([len(tokenize(word)) for word in words.values()], np.intp)
    if not lengths.any():
        raise ValueError(f"{path} holds no word vectors")
    order = lengths.repeat(lengths).argsort(kind="stable")
    rows = np.repeat(list(words), lengths)
    return hash_terms(Terms(" ".join(words.values())))[order], loaded.vectors[rows[order]]
