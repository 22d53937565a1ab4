"""The options as fields, so that `help()` and editors show them on each transform that takes them."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from beamsum.core.models import Model
from beamsum.core.summary import OPTION_NAMES, Tokenizer, options_from

# Groups take their options across shuffles. These can be large, and no stage before a shuffle needs them.
# `max_tokens` is valid only beside its tokenizer.
_LARGE = ("stop_words", "ranker", "model", "tokenizer", "max_tokens")


@dataclass(kw_only=True, eq=False, repr=False)
class Chain(beam.PTransform):
    """A transform that runs all the stages, and so has a default for each option."""

    method: str = "coverage"
    max_words: int | None = None
    max_bytes: int | None = None
    max_sentences: int | None = None
    ratio: float | None = None
    max_tokens: int | None = None
    tokenizer: Tokenizer | None = None
    method_options: Mapping[str, Any] | None = None
    query: str | None = None
    keyphrases: int = 10
    stop_words: Iterable[str] = ()
    themes: int | str = "auto"
    clusterer: str | None = None
    depth: int = 1
    language: str = "auto"
    explain: bool = False
    keep_text: bool = False
    max_group_sentences: int = 200_000
    ranker: Callable[[Any], Any] | None = None
    model: Model | os.PathLike[str] | None = None
    summary_language: Iterable[str] = ()
    genre: str = "auto"

    def __post_init__(self) -> None:
        self._options = options_from({name: getattr(self, name) for name in OPTION_NAMES})

    def _for_first_stage(self) -> dict[str, Any]:
        return {name: value for name, value in self._options.given.items() if name not in _LARGE}

    def _after_shuffles(self) -> dict[str, Any]:
        return {name: self._options.given[name] for name in _LARGE if getattr(self._options, name)}


@dataclass(kw_only=True, eq=False, repr=False)
class Stage(beam.PTransform):
    """One stage. An option that is None stays as the stages before it left it."""

    method: str | None = None
    max_words: int | None = None
    max_bytes: int | None = None
    max_sentences: int | None = None
    ratio: float | None = None
    max_tokens: int | None = None
    tokenizer: Tokenizer | None = None
    method_options: Mapping[str, Any] | None = None
    query: str | None = None
    keyphrases: int | None = None
    stop_words: Iterable[str] | None = None
    themes: int | str | None = None
    clusterer: str | None = None
    depth: int | None = None
    language: str | None = None
    explain: bool | None = None
    keep_text: bool | None = None
    max_group_sentences: int | None = None
    ranker: Callable[[Any], Any] | None = None
    model: Model | os.PathLike[str] | None = None
    summary_language: Iterable[str] | None = None
    genre: str | None = None

    def __post_init__(self) -> None:
        values = {name: getattr(self, name) for name in OPTION_NAMES}
        # A method's own options can be judged only once the group's method is known.
        self._given = dict(options_from(values | {"method_options": None}).given)
        if self.method_options is not None:
            self._given["method_options"] = self.method_options
