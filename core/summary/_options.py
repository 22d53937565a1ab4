"""The options that flags, keyword arguments and YAML keys fill, and how a later stage adds to it."""

import os
import pickle
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any, cast

from beamsum.core.genres import GENRES
from beamsum.core.inputs import clean_text
from beamsum.core.models import Model, check_installed, name_of_model
from beamsum.core.summary._budget import Budget, TokenCounter, Tokenizer, token_counter
from beamsum.core.summary._clustering import CLUSTERERS, MOST_THEMES
from beamsum.core.summary._knobs import READERS, Knobs, number, one_of, whole_number
from beamsum.core.summary._methods import COMMON_KNOBS, METHODS, SPECTRAL_KNOBS
from beamsum.core.text import code_or_auto, is_language_tag, language_code

_BUDGETS = ("max_words", "max_bytes", "max_sentences", "ratio", "max_tokens")
_DEFAULT_WORDS = 100
_NO_WORDS = ()

# The stages in order, each with the options that it is the first to act on. `SelectSentences` has the rest.
_ACTS_ON = {
    "SplitSentences": ("method", "method_options", "language", "genre", "max_group_sentences"),
    "GroupDocuments": (),
    "BuildMatrices": ("stop_words", "query", "model", "summary_language"),
    "ClusterSentences": ("themes", "clusterer"),
    "RankSentences": ("ranker",),
    "SelectSentences": (),
}


@dataclass(frozen=True)
class Options:
    """Everything that steers a summary. A wrong value raises `ValueError` at once.

    `_keywords.py` describes each option. `given` has those that the caller set. Once it is read,
    `tokenizer` is only a name that can be recorded, and `counter` does the counting.
    """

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
    stop_words: tuple[str, ...] = _NO_WORDS
    themes: int | str = "auto"
    clusterer: str | None = None
    depth: int = 1
    language: str = "auto"
    explain: bool = False
    keep_text: bool = False
    max_group_sentences: int = 200_000
    ranker: Callable[[Any], Any] | None = None
    model: Model | None = None
    summary_language: tuple[str, ...] = _NO_WORDS
    genre: str = "auto"
    counter: TokenCounter | None = field(init=False, repr=False, compare=False)
    knobs: Knobs = field(init=False, repr=False)
    given: Mapping[str, Any] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        given = {}
        for name, read in _READERS.items():
            value = getattr(self, name)
            if value is not None and value is not _DEFAULTS[name]:
                given[name] = _checked(name, value, read)
            self._set(name, given.get(name, _DEFAULTS[name]))
        self._set("counter", self._read_tokenizer())
        if self.counter:
            given["tokenizer"] = self.counter
            self._set("tokenizer", self.counter.name)
        self._set("given", given)
        budgets = [name for name in _BUDGETS if getattr(self, name) is not None]
        if len(budgets) > 1:
            raise ValueError(f"give one budget, not {' and '.join(budgets)}")
        if not budgets:
            self._set("max_words", _DEFAULT_WORDS)
        self._set("clusterer", self.clusterer or self._default_clusterer())
        self._set("knobs", self._read_knobs())
        if isinstance(self.model, str):
            check_installed()

    @property
    def budget(self) -> Budget:
        if self.counter:
            return Budget(tokens=self.max_tokens, count_tokens=self.counter)
        return Budget(self.max_words, self.max_bytes, self.max_sentences, self.ratio)

    @property
    def model_name(self) -> str | None:
        return None if self.model is None else name_of_model(self.model)

    def __reduce__(self) -> tuple[Any, ...]:
        """Every group takes its options across a shuffle, so they are pickled, and checked, only once."""
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle  # a ranker may be a lambda, which Python's own pickle refuses

        return bytes(cloudpickle.dumps(self.given))

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _read_tokenizer(self) -> TokenCounter | None:
        if self.tokenizer is None and self.max_tokens is None:
            return None
        if self.tokenizer is None:
            raise ValueError(
                "max_tokens needs a tokenizer to count them, such as your model's tokenizer.json"
            )
        if self.max_tokens is None:
            raise ValueError("a tokenizer only counts the budget max_tokens, so give that too")
        counter = token_counter(self.tokenizer)
        if self.max_tokens <= (frame := counter("")):
            raise ValueError(f"max_tokens must be above {frame}, which this tokenizer gives an empty text")
        return counter

    def _default_clusterer(self) -> str:
        """Gives the method's clusterer, or its paper's under `literal` unless a spectral knob is given."""
        method, given = METHODS[self.method], self.method_options or {}
        if method.literal_clusterer and given.keys().isdisjoint(SPECTRAL_KNOBS):
            literal = _checked("literal", given.get("literal", False), READERS["literal"])
            return method.literal_clusterer if literal else method.clusterer
        return method.clusterer

    def _read_knobs(self) -> Knobs:
        method = METHODS[self.method]
        known = (*COMMON_KNOBS, *method.knobs, *(SPECTRAL_KNOBS if self.clusterer == "spectral" else ()))
        given = {}
        for name, value in (self.method_options or {}).items():
            if name in SPECTRAL_KNOBS and name not in known:
                raise ValueError(
                    f"the method option {name} needs the spectral clusterer, not {self.clusterer}"
                )
            if name not in known:
                raise ValueError(
                    f"{self.method} has no method option {name!r}; it has {', '.join(sorted(known))}"
                )
            given["lambda_" if name == "lambda" else name] = _checked(name, value, READERS[name])
        if "theme_share" in given and self.themes != "auto":
            raise ValueError("give themes or the method option theme_share, not both")
        return Knobs(**method.defaults | (method.literal if given.get("literal") else {}) | given)


def options_from(given: Mapping[str, Any]) -> Options:
    """The options with these values. None stands for a value that was not given."""
    given = {name: value for name, value in given.items() if value is not None}
    is_plain = all(type(value) in (str, int, float, bool) or value is _NO_WORDS for value in given.values())
    if is_plain and "tokenizer" not in given:  # its file may have changed
        return _cached_options(**given)
    return _new_options(**given)


def _new_options(**given: Any) -> Options:
    options = Options(**given)
    # A default that was spelled out counts as given, so that a later stage cannot change it unnoticed.
    options._set("given", {name: getattr(options, name) for name in given} | dict(options.given))
    return options


_cached_options = lru_cache(32, typed=True)(_new_options)  # `summarize` is often called in a loop


@lru_cache(32)
def _unpickled(given: bytes) -> Options:
    return options_from(pickle.loads(given))


def _checked(name: str, value: Any, read: Callable[[Any], Any]) -> Any:
    try:
        return read(value)
    except ValueError as wanted:
        raise ValueError(f"{name} must be {wanted}, not {value!r}") from None


def _of_type(value: Any, kind: Any, wanted: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(wanted)
    return value


def _ratio(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1:
        raise ValueError("a share above 0 and at most 1")
    return number(value, 0, 1)


def _stop_words(value: Any) -> tuple[str, ...]:
    words = None if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if words is None or not all(isinstance(word, str) for word in words):
        raise ValueError("a list of words and phrases")
    return tuple(sorted({clean_text(word).strip() for word in words} - {""}))


def _themes(value: Any) -> int | str:
    try:
        return "auto" if value == "auto" else whole_number(value, 1, MOST_THEMES)
    except ValueError as error:
        raise ValueError(f"auto or {error}") from None


def _language(value: Any) -> str:
    if not isinstance(value, str) or not (value.lower() == "auto" or is_language_tag(value)):
        raise ValueError("auto or an ISO 639-1, 639-2 or 639-3 code, such as en or fra")
    return code_or_auto(value)


def _model(value: Any) -> Model:
    model = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not (callable(model) or (isinstance(model, str) and model.strip())):
        raise ValueError("a model's name, a folder, or a function from texts to vectors")
    return cast(Model, model)


def _tokenizer(value: Any) -> Any:
    if not (callable(value) or isinstance(value, str | os.PathLike)):
        raise ValueError("the path of a tokenizer.json, or a function such as a tokenizer's `encode`")
    return value


def _languages(value: Any) -> tuple[str, ...]:
    tags = [value] if isinstance(value, str) else list(value) if isinstance(value, Iterable) else [None]
    codes = [language_code(tag) if isinstance(tag, str) else None for tag in tags]
    if None in codes:
        raise ValueError("a language code, such as en, or a list of them")
    return tuple(dict.fromkeys(filter(None, codes)))


_DEFAULTS = {option.name: option.default for option in fields(Options) if option.init}
OPTION_NAMES = tuple(_DEFAULTS)
_READERS: dict[str, Callable[[Any], Any]] = {
    "method": lambda value: one_of(value, *METHODS),
    "max_words": lambda value: whole_number(value, 1),
    "max_bytes": lambda value: whole_number(value, 4),  # room for any one character
    "max_sentences": lambda value: whole_number(value, 1),
    "ratio": _ratio,
    "max_tokens": lambda value: whole_number(value, 1),
    "tokenizer": _tokenizer,
    "method_options": lambda value: dict(_of_type(value, Mapping, "a mapping")),
    "query": lambda value: clean_text(_of_type(value, str, "a string")),
    "keyphrases": lambda value: whole_number(value, 0, 1000),
    "stop_words": _stop_words,
    "themes": _themes,
    "clusterer": lambda value: one_of(value, *CLUSTERERS),
    "depth": lambda value: whole_number(value, 1, 10),
    "language": _language,
    "explain": lambda value: _of_type(value, bool, "True or False"),
    "keep_text": lambda value: _of_type(value, bool, "True or False"),
    "max_group_sentences": lambda value: whole_number(value, 1),
    "ranker": lambda value: _of_type(value, Callable, "a function from a matrix to scores"),
    "model": _model,
    "summary_language": _languages,
    "genre": lambda value: one_of(value, "auto", *GENRES),
}


def extended(earlier: Options, stage: str, given: Mapping[str, Any]) -> Options:
    """The earlier options with those given to a stage. Refuses one that differs, or that comes too late."""
    if not given:
        return earlier
    options = options_from({**earlier.given, **given})
    stages_before = list(_ACTS_ON)[: list(_ACTS_ON).index(stage)]
    for name in given:
        if _agree_on(name, earlier, options):
            continue
        if name in earlier.given:
            raise ValueError(
                f"{stage} was given {name}={given[name]!r}, but an earlier stage {earlier.given[name]!r}"
            )
        for before in stages_before:
            if name in _ACTS_ON[before]:
                raise ValueError(f"{name} comes too late for {stage}: give it to {before} or before")
    return options


def check_same(one: Options, other: Options) -> None:
    """Refuses to join two groups whose options differ."""
    if one is other:
        return
    if differing := [name for name in OPTION_NAMES if not _agree_on(name, one, other)]:
        raise ValueError(
            f"these groups come from chains with different options ({', '.join(differing)}); "
            "give the chains the same ones"
        )


def _agree_on(name: str, one: Options, other: Options) -> bool:
    if name == "tokenizer" and one.counter and other.counter:  # all lambdas have one name
        return one.tokenizer == other.tokenizer and _agree(one.counter.encode, other.counter.encode)
    return _agree(getattr(one, name), getattr(other, name))


def _agree(one: Any, other: Any) -> bool:
    """Whether two values are the same. A function is a copy after a shuffle, so its code is compared."""
    if callable(one) and callable(other):
        return bool(getattr(one, "__code__", type(one)) == getattr(other, "__code__", type(other)))
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(_agree(one[key], other[key]) for key in one)
    return bool(one == other)
