"""Small array helpers, and the format in which the models and their evidence are stored."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

FORMAT = 1

Ids = NDArray[np.uint32]
Keys = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Vectors = NDArray[np.int8]  # embeddings, of which only the direction counts
Embed = Callable[[Sequence[str]], Vectors]

T = TypeVar("T")


def find(known: NDArray[Any], wanted: NDArray[Any]) -> tuple[Indices, Mask]:
    """Where each wanted value stands in a sorted array, and whether it is there at all."""
    if not len(known):
        return np.zeros(len(wanted), np.intp), np.zeros(len(wanted), np.bool_)
    places = np.minimum(known.searchsorted(wanted), len(known) - 1)
    return places, known[places] == wanted


def owners(parts: Sequence[Collection[Any]]) -> Indices:
    """For each element of the concatenated parts, the part that it came from."""
    return np.arange(len(parts)).repeat(np.fromiter(map(len, parts), np.intp, len(parts)))


def joined(parts: Sequence[NDArray[Any]], dtype: type[np.generic]) -> NDArray[Any]:
    return np.concatenate(parts, dtype=dtype) if parts else np.zeros(0, dtype)


def sums(groups: Indices, values: NDArray[Any], size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def maxima(groups: Indices, values: NDArray[Any], size: int) -> Floats:
    """The greatest value of each group, and at least 0."""
    result = np.zeros(size)
    np.maximum.at(result, groups, values.astype(np.float64, copy=False))
    return result


def unit_rows(rows: NDArray[Any]) -> Floats:
    """Rows of zeros stay so."""
    rows = rows.astype(np.float32, copy=False)
    return np.asarray(rows / (np.sqrt(np.einsum("nd,nd->n", rows, rows))[:, None] + 1e-9))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def logit(chances: Any) -> Any:
    return np.log((chances + 1e-4) / (1 - chances + 1e-4))


class Table(msgspec.Struct, array_like=True):
    """A value, or a row of values, for each of some sorted numbers."""

    keys: NDArray[Any] = msgspec.field(default_factory=lambda: np.zeros(0, np.int64))
    values: Floats = msgspec.field(default_factory=lambda: np.zeros(0, np.float32))

    def look_up(self, keys: NDArray[Any], default: Any = 0.0) -> Floats:
        places, found = find(self.keys, keys)
        result = np.full((len(keys), *self.values.shape[1:]), default, np.float64)
        result[found] = self.values[places[found]]
        return result


def _plain(array: NDArray[Any]) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _array(_: type, plain: Any) -> NDArray[Any]:
    dtype, shape, content = plain
    return np.frombuffer(content, dtype).reshape(shape)


def pack(value: object) -> bytes:
    """A version byte, then MessagePack."""
    return bytes([FORMAT]) + msgspec.msgpack.encode(value, enc_hook=_plain)


def unpack(packed: bytes, kind: type[T]) -> T:
    if packed[0] > FORMAT:
        raise ValueError("a newer Topichound wrote this crawl's model; upgrade to use it")
    return msgspec.msgpack.decode(memoryview(packed)[1:], type=kind, dec_hook=_array)
