"""Short texts as vectors, by a sentence-embedding model in ONNX form. Its libraries are an optional extra."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from classifier.topics.arrays import Vectors

_FILES = ("tokenizer.json", "onnx/model.onnx")
_MOST_TOKENS, _MOST_CHARACTERS = 32, 300
_UNKNOWN, _MOST_UNKNOWN = ("[UNK]", "<unk>"), 0.2
_BATCH = 32
_REMEMBERED_TEXTS = 50_000


class Embedder:
    """`model` is a folder or a name on the Hugging Face hub. Raises ValueError if it cannot be used."""

    def __init__(self, model: str) -> None:
        try:
            import onnxruntime
            from huggingface_hub import hf_hub_download
            from tokenizers import Padding, Tokenizer, Truncation
        except ImportError as error:
            raise ValueError("embeddings need an extra: uv sync --extra embeddings") from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # workers are the way to use more cores
        self._known: dict[str, Vectors] = {}
        try:
            folder = Path(model)
            vocabulary, network = (str(folder / f) if folder.is_dir() else hf_hub_download(model, f) for f in _FILES)
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(vocabulary)
            tokenizer.truncation, tokenizer.padding = Truncation(_MOST_TOKENS), Padding()
            self._tokenizer = tokenizer.compile()
            self._unknown = [n for name in _UNKNOWN if (n := self._tokenizer.token_to_id(name)) is not None]
            self._width = self._run(["a trial"]).shape[1]
        except Exception as error:  # these libraries' errors have no other base
            needs = f"a folder or a Hugging Face model with {' and '.join(_FILES)}"
            raise ValueError(f"embeddings: '{model}' is not {needs}: {error}") from error

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, all zeros if it is empty or in a script that the model does not know."""
        if len(self._known) > _REMEMBERED_TEXTS:
            self._known.clear()
        self._known[""] = np.zeros(self._width, np.int8)
        texts = [text[:_MOST_CHARACTERS].strip() for text in texts]
        new = sorted(set(texts) - self._known.keys(), key=len)  # so that a batch needs little padding
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            self._known.update(zip(batch, self._run(batch), strict=True))
        return np.array([self._known[text] for text in texts], np.int8).reshape(len(texts), self._width)

    def _run(self, texts: list[str]) -> Vectors:
        encodings = self._tokenizer.encode_batch(texts)
        ids = np.array([encoding.ids for encoding in encodings], np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], np.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {needed.name: given[needed.name] for needed in self._session.get_inputs()})[0]
        totals = np.einsum("ntd,nt->nd", tokens, mask)
        totals[np.isin(ids, self._unknown).sum(axis=1) > _MOST_UNKNOWN * mask.sum(axis=1)] = 0
        return np.asarray(np.rint(127 * totals / (np.abs(totals).max(axis=1, keepdims=True) + 1e-9)), np.int8)
