"""Gives groups the vectors that can change their summaries, and no others.

A model takes a hundred times as long for a sentence as all other stages do. So to skip rewordings, a group is
summarized on trial, only the chosen sentences are embedded, and the trial is repeated if one was a repeat.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import chain

from beamsum.core.models import Encoder, Meanings
from beamsum.core.summary._by_meaning import rows_for_query, terms_to_link
from beamsum.core.summary._group import (
    Group,
    languages_in_order,
    made_by,
    openings_in_other_languages,
    rows_to_support,
)
from beamsum.core.summary._stages import build_matrices, cluster_sentences, drafts_of, rank_sentences

_MOST_TRIALS = 5
_MOST_CHOSEN = 60  # sentences of a summary that are embedded
_LATEST_TOLD = 40  # sentences of earlier nights

# Yields the texts whose vectors it needs before it can go on, so that many groups' texts make one batch.
Needs = Generator[list[str], None, None]


def embed_groups(groups: Sequence[Group], encoder: Encoder) -> list[Group]:
    """Copies of the groups, each with its `meanings` and the `language` in which it is told."""
    copies = [replace(group, meanings=Meanings(encoder.opposites)) for group in groups]
    waiting = [(made_by("BuildMatrices", group.meanings), _needs(group)) for group in copies]
    while waiting:
        asked = [(meanings, needs, next(needs, None)) for meanings, needs in waiting]
        lacking = [(meanings, text) for meanings, _, texts in asked for text in meanings.lacking(texts or ())]
        vectors = encoder.encode([text for _, text in lacking])
        for (meanings, text), vector in zip(lacking, vectors, strict=True):
            meanings.vectors[text] = vector
        waiting = [(meanings, needs) for meanings, needs, texts in asked if texts is not None]
    return copies


def _needs(group: Group) -> Needs:
    """Sets the group's language to the first in which it has something to tell."""
    languages = languages_in_order(group)
    if _skips_rewordings(group):
        yield list(group.told[-_LATEST_TOLD:])
    for language in languages:
        group.language = language
        yield _before_ranking(group)
        if len(group.distinct_articles()) == 1 and not group.told:  # a writer seldom repeats a sentence
            return
        if openings := openings_in_other_languages(group):
            ranked = _ranked(group)
            yield [*_texts(ranked, rows_to_support(ranked.scores)), *chain(*openings)]
        is_settled = len(languages) == 1 and not _skips_rewordings(group)
        if is_settled or (yield from _in_trials(_ranked(group))):
            return
    group.language = languages[0]


def _before_ranking(group: Group) -> list[str]:
    """The query with the sentences that may answer it, and the terms that may be linked."""
    query, links_terms = group.query_text(), group.options.knobs.term_links > 0
    if not query and not links_terms:
        return []
    graph = made_by("BuildMatrices", build_matrices([group])[0].graph)  # by words, as nothing has a vector
    answers = list(map(graph.text, rows_for_query(graph)))
    on_query = [query, *answers] if query and answers else []
    return on_query + (terms_to_link(graph)[1] if links_terms else [])


def _in_trials(ranked: Group) -> Generator[list[str], None, bool]:
    """Goes on until every chosen sentence has a vector. Returns whether the summary has any."""
    for _ in range(_MOST_TRIALS):
        chosen = _texts(ranked, sorted(drafts_of([ranked])[0].rows)[:_MOST_CHOSEN])
        if not (_skips_rewordings(ranked) and made_by("BuildMatrices", ranked.meanings).lacking(chosen)):
            break
        yield chosen
    return bool(chosen)


def _skips_rewordings(group: Group) -> bool:
    return group.options.knobs.rewordings == "skip"


def _ranked(group: Group) -> Group:
    return rank_sentences(cluster_sentences(build_matrices([group])))[0]


def _texts(group: Group, rows: list[int]) -> list[str]:
    return [made_by("BuildMatrices", group.graph).text(row) for row in rows]
