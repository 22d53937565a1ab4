"""How long a summary may be, what each sentence costs, and where to cut one that does not fit."""

import inspect
import json
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache, partial
from hashlib import sha256
from importlib.util import find_spec
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from beamsum.core.numerics import Ints
from beamsum.core.text import COUNTED, Article, Graph, lexicon_for, widths_of

Tokenizer = Callable[[str], Any] | str | os.PathLike[str]

_PROBE = "A few words."
_NAME_DIGITS = 16  # of a file's hash

_WORDS_OF_A_SENTENCE, _BYTES_OF_A_WORD, _TOKENS_OF_A_WORD = 25, 7, 1.5

_CHUNK = re.compile(r"\S+")


@dataclass(frozen=True)
class Budget:
    """Exactly one of the first five is set. `ratio` is a share of the group's words."""

    words: int | None = None
    bytes: int | None = None
    sentences: int | None = None
    ratio: float | None = None
    tokens: int | None = None
    count_tokens: Callable[[str], int] = len
    held_back: int = 0  # tokens that are kept free, because sentences count for more once they are joined

    def in_words(self) -> int:
        """About how many words it comes to, so that a writer can be told."""
        words = self.words or (
            (self.sentences or 0) * _WORDS_OF_A_SENTENCE
            + (self.bytes or 0) / _BYTES_OF_A_WORD
            + (self.tokens or 0) / _TOKENS_OF_A_WORD
        )
        return max(int(words), 1)

    def holds(self, language: str, sentences: list[str]) -> bool:
        if self.words:
            tokens = lexicon_for(language, "snowball").tokenize(sentences)
            return int(np.count_nonzero(tokens & COUNTED)) <= self.words
        return len(sentences) <= self.sentences if self.sentences else not self.excess(" ".join(sentences))

    def excess(self, text: str) -> int:
        """By how many bytes or tokens a text is too long, with its white space collapsed as in a summary."""
        text = " ".join(text.split())
        if self.tokens:
            return max(self.count_tokens(text) - self.tokens, 0)
        return max(len(text.encode()) - self.bytes, 0) if self.bytes else 0


@dataclass(frozen=True, eq=False, repr=False)
class TokenCounter:
    """Gives a text's number of tokens. `name` is what a manifest records."""

    name: str
    encode: Callable[[str], Any]

    def __call__(self, text: str) -> int:
        tokens = self.encode(text)
        if isinstance(tokens, Integral) and not isinstance(tokens, bool) and int(tokens) >= 0:
            return int(tokens)
        # A mapping of `input_ids`, or a batch of one, has a length too, but it is not the count.
        is_flat = not isinstance(tokens, str | Mapping) and len(getattr(tokens, "shape", [0])) == 1
        if not (isinstance(tokens, Sized) and is_flat):
            raise ValueError(
                f"the tokenizer {self.name} must give a flat list of tokens or their number, but gave "
                f"{type(tokens).__name__}; of a tokenizer object, pass the method `encode`"
            )
        return len(tokens)

    def __repr__(self) -> str:
        return self.name


def token_counter(tokenizer: Tokenizer) -> TokenCounter:
    """Reads a file now, so that workers do not need it. Raises `ValueError` if nothing can be counted."""
    if isinstance(tokenizer, TokenCounter):
        return tokenizer
    if not callable(tokenizer):
        try:
            return counter_from_json(Path(tokenizer).expanduser().read_bytes(), os.fspath(tokenizer))
        except OSError as error:
            raise ValueError(
                f"the tokenizer {os.fspath(tokenizer)} cannot be read ({error.strerror}); "
                "give the path of a local tokenizer.json, or a function"
            ) from None
    name = getattr(tokenizer, "__qualname__", type(tokenizer).__name__)
    owner: Any = getattr(tokenizer, "__self__", None)
    if name == "Tokenizer.encode" and hasattr(owner, "no_truncation"):  # it may cut and pad as its file does
        return counter_from_json(owner.to_str().encode(), name)
    if name == "CompiledTokenizer.encode":  # likewise since `tokenizers` 1.0, but it cannot give its file
        tokenizer = partial(owner.encode, truncation=None, padding=None)
    if inspect.ismethod(tokenizer) and "disallowed_special" in inspect.signature(tokenizer).parameters:
        tokenizer = partial(tokenizer, disallowed_special=())  # or tiktoken raises on "<|endoftext|>"
    counter = TokenCounter(name, tokenizer)
    counter(_PROBE)
    return counter


def counter_from_json(content: bytes, source: str) -> TokenCounter:
    """The counter for a `tokenizer.json`, which is named by its content. `source` is for messages."""
    if find_spec("tokenizers") is None:
        raise ValueError("a tokenizer.json needs the extra `tokenizer`: pip install 'beamsum[tokenizer]'")
    try:
        return _parsed(content)
    except Exception as error:  # the library raises no narrower kind
        raise ValueError(f"{source} is not a Hugging Face tokenizer.json: {error}") from None


@lru_cache(2)  # `summarize` is often called in a loop
def _parsed(content: bytes) -> TokenCounter:
    import tokenizers

    # These are turned off in the JSON, which is the same for all versions of the library.
    settings = json.loads(content) | {"truncation": None, "padding": None}
    if settings.get("model", {}).get("dropout"):  # for training: it makes the count random
        settings["model"]["dropout"] = None
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
    if hasattr(tokenizer, "compile"):  # since 1.0, only a compiled tokenizer encodes
        tokenizer = tokenizer.compile()
    return TokenCounter(f"sha256:{sha256(content).hexdigest()[:_NAME_DIGITS]}", tokenizer.encode)


def costs_and_room(graph: Graph, budget: Budget) -> tuple[Ints, int]:
    """Each sentence's cost with its speaker's label, and the room for all, in the budget's unit."""
    rows = range(len(graph.words))
    if budget.bytes:  # each sentence pays for a space, and the last needs none
        costs = np.array([len(graph.labelled(row).encode()) + 1 for row in rows])
        room = budget.bytes + 1
    elif budget.tokens:
        frame = budget.count_tokens("")  # such as [CLS] and [SEP], which a summary has only once
        costs = np.array([max(budget.count_tokens(graph.labelled(row)) - frame, 1) for row in rows])
        room = max(budget.tokens - frame - budget.held_back, 0)
    elif budget.sentences:
        costs, room = np.ones(len(rows), dtype=np.int64), budget.sentences
    else:
        costs = graph.words
        if any(article.units for article in graph.articles):
            costs = costs + np.array([len(graph.label(row).split()) for row in rows])
        room = budget.words or int((budget.ratio or 0) * costs.sum() + 1e-9)
    return costs, room


def fitting_length(article: Article, text: str, budget: Budget) -> int:
    """How many characters of a sentence fit, ending on a word. A first word that is too long is cut."""

    def last_that_fits(ends: Sequence[int]) -> int:
        """Tokens do not always grow with the text, but the end that is found has itself been counted."""
        fitting = bisect_right(ends, 0, key=lambda end: budget.excess(text[:end]))
        return ends[fitting - 1] if fitting else 0

    ends = list(islice(_word_ends(article, text), budget.words or budget.bytes))
    return last_that_fits(ends) or last_that_fits(range(1, min(ends, default=0)))


def _word_ends(article: Article, text: str) -> Iterator[int]:
    for chunk in _CHUNK.finditer(text):
        tokens = article.lexicon.tokenize([chunk[0]])
        starts = chunk.start() - 1 + widths_of(tokens).cumsum() - widths_of(tokens)
        yield from starts[tokens & COUNTED != 0][1:].tolist()
        yield chunk.end()
