"""Texts as vectors that can be compared, whichever model made them."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.meaning._model import Model, load_model, name_of_model
from beamsum.core.meaning._probes import OPPOSITES, UNRELATED
from beamsum.core.numerics import Floats, unit_length
from beamsum.core.records import DataError

# Rows of unit length, times SCALE and rounded. That hides nearly all the noise by which batches differ.
Vectors = NDArray[np.int8]
SCALE = 127

_LONGEST = 1500  # characters of a text, which is more than a sentence model reads
# A model is centred if it gives unrelated texts a cosine in this range. Above it, it cannot tell them apart.
_CROWDED = (0.3, 0.99)
_LOADING = Lock()


class Encoder:
    """A model that a process's threads can share."""

    def __init__(self, model: Model) -> None:
        self.name = name_of_model(model)
        self._embed = load_model(model) if isinstance(model, str) else model
        self._lock = Lock()  # a tokenizer must not be used by two threads at once
        self._constants: dict[tuple[str, ...], Vectors] = {}
        unrelated = self._unit_vectors(UNRELATED)
        usual = np.median((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)])
        is_crowded = _CROWDED[0] < usual < _CROWDED[1]
        self._centre = unrelated.mean(axis=0) * is_crowded

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, in one call of the model."""
        distinct = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        if not distinct:
            return np.zeros((0, len(self._centre)), np.int8)
        vectors = unit_length(self._unit_vectors(list(distinct)) - self._centre)
        return np.rint(vectors * SCALE).astype(np.int8)[[distinct[text] for text in texts]]

    def encode_once(self, texts: tuple[str, ...]) -> Vectors:
        """The same for texts that stay the same throughout a run."""
        if texts not in self._constants:
            self._constants[texts] = self.encode(texts)
        return self._constants[texts]

    @cached_property
    def opposites(self) -> Floats:
        """For each of some turns that news takes, such as from "approved" to "blocked", its direction."""
        before, after = (self.encode(texts).astype(np.float64) for texts in zip(*OPPOSITES, strict=True))
        return unit_length(after - before)

    def _unit_vectors(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            vectors = np.asarray(self._embed([text[:_LONGEST] for text in texts]), dtype=np.float64)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise DataError(
                f"the model {self.name} must give one vector for each text, "
                f"but gave the shape {vectors.shape} for {len(texts)} texts"
            )
        if not np.isfinite(vectors).all():
            raise DataError(f"the model {self.name} gave a number that is not finite")
        return unit_length(vectors)


def encoder_for(model: Model) -> Encoder:
    """The process's one encoder for a model."""
    make: Callable[[Any], Encoder] = _loaded if isinstance(model, Hashable) else Encoder
    with _LOADING:
        return make(model)


def cosines(rows: Vectors, columns: Vectors) -> Floats:
    """Each row's cosine to each column. The products are of whole numbers, so every machine gets the same."""
    return rows.astype(np.float64) @ columns.T.astype(np.float64) / SCALE**2


_loaded = lru_cache(2)(Encoder)
