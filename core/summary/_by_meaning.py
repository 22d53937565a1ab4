"""What a model adds to a group: answers to its query, links between terms, and repeats in other words.

A cosine cannot decide what is a repeat: "is buying" and "is selling" give 0.95. So it only finds the
candidates, and any sign of a change makes the sentence news. docs/measurements.md has what these rules catch
and miss.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beamsum.core.models import Meanings
from beamsum.core.numerics import Floats, Ints, Matrix, best_first, scaled, unit_length
from beamsum.core.text import DEPENDENT, Claim, Comparison, Graph, detect_language, name_keys, number_terms

_FOUND_BY_WORDS = 0.6  # the share of a query's weight; where the group has more, a model adds nothing
_COMPARED_WITH_QUERY = 200  # sentences
_ON_THE_QUERY = 0.3  # the cosine from which a sentence may be on a query's subject
_ANSWERS = 10  # the nearest sentences, whose terms join the query
_WEIGHT_OF_ANSWERS = 2.0  # beside the query's own terms
_SUPPORTED = 24  # sentences
_LINKED_TERMS = 300  # the most frequent
_SYNONYMS, _MOST_LINKS = 0.7, 3  # the cosine from which two terms are linked, and the links of each


def rows_for_query(graph: Graph) -> list[int]:
    """The sentences to compare with the query: those with most of its words, and then the earliest.

    There are none if there is no query, or if the group has most of its words.
    """
    if not graph.query_text or np.square(graph.vectorize([graph.query_text]).values).sum() >= _FOUND_BY_WORDS:
        return []
    prose = np.flatnonzero(graph.grades <= max(DEPENDENT, graph.grades.min()))
    by_words = graph.relevance()
    promise = 1 / (1 + graph.position) + (0 if by_words is None else by_words)
    return sorted(prose[best_first(promise[prose].round(9))[:_COMPARED_WITH_QUERY]].tolist())


def add_meanings(graph: Graph, meanings: Meanings) -> None:
    """Gives a new graph its vectors. Its query gains the terms of the sentences nearest in meaning."""
    graph.meanings = meanings
    rows = rows_for_query(graph)
    if not graph.query_text or not rows:
        return
    cosines = meanings.cosines([graph.query_text], [graph.text(row) for row in rows])[0]
    nearest = [place for place in best_first(cosines)[:_ANSWERS].tolist() if cosines[place] > _ON_THE_QUERY]
    graph.answers = answers = [rows[place] for place in nearest]
    weights = np.zeros(len(graph.doc))
    weights[answers] = cosines[nearest] - _ON_THE_QUERY
    graph.nearness = min(float(weights.max()) / (1 - _ON_THE_QUERY), 1.0)
    if (found := graph.vectors.transposed_times(weights)).any():
        graph.query = unit_length(
            (0 if graph.query is None else graph.query) + _WEIGHT_OF_ANSWERS * unit_length(found)
        )


def terms_to_link(graph: Graph) -> tuple[Ints, list[str]]:
    """The columns of the most frequent terms, and their spellings."""
    columns = np.sort(best_first(graph.counts.transposed_times(np.ones(len(graph.doc))))[:_LINKED_TERMS])
    names = graph.term_names()
    return columns, [names[column] for column in columns.tolist()]


def term_links(graph: Graph) -> Matrix | None:
    """Gives W_TT of Cai et al., section 3.1: each frequent term's cosine to its few nearest in meaning."""
    if graph.meanings is None:
        return None
    columns, names = terms_to_link(graph)
    cosines = graph.meanings.cosines(names, names)
    np.fill_diagonal(cosines, 0)
    least = np.sort(cosines, axis=1)[:, -_MOST_LINKS:].min(axis=1, keepdims=True, initial=1)
    is_linked = cosines >= np.maximum(least, _SYNONYMS)
    a, b = (is_linked | is_linked.T).nonzero()
    return Matrix(columns[a], columns[b], cosines[a, b], len(graph.terms), len(graph.terms))


def rows_to_support(scores: Floats) -> list[int]:
    """The best sentences, which are compared with the openings of articles in other languages."""
    return list(best_first(scores)[:_SUPPORTED].tolist())


def supported_by_all(graph: Graph, scores: Floats, openings: list[list[str]]) -> Floats:
    """The scores, raised for each sentence that articles in other languages open with, or come near."""
    if graph.meanings is None or not openings:
        return scores
    rows = rows_to_support(scores)
    texts = [graph.text(row) for row in rows]
    nearest = [graph.meanings.cosines(texts, opening).max(axis=1) for opening in openings]
    raised = scores.copy()
    raised[rows] *= 1 + np.square(np.maximum(nearest, 0)).sum(axis=0)
    return scaled(raised)


class _Bar(NamedTuple):
    """What two sentences must meet to say the same. `turn` is as in `Meanings.turn_between`."""

    least_cosine: float
    most_turn: float


_IN_A_SUMMARY = _Bar(0.68, 0.3)
# To hold back tonight's news is worse than to leave a detail out of a summary.
_SHORT_AND_TOLD = _Bar(0.72, 0.2)
_LONG_AND_TOLD = _Bar(0.85, 0.12)  # one changed word moves a long sentence less
_SHORT = 8  # terms
_TRANSLATED = 0.8  # the least cosine in another language, whose words show less
_ON_ONE_FACT, _CLEAR_TURN = 0.45, 0.3  # the cosine and the turn of a sentence that may overturn another
# A writer who keeps most of a sentence means what is changed, so a rewording has this many new terms,
_FEWEST_NEW, _SHARE_NEW = 2, 0.3
_MOST_ADDED = 3  # but is longer by no more than this many
_LONGER_IN_TRANSLATION = 1.5  # languages differ in how many terms they take
_CLAUSE_END = re.compile(r"[,;:،，–—]| and ")


def repeats_in_other_words(text: str, old: str, language: str, meanings: Meanings) -> bool:
    """Whether a sentence mostly retells one that a summary has."""
    return (
        meanings.cosines([text], [old]).item() >= _IN_A_SUMMARY.least_cosine
        and meanings.turn_between(old, text) < _IN_A_SUMMARY.most_turn
        and _mostly_retells(Comparison(Claim(old, language), Claim(text, language)))
    )


def was_told_in_other_words(text: str, told: Sequence[str], language: str, meanings: Meanings) -> bool:
    """Whether a sentence only retells a told one, and none that was told since then says otherwise."""
    if text not in meanings.vectors:
        return False
    new = Claim(text, language)
    bar = _SHORT_AND_TOLD if len(new.terms) <= _SHORT else _LONG_AND_TOLD
    for old, cosine in reversed(list(zip(told, meanings.cosines([text], told)[0], strict=True))):
        if cosine < _ON_ONE_FACT:
            continue
        claim, turn = Claim(old, detect_language(old)), meanings.turn_between(old, text)
        if turn >= _CLEAR_TURN or _gives_other_figures(claim, new):
            return False
        is_near = cosine >= bar.least_cosine and turn < bar.most_turn
        # A figure that is gone may have become words, such as "dozens".
        if is_near and _figures(claim) == _figures(new) and _has_no_new_name(claim, new):
            if claim.language != language:
                return cosine >= _TRANSLATED and _is_translated(Comparison(claim, new))
            return _adds_nothing(Comparison(claim, new)) and not _has_a_clause_of_its_own(claim, text)
    return False


def _mostly_retells(pair: Comparison) -> bool:
    return _is_reworded(pair) and _figures(pair.new) <= _figures(pair.old) and not pair.flips_negation


def _adds_nothing(pair: Comparison) -> bool:
    old, new = pair.old, pair.new
    return (
        _is_reworded(pair)
        and len(pair.gained) <= len(pair.lost) + _MOST_ADDED
        and new.times <= old.times
        and not pair.contradicts
        and _roles(old, new) == _roles(new, old)  # a vector does not show who did what
    )


def _is_translated(pair: Comparison) -> bool:
    return (
        len(pair.new.terms) <= _LONGER_IN_TRANSLATION * len(pair.old.terms)
        and not pair.flips_negation
        and bool(pair.old.hedges) <= bool(pair.new.hedges)
    )


def _has_a_clause_of_its_own(old: Claim, text: str) -> bool:
    """Whether some words between commas share no term with the old sentence, as an added fact does."""
    clauses = (Claim(part, old.language).terms for part in _CLAUSE_END.split(text))
    return any(len(terms) >= _FEWEST_NEW and terms.isdisjoint(old.terms) for terms in clauses)


def _roles(claim: Claim, other: Claim) -> list[tuple[int, bool]]:
    """The names that both sentences have, as they come in the first, and whether each follows a "by"."""
    shared = (claim.names | other.names) & claim.terms & other.terms
    roles: dict[int, bool] = {}
    follows_by = False
    for word in claim.words:
        if not word.is_content:
            follows_by = word.text in claim.lists.agent_markers or (follows_by and word.is_neutral)
        elif word.term in shared:
            roles.setdefault(word.term, follows_by)
    return list(roles.items())


def _is_reworded(pair: Comparison) -> bool:
    return len(pair.gained) >= max(_FEWEST_NEW, _SHARE_NEW * len(pair.new.terms))


def _figures(claim: Claim) -> set[str | int]:
    in_letters = {word.term for word in claim.words} & number_terms(claim.language)
    return {figure.text for figure in claim.figures} | in_letters


def _gives_other_figures(old: Claim, new: Claim) -> bool:
    return bool(_figures(old) - _figures(new)) and bool(_figures(new) - _figures(old))


def _has_no_new_name(old: Claim, new: Claim) -> bool:
    """Whether the old sentence has each name, in any inflection and with any accents."""
    names = [word for word in new.content if word.term in new.names]
    return set(name_keys(names)) <= set(name_keys(old.words))
