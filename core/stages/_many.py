"""A summary for each text of a column, with no Beam."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from beamsum.core.meaning import Model
from beamsum.core.methods import OPTION_NAMES, options_from, takes_options
from beamsum.core.settings import Tokenizer
from beamsum.core.stages._batches import batches_of, size_of
from beamsum.core.stages._summarize import summarize_batch
from beamsum.schemas import Document, Summary


@takes_options
def summarize_many(
    texts: Iterable[Any],
    *,
    method: str = "coverage",
    max_words: int | None = None,
    max_bytes: int | None = None,
    max_sentences: int | None = None,
    ratio: float | None = None,
    max_tokens: int | None = None,
    tokenizer: Tokenizer | None = None,
    method_options: Mapping[str, Any] | None = None,
    query: str | None = None,
    keyphrases: int = 10,
    stop_words: Iterable[str] = (),
    themes: int | str = "auto",
    clusterer: str | None = None,
    depth: int = 1,
    language: str = "auto",
    explain: bool = False,
    keep_text: bool = False,
    max_group_sentences: int = 200_000,
    ranker: Callable[[Any], Any] | None = None,
    model: Model | os.PathLike[str] | None = None,
    summary_language: Iterable[str] = (),
    genre: str = "auto",
) -> list[Summary | None]:
    """Summarizes each text alone, and gives a list that is in step with them.

    It has None for a value that is null, is not a string, has no word, or has over `max_group_sentences`.
    Raises `ValueError` for a wrong option, before any text is read.

    Args:
        texts: Strings or `Document`s, in any iterable or in a column of pandas, Polars, Arrow or NumPy.
    """
    arguments = locals()
    options = options_from({name: arguments[name] for name in OPTION_NAMES})
    _check_is_a_column(texts)
    summaries: list[Summary | None] = []
    for batch in batches_of(map(_as_document, texts), lambda document: size_of(document.text)):
        summaries += [each if isinstance(each, Summary) else None for each in summarize_batch(batch, options)]
    return summaries


def _check_is_a_column(texts: object) -> None:
    """Refuses what can be iterated, but would give characters, column names or whole rows."""
    kind = type(texts).__name__
    if isinstance(texts, str | bytes | Document):
        raise TypeError(f"summarize_many takes many texts, not one {kind}; call summarize, or pass a list")
    if isinstance(texts, Mapping) or hasattr(type(texts), "columns") or getattr(texts, "ndim", 1) > 1:
        raise TypeError(f'summarize_many takes one column, such as frame["body"], not a whole {kind}')
    if not isinstance(texts, Iterable):
        raise TypeError(f"summarize_many takes a list or a column of texts, not {kind}")


def _as_document(value: Any) -> Document:
    """Anything but a text becomes an empty document, which gets no summary."""
    if hasattr(value, "as_py"):  # an Arrow scalar
        value = value.as_py()
    if isinstance(value, Document):
        return value
    return Document("", str(value) if isinstance(value, str) else "")  # NumPy has a subclass of `str`
