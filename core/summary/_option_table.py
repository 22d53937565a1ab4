"""The one table of options: each one's type, default, check and help, and the stage that acts on it."""

import difflib
import functools
import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, cast

from beamsum.core.genres import GENRES
from beamsum.core.inputs import clean_text
from beamsum.core.models import Model
from beamsum.core.summary._budget import Tokenizer
from beamsum.core.summary._clustering import CLUSTERERS, MOST_THEMES
from beamsum.core.summary._knobs import number, one_of, whole_number
from beamsum.core.summary._methods import METHODS
from beamsum.core.text import code_or_auto, is_language_tag, language_code
from beamsum.core.writer import WriterFunction, read_writer

Public = TypeVar("Public", bound=Callable[..., Any])

STAGES = _SPLIT, _, _BUILD, _CLUSTER, _RANK, _SELECT = (
    "SplitSentences",
    "GroupDocuments",
    "BuildMatrices",
    "ClusterSentences",
    "RankSentences",
    "SelectSentences",
)
_HELP_WIDTH = 104


def _option(default: Any, read: Callable[[Any], Any], help: str, stage: str = _SELECT) -> Any:
    """`read` gives a value in its one form, or raises a `ValueError` that says what is wanted."""
    return field(default=default, metadata={"read": read, "help": help, "stage": stage})


def _count(least: int, most: int | None = None) -> Callable[[Any], int]:
    return lambda value: whole_number(value, least, most)


def _name(*names: str) -> Callable[[Any], str]:
    return lambda value: one_of(value, *names)


def _quoted(names: Iterable[str]) -> str:
    *others, last = (f'"{name}"' for name in names)
    return f"{', '.join(others)} or {last}"


def _switch(value: Any) -> Any:
    return _of_type(value, bool, "True or False")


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


@dataclass(kw_only=True, eq=False, repr=False)
class OptionTable:
    """The options as fields, so that `help()` and editors show them on each class that takes them."""

    method: str = _option(
        "coverage",
        _name(*METHODS),
        f'{_quoted(METHODS)}. The default is "briefing" in a digest, and "coverage" elsewhere.',
        _SPLIT,
    )
    max_words: int | None = _option(
        None,
        _count(1),
        "The budget in words. Give at most one of the five budgets; with none it is 100 words.",
    )
    max_bytes: int | None = _option(None, _count(4), "The budget in bytes of UTF-8.")  # 4 fit any character
    max_sentences: int | None = _option(None, _count(1), "The budget in sentences.")
    ratio: float | None = _option(None, _ratio, "The budget as a share of the words, above 0 and at most 1.")
    max_tokens: int | None = _option(None, _count(1), "The budget in tokens, as `tokenizer` counts them.")
    tokenizer: Tokenizer | None = _option(
        None,
        _tokenizer,
        "The path of a `tokenizer.json`, or your function from a text to its tokens or their number.",
    )
    method_options: Mapping[str, Any] | None = _option(
        None,
        lambda value: dict(_of_type(value, Mapping, "a mapping")),
        'The method\'s own settings, such as {"redundancy": 0.7}; see docs/summarize.md.',
        _SPLIT,
    )
    query: str | None = _option(
        None,
        lambda value: clean_text(_of_type(value, str, "a string")),
        "A text that every summary is steered towards.",
        _BUILD,
    )
    keyphrases: int = _option(10, _count(0, 1000), "The most keyphrases that a row has, or 0 for none.")
    stop_words: Iterable[str] = _option((), _stop_words, "More words and phrases to disregard.", _BUILD)
    themes: int | str = _option("auto", _themes, 'How many themes a group has, or "auto".', _CLUSTER)
    clusterer: str | None = _option(
        None, _name(*CLUSTERERS), f"{_quoted(CLUSTERERS)}. By default, the method's own.", _CLUSTER
    )
    depth: int = _option(1, _count(1, 10), "How many levels of themes there are.")
    language: str = _option(
        "auto", _language, 'A code such as "en", or "auto" to detect each document\'s.', _SPLIT
    )
    explain: bool = _option(
        False, _switch, "Whether themes list their `members`, and a briefing's sentences their `reason`."
    )
    keep_text: bool = _option(False, _switch, "Whether each entry of a row's `documents` has its text.")
    max_group_sentences: int = _option(200_000, _count(1), "A group with more sentences is rejected.", _SPLIT)
    ranker: Callable[[Any], Any] | None = _option(
        None,
        lambda value: _of_type(value, Callable, "a function from a matrix to scores"),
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
        "auto", _name("auto", *GENRES), f'{_quoted(GENRES)}, or "auto" to decide for each document.', _SPLIT
    )
    writer: str | WriterFunction | None = _option(
        None,
        read_writer,
        "The base of an OpenAI-compatible API, or your own function from chat messages to a reply. Its model "
        "words each summary as `written`; see docs/writer.md. By default there is none.",
    )
    writer_model: str | None = _option(
        None, lambda value: _of_type(value, str, "a string"), "The name by which that server knows the model."
    )
    writer_concurrency: int = _option(4, _count(1, 256), "How many requests may be open at once.")
    writer_timeout: int = _option(120, _count(1), "The seconds for which a request waits.")
    writer_max_requests: int = _option(1000, _count(0), "The most requests of a run.")
    writer_max_tokens: int = _option(3_000_000, _count(0), "The most tokens of a run, sent and received.")


OPTIONS = {option.name: option for option in fields(OptionTable)}

_NO_ORDER = (
    "keep_order is only for summarize, which is given a list. A pipeline's elements have no order, and a "
    "text that is summarized alone needs none. Keep the passages in one element, and call summarize on them"
)


def takes_options(public: Public) -> Public:
    """Ends a function's or class's docstring with the options, and answers a mistyped one with a hint."""
    public.__doc__ = f"{inspect.cleandoc(public.__doc__ or '')}\n\nOptions:\n{_help()}\n"
    if not inspect.isclass(public):
        return cast(Public, _with_hints(public))
    public.__init__ = _with_hints(public.__init__)  # type: ignore[method-assign]
    return public


@functools.cache
def _help() -> str:
    entries = (f"{name}: {option.metadata['help']}" for name, option in OPTIONS.items())
    wrapper = textwrap.TextWrapper(_HELP_WIDTH, " " * 4, " " * 8, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, entries))


def _with_hints(function: Callable[..., Any]) -> Callable[..., Any]:
    known = [name for name in inspect.signature(function).parameters if name != "self"]

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - known:
            if name == "keep_order":
                raise TypeError(_NO_ORDER)
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(known)}"
            raise TypeError(f"there is no option {name!r}; {hint}")
        return function(*arguments, **keywords)

    return checked
