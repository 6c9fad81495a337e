"""A trained page model and its file. Needs NumPy alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from classifier.pages.committee import Committee, Rule
from classifier.pages.features import Pages, described_batches
from classifier.pages.linear import Linear, softmax
from classifier.pages.views import CHANNELS
from classifier.pages.vocabulary import Floats, Vocabulary, Weighting

# A file is this line, a version byte, the CRC-32 of the rest, and a `_Saved` as MessagePack.
SIGNATURE = b"Topichound page model\n"
_VERSION = 1


class _SavedLinear(msgspec.Struct):
    start: int
    scale: float
    weights: bytes  # float16, in units of `scale`
    bias: list[float]


class _SavedCommittee(msgspec.Struct):
    rule: Rule
    edges: list[list[float]]
    accuracy: list[list[list[float]]]
    sharpness: float


class _Saved(msgspec.Struct):
    labels: list[str]
    weighting: Weighting
    keys: bytes  # uint32
    rarity: bytes  # float16
    members: list[_SavedLinear]
    committee: _SavedCommittee | None


@dataclass(frozen=True)
class PageModel:
    """Linear members and the committee that combines them, or one member into which they were stacked."""

    labels: list[str]
    vocabulary: Vocabulary
    members: list[Linear]
    committee: Committee | None = None

    def probabilities(self, pages: Pages) -> Floats:
        """Pages x labels, calibrated."""
        scores = self._scores(pages)
        return softmax(self.committee.evidence(scores) if self.committee else scores[:, 0])

    def predict(self, pages: Pages) -> list[tuple[str, float]]:
        """Each page's likeliest label, and the chance that it is right."""
        probabilities = self.probabilities(pages)
        labels = [self.labels[best] for best in probabilities.argmax(axis=1).tolist()]
        return list(zip(labels, probabilities.max(axis=1).tolist(), strict=True))

    def _scores(self, pages: Pages) -> Floats:
        """Pages x members x labels."""
        rows = [
            [member.score(vector) for member in self.members]
            for batch in described_batches(pages, self._channels)
            for vector in self.vocabulary.weigh(batch)
        ]
        return np.array(rows).reshape(-1, len(self.members), len(self.labels))

    @cached_property
    def _channels(self) -> list[int]:
        return self.vocabulary.channels

    def to_bytes(self) -> bytes:
        vocabulary = self.vocabulary
        saved = _Saved(
            self.labels,
            vocabulary.weighting,
            vocabulary.keys.astype("<u4").tobytes(),
            vocabulary.rarity.astype("<f2").tobytes(),
            [_pack(member) for member in self.members],
            _pack_committee(self.committee) if self.committee else None,
        )
        body = msgspec.msgpack.encode(saved)
        return SIGNATURE + bytes([_VERSION]) + crc32(body).to_bytes(4) + body

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read a model file, which holds names and numbers and no code. Raises `ValueError` with the cause."""
        if not data.startswith(SIGNATURE):
            raise ValueError("not a page model: make one with 'topichound train'")
        rest = memoryview(data)[len(SIGNATURE) :]
        if (version := int.from_bytes(rest[:1])) > _VERSION:
            raise ValueError(f"the model has format {version}, from a newer Topichound: upgrade to read it")
        try:
            if rest[1:5] != crc32(rest[5:]).to_bytes(4):
                raise ValueError("it was cut short or altered")
            saved = msgspec.msgpack.decode(rest[5:], type=_Saved)
            vocabulary = Vocabulary(np.frombuffer(saved.keys, "<u4").copy(), _widen(saved.rarity), saved.weighting)
            committee = _unpack_committee(saved.committee) if saved.committee else None
            model = cls(saved.labels, vocabulary, [_unpack(member) for member in saved.members], committee)
            if not model._fits_together():
                raise ValueError("its parts do not fit together")
        except ValueError as error:
            raise ValueError(f"the model is damaged: {error}") from error
        return model

    def _fits_together(self) -> bool:
        keys, committee = self.vocabulary.keys, self.committee
        members, labels = len(self.members), len(self.labels)
        if committee is None:
            combinable = members == 1
        else:
            bands = committee.edges.shape[-1]
            combinable = (committee.edges.shape, committee.accuracy.shape) == (
                (members, bands),
                (members, labels, bands + 1),
            )
        return (
            combinable
            and labels > 1
            and len(self.vocabulary.rarity) == len(keys) + 1 > 1
            and self._channels[-1] < len(CHANNELS)
            and all(len(member.bias) == labels for member in self.members)
        )


def _pack(member: Linear) -> _SavedLinear:
    scale = float(np.abs(member.weights).max()) or 1.0
    return _SavedLinear(member.start, scale, (member.weights / scale).astype("<f2").tobytes(), member.bias.tolist())


def _unpack(saved: _SavedLinear) -> Linear:
    return Linear(saved.start, _widen(saved.weights).reshape(-1, len(saved.bias)) * saved.scale, np.array(saved.bias))


def _pack_committee(committee: Committee) -> _SavedCommittee:
    return _SavedCommittee(committee.rule, committee.edges.tolist(), committee.accuracy.tolist(), committee.sharpness)


def _unpack_committee(saved: _SavedCommittee) -> Committee:
    return Committee(saved.rule, np.array(saved.edges), np.array(saved.accuracy), saved.sharpness)


def _widen(halves: bytes) -> NDArray[Any]:
    return np.frombuffer(halves, "<f2").astype(np.float32)
