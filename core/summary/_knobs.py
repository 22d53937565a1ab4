"""The settings behind `method_options`, and how a setting is read from a flag's text or a Python value."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from beamsum.core.genres import DEFAULT_TUNING, Tuning

Reader = Callable[[Any], Any]  # gives a value in its one form, or raises a `ValueError` with what is wanted


def whole_number(least: int, most: float = math.inf) -> Reader:
    def read(value: Any) -> int:
        if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
            span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
            raise ValueError(f"a whole number {span}")
        return int(value)

    return read


def one_of(*names: str) -> Reader:
    def read(value: Any) -> str:
        if not isinstance(value, str) or value not in names:
            raise ValueError(f"one of {', '.join(names)}")
        return value

    return read


def word_or(word: str, other: Reader) -> Reader:
    def read(value: Any) -> Any:
        try:
            return word if str(value).lower() == word else other(value)
        except ValueError as wanted:
            raise ValueError(f"{word} or {wanted}") from None

    return read


def _up_to(most: float) -> Reader:
    def read(value: Any) -> float:
        with suppress(TypeError, ValueError):
            if not isinstance(value, bool) and 0 <= float(value) <= most:
                return float(value)
        raise ValueError(f"a number from 0 to {most:g}")

    return read


def _count(most: int) -> Reader:
    read = whole_number(1, most)
    return lambda value: read(int(value) if isinstance(value, str) and value.isdecimal() else value)


def _function_or(*names: str) -> Reader:
    return lambda value: value if callable(value) else one_of(*names)(value)


def _switch(value: Any) -> bool:
    return bool(one_of("true", "false")(str(value).lower()) == "true")


def _words(value: Any) -> str:
    if isinstance(value, list | tuple | set | frozenset) and all(isinstance(word, str) for word in value):
        return ",".join(sorted(value))
    if not isinstance(value, str):
        raise ValueError("words with commas between them, or a list of words")
    return value


@dataclass(frozen=True)
class Knobs:
    """Each method option with its reader. The defaults are those of `coverage`; a method overrides some."""

    stemmer: Annotated[str, one_of("snowball", "porter", "none")] = "snowball"
    unit: Annotated[str, one_of("sentence", "paragraph")] = "sentence"
    terms: Annotated[str, one_of("words", "phrases")] = "words"
    weights: Annotated[str, one_of("count", "tfidf")] = "tfidf"
    alpha: Annotated[float | str, word_or("gcv", _up_to(1e6))] = "gcv"
    link_span: Annotated[int, _count(20)] = 1
    sentence_weight: Annotated[
        str | Callable[[str, int], float], _function_or("none", "printed", "length-position")
    ] = "none"
    term_weight: Annotated[str | Callable[[str], float], _function_or("none", "idf")] = "none"
    bonus_words: Annotated[str, _words] = ""
    hierarchy: Annotated[str, one_of("same", "distinct", "summaries")] = "same"
    theme_sentences: Annotated[int, _count(100)] = 1
    theme_share: Annotated[float | None, _up_to(1)] = None
    lambda_: Annotated[float, _up_to(1)] = 0.5
    term_links: Annotated[float, _up_to(1)] = 0.0
    rounds: Annotated[int, _count(1000)] = 10
    redundancy: Annotated[float, _up_to(1)] = 0.5
    rewordings: Annotated[str, one_of("skip", "tell")] = "tell"
    readable: Annotated[bool, _switch] = True
    literal: Annotated[bool, _switch] = False
    tuning: Tuning = DEFAULT_TUNING  # no method option sets it
