"""The one table of options, with each one's type, default, check and help, and how later stages add to it."""

import difflib
import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache, lru_cache, wraps
from typing import Any, TypeVar, cast

from beamsum.core.genres import GENRES
from beamsum.core.inputs import clean_text
from beamsum.core.models import Model, check_installed, name_of_model
from beamsum.core.summary._budget import Budget, TokenCounter, Tokenizer, token_counter
from beamsum.core.summary._clustering import CLUSTERERS, MOST_THEMES
from beamsum.core.summary._knobs import Knobs, Reader, one_of, whole_number, word_or
from beamsum.core.summary._methods import COMMON_KNOBS, METHODS, SPECTRAL_KNOBS
from beamsum.core.text import code_or_auto, is_language_tag, language_code
from beamsum.core.writer import Writer, WriterFunction, WriterSettings, read_writer

_Public = TypeVar("_Public", bound=Callable[..., Any])

_STAGES = _SPLIT, _, _BUILD, _CLUSTER, _RANK, _SELECT = (
    "SplitSentences",
    "GroupDocuments",
    "BuildMatrices",
    "ClusterSentences",
    "RankSentences",
    "SelectSentences",
)
_HELP_WIDTH = 104

_BUDGETS = ("max_words", "max_bytes", "max_sentences", "ratio", "max_tokens")
_DEFAULT_WORDS = 100
_LONGEST_CHARACTER = 4  # bytes


def _option(default: Any, read: Reader, help: str, stage: str = _SELECT) -> Any:
    return field(default=default, metadata={"read": read, "help": help, "stage": stage})


def _quoted(names: Iterable[str]) -> str:
    *others, last = (f'"{name}"' for name in names)
    return f"{', '.join(others)} or {last}"


def _of_type(kind: Any, wanted: str) -> Reader:
    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise ValueError(wanted)
        return value

    return read


_string, _switch = _of_type(str, "a string"), _of_type(bool, "True or False")


def _ratio(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1:
        raise ValueError("a share above 0 and at most 1")
    return float(value)


def _stop_words(value: Any) -> tuple[str, ...]:
    words = None if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if words is None or not all(isinstance(word, str) for word in words):
        raise ValueError("a list of words and phrases")
    return tuple(sorted({clean_text(word).strip() for word in words} - {""}))


def _language(value: Any) -> str:
    if not isinstance(value, str) or not (value.lower() == "auto" or is_language_tag(value)):
        raise ValueError("auto or an ISO 639-1, 639-2 or 639-3 code, such as en or fra")
    return code_or_auto(value)


def _model(value: Any) -> Model:
    model = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not (callable(model) or (isinstance(model, str) and model.strip())):
        raise ValueError("a model's name, a folder, or a function from texts to vectors")
    return cast(Model, model)


def _languages(value: Any) -> tuple[str, ...]:
    tags = [value] if isinstance(value, str) else list(value) if isinstance(value, Iterable) else [None]
    codes = [language_code(tag) if isinstance(tag, str) else None for tag in tags]
    if None in codes:
        raise ValueError("a language code, such as en, or a list of them")
    return tuple(dict.fromkeys(filter(None, codes)))


@dataclass(kw_only=True, eq=False, repr=False)
class OptionTable:
    """The options as fields, so that `help()` and editors show them on each class that takes them."""

    method: str = _option(
        "coverage",
        one_of(*METHODS),
        f'{_quoted(METHODS)}. The default is "briefing" in a digest, and "coverage" elsewhere.',
        _SPLIT,
    )
    max_words: int | None = _option(
        None,
        whole_number(1),
        "The budget in words. Give at most one of the five budgets; with none it is 100 words.",
    )
    max_bytes: int | None = _option(None, whole_number(_LONGEST_CHARACTER), "The budget in bytes of UTF-8.")
    max_sentences: int | None = _option(None, whole_number(1), "The budget in sentences.")
    ratio: float | None = _option(None, _ratio, "The budget as a share of the words, above 0 and at most 1.")
    max_tokens: int | None = _option(
        None, whole_number(1), "The budget in tokens, as `tokenizer` counts them."
    )
    tokenizer: Tokenizer | None = _option(
        None,
        _of_type(
            Callable | str | os.PathLike,
            "the path of a tokenizer.json, or a function such as a tokenizer's `encode`",
        ),
        "The path of a `tokenizer.json`, or your function from a text to its tokens or their number.",
    )
    method_options: Mapping[str, Any] | None = _option(
        None,
        lambda value: dict(_of_type(Mapping, "a mapping")(value)),
        'The method\'s own settings, such as {"redundancy": 0.7}; see docs/summarize.md.',
        _SPLIT,
    )
    query: str | None = _option(
        None,
        lambda value: clean_text(_string(value)),
        "A text that every summary is steered towards.",
        _BUILD,
    )
    keyphrases: int = _option(10, whole_number(0, 1000), "The most keyphrases that a row has, or 0 for none.")
    stop_words: Iterable[str] = _option((), _stop_words, "More words and phrases to disregard.", _BUILD)
    themes: int | str = _option(
        "auto",
        word_or("auto", whole_number(1, MOST_THEMES)),
        'How many themes a group has, or "auto".',
        _CLUSTER,
    )
    clusterer: str | None = _option(
        None, one_of(*CLUSTERERS), f"{_quoted(CLUSTERERS)}. By default, the method's own.", _CLUSTER
    )
    depth: int = _option(1, whole_number(1, 10), "How many levels of themes there are.")
    language: str = _option(
        "auto", _language, 'A code such as "en", or "auto" to detect each document\'s.', _SPLIT
    )
    explain: bool = _option(
        False, _switch, "Whether themes list their `members`, and a briefing's sentences their `reason`."
    )
    keep_text: bool = _option(False, _switch, "Whether each entry of a row's `documents` has its text.")
    max_group_sentences: int = _option(
        200_000, whole_number(1), "A group with more sentences is rejected.", _SPLIT
    )
    ranker: Callable[[Any], Any] | None = _option(
        None,
        _of_type(Callable, "a function from a matrix to scores"),
        "Your own function from a group's counts, a `scipy.sparse.csr_array` of sentences by terms, to a "
        "score for each sentence. The best are then taken as they are, without the method's selection or "
        "the rules of readability; `Group.with_scores` keeps both.",
        _RANK,
    )
    model: Model | os.PathLike[str] | None = _option(
        None,
        _model,
        "A sentence model's name on the Hugging Face hub, its folder, or your own function from a list of "
        "texts to their vectors; see docs/model.md. By default there is none.",
        _BUILD,
    )
    summary_language: Iterable[str] = _option(
        (),
        _languages,
        "The reader's language codes, the preferred first. A group is told from its documents in the first "
        "of them that it has, or else in a language of its own.",
        _BUILD,
    )
    genre: str = _option(
        "auto", one_of("auto", *GENRES), f'{_quoted(GENRES)}, or "auto" to decide for each document.', _SPLIT
    )
    writer: str | WriterFunction | None = _option(
        None,
        read_writer,
        "The base of an OpenAI-compatible API, or your own function from chat messages to a reply. Its model "
        "words each summary as `written`; see docs/writer.md. By default there is none.",
    )
    writer_model: str | None = _option(None, _string, "The name by which that server knows the model.")
    writer_concurrency: int = _option(4, whole_number(1, 256), "How many requests may be open at once.")
    writer_timeout: int = _option(120, whole_number(1), "The seconds for which a request waits.")
    writer_max_requests: int = _option(1000, whole_number(0), "The most requests of a run.")
    writer_max_tokens: int = _option(
        3_000_000, whole_number(0), "The most tokens of a run, sent and received."
    )


OPTIONS = {option.name: option for option in fields(OptionTable)}

_NO_ORDER = (
    "keep_order is only for summarize, which is given a list. A pipeline's elements have no order, and a "
    "text that is summarized alone needs none. Keep the passages in one element, and call summarize on them"
)


def takes_options(public: _Public) -> _Public:
    """Ends a function's or class's docstring with the options, and answers a mistyped one with a hint."""
    public.__doc__ = f"{inspect.cleandoc(public.__doc__ or '')}\n\nOptions:\n{_help()}\n"
    if not inspect.isclass(public):
        return cast(_Public, _with_hints(public))
    public.__init__ = _with_hints(public.__init__)  # type: ignore[method-assign]
    return public


@cache
def _help() -> str:
    wrapper = textwrap.TextWrapper(_HELP_WIDTH, " " * 4, " " * 8, break_on_hyphens=False)
    return "\n".join(wrapper.fill(f"{name}: {option.metadata['help']}") for name, option in OPTIONS.items())


def _with_hints(function: Callable[..., Any]) -> Callable[..., Any]:
    known = [name for name in inspect.signature(function).parameters if name != "self"]

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - known:
            if name == "keep_order":
                raise TypeError(_NO_ORDER)
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(known)}"
            raise TypeError(f"there is no option {name!r}; {hint}")
        return function(*arguments, **keywords)

    return checked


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
        own_name = getattr(self.writer, "__name__", "function") if callable(self.writer) else ""
        limits = (
            self.writer_concurrency,
            self.writer_timeout,
            self.writer_max_requests,
            self.writer_max_tokens,
        )
        return WriterSettings(self.writer, self.writer_model or own_name, *limits)

    def _default_clusterer(self) -> str:
        """Gives the method's clusterer, or its paper's under `literal` unless a spectral knob is given."""
        method, given = METHODS[self.method], self.method_options or {}
        if method.literal_clusterer and given.keys().isdisjoint(SPECTRAL_KNOBS):
            _, literal = _knob("literal", given.get("literal", False))
            return method.literal_clusterer if literal else method.clusterer
        return method.clusterer

    def _read_knobs(self) -> Knobs:
        method = METHODS[self.method]
        known = (*COMMON_KNOBS, *method.knobs, *(SPECTRAL_KNOBS if self.clusterer == "spectral" else ()))
        given = self.method_options or {}
        for name in given:
            if name in SPECTRAL_KNOBS and name not in known:
                raise ValueError(
                    f"the method option {name} needs the spectral clusterer, not {self.clusterer}"
                )
            if name not in known:
                raise ValueError(
                    f"{self.method} has no method option {name!r}; it has {', '.join(sorted(known))}"
                )
        if "theme_share" in given and self.themes != "auto":
            raise ValueError("give themes or the method option theme_share, not both")
        own = dict(map(_knob, given, given.values()))
        return Knobs(**method.defaults | (method.literal if own.get("literal") else {}) | own)


def options_from(given: Mapping[str, Any]) -> Options:
    """The options with these values. None stands for a value that was not given."""
    given = {name: value for name, value in given.items() if value is not None}
    is_plain = all(
        type(value) in (str, int, float, bool) or value is OptionTable.stop_words for value in given.values()
    )
    if is_plain and "tokenizer" not in given:  # its file may have changed
        return _cached_options(**given)
    return _new_options(**given)


def options_in(table: OptionTable) -> Options:
    """The options that a transform or a call was given."""
    return options_from({name: getattr(table, name) for name in OPTIONS})


def _new_options(**given: Any) -> Options:
    options = Options(**given)
    # A default that was spelled out counts as given, so that a later stage cannot change it unnoticed.
    options.given = {name: getattr(options, name) for name in given} | dict(options.given)
    return options


_cached_options = lru_cache(32, typed=True)(_new_options)  # `summarize` is often called in a loop


def _checked(name: str, value: Any, read: Reader) -> Any:
    try:
        return read(value)
    except ValueError as wanted:
        raise ValueError(f"{name} must be {wanted}, not {value!r}") from None


def _knob(name: str, value: Any) -> tuple[str, Any]:
    """A method option's field of `Knobs`, and its checked value."""
    field_name = "lambda_" if name == "lambda" else name
    return field_name, _checked(name, value, Knobs.__annotations__[field_name].__metadata__[0])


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
        if (before := OPTIONS[name].metadata["stage"]) in _STAGES[: _STAGES.index(stage)]:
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
