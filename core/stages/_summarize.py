"""The whole chain of stages for one group, with no Beam."""

import warnings
from collections.abc import Iterable
from typing import Any

from beamsum.core.methods import Options, options_from
from beamsum.core.records import BadRecord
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


def summarize(documents: str | Document | Iterable[str | Document], **options: Any) -> Summary:
    """Summarizes one text, or a list of texts or `Document`s as one group, as `Summarize` would.

    The options are those in docs/api.md; by default, `coverage` within 100 words. Raises `ValueError` for a
    wrong option, a text with no word, or a group over the limit. Of documents with one id the latest is used,
    with a warning; a repeated text with no id counts once. Time and memory grow in step with the text.
    """
    settings = options_from(options)
    if isinstance(documents, str | Document):
        group = _split(documents, settings)
    elif isinstance(documents, Iterable) and not isinstance(documents, bytes | dict):
        group = _merged(list(documents), settings)
    else:
        raise TypeError(f"summarize takes a string, a Document or a list, not {type(documents).__name__}")
    group = build_matrix(group, settings)
    group = cluster_sentences(group, settings)
    group = rank_sentences(group, settings)
    return select_sentences(group, settings)


def _split(given: str | Document, options: Options) -> Group:
    if not isinstance(given, str | Document):
        raise TypeError(f"each document must be a string or a Document, not {type(given).__name__}")
    return split_document(Document("", given) if isinstance(given, str) else given, options)


def _merged(documents: list[str | Document], options: Options) -> Group:
    """The group takes the `group` value that its documents share, or else their lowest id."""
    groups = [_split(document, options) for document in documents]
    named = {document.id for document in documents if isinstance(document, Document)}
    if not groups:
        raise ValueError("there are no documents to summarize")
    shared = {group.articles[0].document.group for group in groups}
    key = (shared.pop() if len(shared) == 1 else None) or min(group.key for group in groups)
    for result in merge_groups(str(key), groups, options):
        if isinstance(result, Group):
            merged = result
        elif result.reason != "duplicate_id":
            raise BadRecord(result.reason, result.message)
        elif result.id in named:
            warnings.warn(result.message, stacklevel=3)
    return merged
