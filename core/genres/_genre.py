"""What a genre must say, the helpers that genres share, and news, whose rules suit any plain prose."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
import regex

from beamsum.core.genres._tuning import DEFAULT_TUNING, Tuning
from beamsum.core.numerics import Bools, Floats
from beamsum.core.text import DEPENDENT, STANDS_ALONE, Graph, Layout, Span

# News puts what matters first. This is the tuning for text that does not.
WITHOUT_POSITION = DEFAULT_TUNING.changed(
    salience={"depth_power": 0.0, "lone_depth_power": 0.0, "query_depth_power": 0.0},
    gains={"early_word_bonus": 0.0},
    search={"late_opening": 1.0},
)

ADDRESS_PATTERN = r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"  # of e-mail

_SPEAKS_FOR_ITSELF = re.compile(r"(?i:i|we|you|my|our|your|here|so|and|but|also|finally)\b")
_ENDS_IN_A_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\d%]")  # other scripts have other marks
_LOOSE_SPACE = re.compile(r" (?=[,.](?!\w)|[;:!?](?!\S)|['’](?:s|m|d|re|ve|ll)\b|n['’]t\b)")

_ATTRIBUTIONS = (" said", " says", " told ")
_CHARACTERS_PER_ATTRIBUTION = 2500  # at most; a typical article has one for every 600


@dataclass(frozen=True, kw_only=True)
class Genre:
    """How one kind of text is laid out, and where its important sentences tend to stand.

    The layout serves every method. The rest is for `coverage`, but for the tuning of keyphrases.

    Attributes:
        layout: None for plain prose.
        weigh: Gives each sentence of a group a factor for its score.
        must_tell: Gives sets of sentences, as truth values or as weights, the most needed set first.
            The summary has one sentence of each set, as far as there is room.
        clause_start: Where the most needed sentence may be cut, if it is longer than the whole budget.
        by_consensus: Whether a group's summary is what most of its documents say.
        tuning: In the place of the default, which was fitted on news.
    """

    name: str
    layout: Layout | None = None
    weigh: Callable[[Graph], Floats] | None = None
    must_tell: Callable[[Graph], Sequence[Bools | Floats]] | None = None
    clause_start: re.Pattern[str] | None = None
    by_consensus: bool = False
    tuning: Tuning | None = None


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        engine = regex if r"\p{" in pattern else re  # which is quicker, but lacks Unicode's classes
        self._compile = partial(engine.compile, pattern, flags)

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = getattr(self._compile(), name)
        return vars(self)[name]


def lazily(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compiles a pattern at its first use. Most texts need few, and a short run would wait for them all."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))


def matching(graph: Graph, pattern: re.Pattern[str]) -> Bools:
    """Says which sentences have the pattern."""
    return np.array([bool(pattern.search(graph.text(row))) for row in range(len(graph.doc))])


def has_a_sign(text: str, signs: Mapping[str, re.Pattern[str]]) -> bool:
    """Says whether a text has any of the patterns. Each is sought only if the text has its key."""
    for key, sign in signs.items():
        # A pattern is much slower to find than a string, and a string than one character.
        if key[0] in text and key[-1] in text and key in text and sign.search(text):
            return True
    return False


def in_own_voice(sentence: str, words: int, grade: int) -> int:
    """Regrades for text whose writer says "I" or "we" throughout. In news, such a sentence is a quotation."""
    return STANDS_ALONE if grade == DEPENDENT and _SPEAKS_FOR_ITSELF.match(sentence) else grade


def without_loose_spaces(sentence: str) -> str:
    """Closes up the marks and endings that a tokenizer or a transcriber has set apart: "it 's late ."."""
    return _LOOSE_SPACE.sub("", sentence)


def capitalized(sentence: str) -> str:
    """Gives a capital to a sentence that has lost its first words, but not to one such as "iPhone sales"."""
    first_word = sentence.partition(" ")[0]
    return sentence[:1].upper() + sentence[1:] if first_word.islower() else sentence


def with_full_stop(line: str) -> str:
    """Ends a list's item or a terse line, which in a summary would run into the next sentence."""
    return f"{line}." if _ENDS_IN_A_WORD.search(line[-1:]) else line


def between(tags: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    """Gives the parts of a span that lie between the tags."""
    for tag in tags.finditer(text, start, end):
        yield start, tag.start()
        start = tag.end()
    yield start, end


def reports(text: str) -> bool:
    """Whether a text keeps telling what people said, as news does and a paper or a manual does not."""
    found = 0
    for attribution in _ATTRIBUTIONS:
        found += text.count(attribution)
        if found * _CHARACTERS_PER_ATTRIBUTION >= len(text):  # the first is mostly enough
            return True
    return False


NEWS = Genre(name="news")
