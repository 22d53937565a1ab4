"""The whole chain of stages for one group, with no Beam."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from beamsum.core.meaning import Model, encoder_for
from beamsum.core.methods import OPTION_NAMES, Options, options_from, takes_options
from beamsum.core.records import BadRecord
from beamsum.core.stages._embedding import embed_groups
from beamsum.core.stages._group import Group
from beamsum.core.stages._steps import (
    build_matrix,
    cluster_sentences,
    merge_groups,
    rank_sentences,
    select_sentences,
    split_document,
)
from beamsum.schemas import Document, Summary


@takes_options
def summarize(
    documents: str | Document | Iterable[str | Document],
    *,
    method: str = "coverage",
    max_words: int | None = None,
    max_bytes: int | None = None,
    max_sentences: int | None = None,
    ratio: float | None = None,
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
) -> Summary:
    """Summarizes one text, or a list of texts or `Document`s as one group, as `Summarize` would.

    Raises `ValueError` for a wrong option, a text with no word, or a group over the limit. Of documents with
    one id the latest is used, with a warning; a repeated text with no id is marked as a copy. Time and
    memory grow in step with the text.
    """
    arguments = locals()
    options = options_from({name: arguments[name] for name in OPTION_NAMES})
    if isinstance(documents, str | Document):
        group = _split(documents, options)
    elif isinstance(documents, Iterable) and not isinstance(documents, bytes | dict):
        group = _merged(list(documents), options)
    else:
        raise TypeError(f"summarize takes a string, a Document or a list, not {type(documents).__name__}")
    if options.model is not None:
        (group,) = embed_groups([group], encoder_for(options.model))
    return select_sentences(rank_sentences(cluster_sentences(build_matrix(group))))


def _split(given: str | Document, options: Options) -> Group:
    if not isinstance(given, str | Document):
        raise TypeError(f"each document must be a string or a Document, not {type(given).__name__}")
    return split_document(Document("", given) if isinstance(given, str) else given, options)


def _merged(documents: list[str | Document], options: Options) -> Group:
    """The group takes the `group` value that its documents share, or else their lowest id."""
    groups = [_split(document, options) for document in documents]
    if not groups:
        raise ValueError("there are no documents to summarize")
    shared = {group.articles[0].document.group for group in groups}
    key = (shared.pop() if len(shared) == 1 else None) or min(group.key for group in groups)
    for result in merge_groups(str(key), groups):
        if isinstance(result, Group):
            merged = result
        elif result.reason != "duplicate_id":
            raise BadRecord(result.reason, result.message)
        else:
            warnings.warn(result.message, stacklevel=4)
    return merged
