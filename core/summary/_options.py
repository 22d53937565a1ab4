"""The options that flags, keyword arguments and YAML keys fill, and how a later stage adds to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from beamsum.core.models import Model, check_installed, name_of_model
from beamsum.core.summary._budget import Budget, TokenCounter, token_counter
from beamsum.core.summary._knobs import READERS, Knobs
from beamsum.core.summary._methods import COMMON_KNOBS, METHODS, SPECTRAL_KNOBS
from beamsum.core.summary._option_table import OPTIONS, STAGES, OptionTable
from beamsum.core.writer import Writer, WriterSettings

_BUDGETS = ("max_words", "max_bytes", "max_sentences", "ratio", "max_tokens")
_DEFAULT_WORDS = 100


@dataclass(kw_only=True)
class Options(OptionTable):
    """Everything that steers a summary, checked. A wrong value raises `ValueError` at once.

    `given` has the options that the caller set. Once it is read, `tokenizer` is only a name that can be
    recorded, and `counter` does the counting.
    """

    stop_words: tuple[str, ...] = ()
    model: Model | None = None
    summary_language: tuple[str, ...] = ()
    counter: TokenCounter | None = field(init=False, repr=False, compare=False)
    knobs: Knobs = field(init=False, repr=False)
    writing: WriterSettings | None = field(init=False, repr=False, compare=False)
    given: Mapping[str, Any] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        given = {}
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if value is not None and value is not option.default:
                given[name] = _checked(name, value, option.metadata["read"])
            setattr(self, name, given.get(name, option.default))
        self.counter, self.given = self._read_tokenizer(), given
        if self.counter:
            given["tokenizer"], self.tokenizer = self.counter, self.counter.name
        budgets = [name for name in _BUDGETS if getattr(self, name) is not None]
        if len(budgets) > 1:
            raise ValueError(f"give one budget, not {' and '.join(budgets)}")
        if not budgets:
            self.max_words = _DEFAULT_WORDS
        self.clusterer = self.clusterer or self._default_clusterer()
        self.knobs, self.writing = self._read_knobs(), self._read_writer()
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

    def new_writer(self) -> Writer | None:
        return Writer(self.writing) if self.writing else None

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

    def _read_writer(self) -> WriterSettings | None:
        if self.writer is None:
            if self.writer_model is not None:
                raise ValueError("writer_model needs a writer, the address of its server")
            return None
        model = self.writer_model or getattr(
            self.writer, "__name__", "" if isinstance(self.writer, str) else "function"
        )
        limits = (
            self.writer_concurrency,
            self.writer_timeout,
            self.writer_max_requests,
            self.writer_max_tokens,
        )
        return WriterSettings(self.writer, model, *limits)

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
    is_plain = all(
        type(value) in (str, int, float, bool) or value is OptionTable.stop_words for value in given.values()
    )
    if is_plain and "tokenizer" not in given:  # its file may have changed
        return _cached_options(**given)
    return _new_options(**given)


def _new_options(**given: Any) -> Options:
    options = Options(**given)
    # A default that was spelled out counts as given, so that a later stage cannot change it unnoticed.
    options.given = {name: getattr(options, name) for name in given} | dict(options.given)
    return options


_cached_options = lru_cache(32, typed=True)(_new_options)  # `summarize` is often called in a loop


def _checked(name: str, value: Any, read: Callable[[Any], Any]) -> Any:
    try:
        return read(value)
    except ValueError as wanted:
        raise ValueError(f"{name} must be {wanted}, not {value!r}") from None


def extended(earlier: Options, stage: str, given: Mapping[str, Any]) -> Options:
    """The earlier options with those given to a stage. Refuses one that differs, or that comes too late."""
    if not given:
        return earlier
    options = options_from({**earlier.given, **given})
    for name in given:
        if _agree_on(name, earlier, options):
            continue
        if name in earlier.given:
            raise ValueError(
                f"{stage} was given {name}={given[name]!r}, but an earlier stage {earlier.given[name]!r}"
            )
        if (before := OPTIONS[name].metadata["stage"]) in STAGES[: STAGES.index(stage)]:
            raise ValueError(f"{name} comes too late for {stage}: give it to {before} or before")
    return options


def check_same(one: Options, other: Options) -> None:
    """Refuses to join two groups whose options differ."""
    if one is other:
        return
    if differing := [name for name in OPTIONS if not _agree_on(name, one, other)]:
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
