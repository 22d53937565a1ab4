"""The user's sentence model, and texts as vectors that can be compared whichever model made them."""

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.util import find_spec
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamsum.core.inputs import DataError
from beamsum.core.numerics import Floats, unit_length

Model = str | Callable[[list[str]], Any]

_UNRELATED = (
    "The harvest of apples was late this year because of a cold spring.",
    "A goalkeeper saved two penalties in the semi-final.",
    "Parliament debated a new law on pensions until midnight.",
    "Astronomers have measured the mass of a distant star.",
    "The orchestra will tour with a symphony by a young composer.",
    "Shares in the airline fell after it warned of lower profits.",
    "A vaccine against the disease is being tested in hospitals.",
    "Heavy snow has closed the mountain roads.",
    "The software update fixes a fault in the phone's camera.",
    "A court has sentenced a burglar to prison.",
    "Teachers want smaller classes in primary schools.",
    "Soldiers have crossed the border, the defence ministry said.",
    "The chef serves a soup of leeks and smoked fish.",
    "Archaeologists found a tomb under the temple.",
    "Whales have returned to the bay to breed.",
    "The actress has married her childhood friend.",
)

# A multilingual model puts each turn in much the same direction in all its languages.
_TURNS = """
    approved/blocked accepted/rejected proposed/approved upheld/overturned imposed/lifted tightened/eased
    rising/falling changed/unchanged opened/closed started/ended threatened/started delayed/cancelled
    winning/losing competing/victorious succeeding/failing buying/selling importing/exporting
    alive/dead injured/killed ill/dead missing/found safe/dangerous damaged/destroyed broken/repaired
    guilty/innocent convicted/acquitted arrested/released arrested/charged charged/convicted convicted/jailed
    admitting/denying hired/fired suspended/fired resigning/staying leaving/returning north/south east/west
"""
_OPPOSITES = tuple(tuple(f"They were {word}." for word in turn.split("/")) for turn in _TURNS.split())

# Rows of unit length, times SCALE and rounded. That hides nearly all the noise by which batches differ.
Vectors = NDArray[np.int8]
_SCALE = 127

_LONGEST = 1500  # characters of a text, which is more than most sentence models read
_LONGEST_TOKEN = 8  # characters, on average over a text. English has under 5
_ROBERTA_POSITIONS = 514
# A model is centred if it gives unrelated texts a cosine in this range. Above it, it cannot tell them apart.
_CROWDED = (0.3, 0.99)
_LOADING = Lock()


def check_installed() -> None:
    """Raises `ValueError` if the client that loads a name or a folder is missing."""
    if find_spec("sentence_transformers") is None:
        raise ValueError("a model needs the extra `model`: pip install 'beamsum[model]'")


def name_of_model(model: Model) -> str:
    """What the manifest and the state record."""
    return model if isinstance(model, str) else getattr(model, "__qualname__", type(model).__name__)


class Query(str):
    """A text that asks for others. Many models are trained to see such a one after a prompt of its own."""


class _Prompted:
    """Calls a `SentenceTransformer` with the prompts of its configuration, and the text that it reads.

    Its `encode_document` is not used: there the empty default for "document" hides a "passage" prompt.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        named = (model.default_prompt_name, "document", "passage", "corpus")
        self._usual = next(filter(None, map(model.prompts.get, named)), None)
        self._for_queries = model.prompts.get("query") or self._usual
        self._longest = int(min(_LONGEST, (model.max_seq_length or _LONGEST) * _LONGEST_TOKEN))
        # RoBERTa's kind has two positions fewer than it states, and fails on a text that fills them.
        config = getattr(model.transformers_model, "config", None)
        if model.max_seq_length == getattr(config, "max_position_embeddings", None) == _ROBERTA_POSITIONS:
            model.max_seq_length -= 2

    def __call__(self, texts: list[str]) -> Any:
        prompts = [self._for_queries if isinstance(text, Query) else self._usual for text in texts]
        vectors: dict[int, Any] = {}
        for prompt in dict.fromkeys(prompts):
            own = {place: texts[place][: self._longest] for place, one in enumerate(prompts) if one == prompt}
            found = self._model.encode(list(own.values()), prompt=prompt, show_progress_bar=False)
            vectors |= zip(own, found, strict=True)
        return [vectors[place] for place in range(len(texts))]


def load_model(name: str) -> Callable[[list[str]], Any]:
    """Reads a model from its folder or the hub. It runs on a GPU if there is one."""
    if name.startswith((".", "/")) and not os.path.isdir(name):
        raise DataError(f"the model's folder {name} does not exist")
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        return _Prompted(SentenceTransformer(name))
    except (OSError, ValueError) as error:
        raise DataError(f"the model {name} cannot be loaded: {' '.join(str(error).split())}") from error


class Encoder:
    """A model that a process's threads can share."""

    def __init__(self, model: Model) -> None:
        self.name = name_of_model(model)
        self._embed = load_model(model) if isinstance(model, str) else model
        self._lock = Lock()  # a tokenizer must not be used by two threads at once
        self._constants: dict[tuple[str, ...], Vectors] = {}
        unrelated = self._unit_vectors(_UNRELATED)
        usual = np.median((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)])
        is_crowded = _CROWDED[0] < usual < _CROWDED[1]
        self._centre = unrelated.mean(axis=0) * is_crowded

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, in one call of the model."""
        distinct = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        if not distinct:
            return np.zeros((0, len(self._centre)), np.int8)
        vectors = unit_length(self._unit_vectors(list(distinct)) - self._centre)
        return np.rint(vectors * _SCALE).astype(np.int8)[[distinct[text] for text in texts]]

    def encode_once(self, texts: tuple[str, ...]) -> Vectors:
        """The same for queries that stay the same throughout a run, such as a section's terms."""
        if texts not in self._constants:
            self._constants[texts] = self.encode(list(map(Query, texts)))
        return self._constants[texts]

    @cached_property
    def opposites(self) -> Floats:
        """For each of some turns that news takes, such as from "approved" to "blocked", its direction."""
        before, after = (self.encode(texts).astype(np.float64) for texts in zip(*_OPPOSITES, strict=True))
        return unit_length(after - before)

    def _unit_vectors(self, texts: Sequence[str]) -> Floats:
        starts = [Query(text[:_LONGEST]) if isinstance(text, Query) else text[:_LONGEST] for text in texts]
        with self._lock:
            vectors = np.asarray(self._embed(starts), dtype=np.float64)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise DataError(
                f"the model {self.name} must give one vector for each text, "
                f"but gave the shape {vectors.shape} for {len(texts)} texts"
            )
        if not np.isfinite(vectors).all():
            raise DataError(f"the model {self.name} gave a number that is not finite")
        return unit_length(vectors)


_loaded = lru_cache(2)(Encoder)


def encoder_for(model: Model) -> Encoder:
    """The process's one encoder for a model."""
    make: Callable[[Any], Encoder] = _loaded if isinstance(model, Hashable) else Encoder
    with _LOADING:
        return make(model)


def cosines(rows: Vectors, columns: Vectors) -> Floats:
    """Each row's cosine to each column. The products are of whole numbers, so every machine gets the same."""
    return rows.astype(np.float64) @ columns.T.astype(np.float64) / _SCALE**2


@dataclass(eq=False)
class Meanings:
    """Vectors by their text. Only texts that can change the result have one, and the others are like none."""

    opposites: Floats  # see `Encoder.opposites`
    vectors: dict[str, Vectors] = field(default_factory=dict)

    def lacking(self, texts: Iterable[str]) -> list[str]:
        return [text for text in texts if text not in self.vectors]

    def of(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, which is zero if it has no vector."""
        none = np.zeros(self.opposites.shape[1], np.int8)
        return np.array([self.vectors.get(text, none) for text in texts], np.int8).reshape(-1, len(none))

    def cosines(self, texts: Sequence[str], others: Sequence[str]) -> Floats:
        return cosines(self.of(texts), self.of(others))

    def turn_between(self, old: str, new: str) -> float:
        """How far one text lies from another in the direction of a reversal, at most."""
        before, after = self.of([old, new]) / _SCALE
        return round(float(np.abs(self.opposites @ (after - before)).max()), 6)
