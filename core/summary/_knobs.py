"""The settings behind `method_options`, and how each is read from a flag's text or a Python value."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from beamsum.core.genres import DEFAULT_TUNING, Tuning


@dataclass(frozen=True)
class Knobs:
    """The defaults here are those of `coverage`. Each method's row overrides some."""

    stemmer: str = "snowball"
    unit: str = "sentence"
    terms: str = "words"
    weights: str = "tfidf"
    alpha: float | str = "gcv"
    link_span: int = 1
    sentence_weight: str | Callable[[str, int], float] = "none"
    term_weight: str | Callable[[str], float] = "none"
    bonus_words: str = ""
    hierarchy: str = "same"
    theme_sentences: int = 1
    theme_share: float | None = None
    lambda_: float = 0.5
    term_links: float = 0.0
    rounds: int = 10
    redundancy: float = 0.5
    rewordings: str = "tell"
    readable: bool = True
    literal: bool = False
    tuning: Tuning = DEFAULT_TUNING  # no method option sets it


def whole_number(value: Any, least: int, most: int | None = None) -> int:
    wanted = (
        f"a whole number of at least {least}" if most is None else f"a whole number from {least} to {most}"
    )
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= (most or math.inf):
        raise ValueError(wanted)
    return int(value)


def number(value: Any, least: float, most: float) -> float:
    try:
        if not isinstance(value, bool) and least <= float(value) <= most:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"a number from {least:g} to {most:g}")


def one_of(value: Any, *names: str) -> str:
    if not isinstance(value, str) or value not in names:
        raise ValueError(f"one of {', '.join(names)}")
    return value


def _count(value: Any, most: int) -> int:
    return whole_number(int(value) if isinstance(value, str) and value.isdecimal() else value, 1, most)


def _switch(value: Any) -> bool:
    return one_of(str(value).lower(), "true", "false") == "true"


def _alpha(value: Any) -> float | str:
    try:
        return "gcv" if str(value).lower() == "gcv" else number(value, 0, 1e6)
    except ValueError as error:
        raise ValueError(f"gcv or {error}") from None


def _words(value: Any) -> str:
    if isinstance(value, list | tuple | set | frozenset) and all(isinstance(word, str) for word in value):
        return ",".join(sorted(value))
    if not isinstance(value, str):
        raise ValueError("words with commas between them, or a list of words")
    return value


READERS: dict[str, Callable[[Any], Any]] = {
    "stemmer": lambda value: one_of(value, "snowball", "porter", "none"),
    "unit": lambda value: one_of(value, "sentence", "paragraph"),
    "terms": lambda value: one_of(value, "words", "phrases"),
    "weights": lambda value: one_of(value, "count", "tfidf"),
    "alpha": _alpha,
    "link_span": lambda value: _count(value, 20),
    "sentence_weight": lambda value: (
        value if callable(value) else one_of(value, "none", "printed", "length-position")
    ),
    "term_weight": lambda value: value if callable(value) else one_of(value, "none", "idf"),
    "bonus_words": _words,
    "hierarchy": lambda value: one_of(value, "same", "distinct", "summaries"),
    "theme_sentences": lambda value: _count(value, 100),
    "theme_share": lambda value: number(value, 0, 1),
    "lambda": lambda value: number(value, 0, 1),
    "term_links": lambda value: number(value, 0, 1),
    "rounds": lambda value: _count(value, 1000),
    "redundancy": lambda value: number(value, 0, 1),
    "rewordings": lambda value: one_of(value, "skip", "tell"),
    "readable": _switch,
    "literal": _switch,
}
