"""What each sentence of a batch would add to its summary: its words and pairs of words, each weighed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from beamsum.core.genres import ConceptTuning
from beamsum.core.numerics import Bools, Floats, Ints, Matrix, chained, kernel, numbered, places_among, tally
from beamsum.core.summary._draft import Draft
from beamsum.core.text import CONTENT, PHRASAL, STOPPED, WORD, Graph, terms_of

_UNITS = 4096  # weights are whole numbers of so small a part, so that equal sentences tie exactly
_LEAST_VOTES = 1e-12  # in case every score is zero

# The kinds of concept. The others are made of words that may be part of a keyphrase.
_VERB_OR_NUMBER, _OTHER_WORD, _PAIR_WITH_STOP_WORD, _PAIR_WITH_VERB_OR_NUMBER, _OTHER_PAIR = range(5)


def weigh_concepts(
    graphs: list[Graph], scores: Floats, told: Sequence[Sequence[str]], tuning: ConceptTuning
) -> tuple[Matrix, Floats]:
    """Gives a 0/1 matrix of which sentence of a batch has which concept, and each concept's weight."""
    batch = graphs[0].batch
    has, keys, kinds, groups = _index_concepts(batch.tokens, batch.token_rows, batch.group)
    word_factors = [tuning.verb_or_number, 1.0]  # in the order of the kinds
    pair_factors = [tuning.pair_with_stop_word, tuning.pair_with_verb_or_number, tuning.other_pair]
    factors = np.array(word_factors + pair_factors)
    ceilings = np.array([tuning.word_ceiling] * len(word_factors) + [1.0] * len(pair_factors))
    weights = _shares_of_votes(has, groups, batch.doc, scores, tuning) ** 2 * factors[kinds]

    def multiply_those_in(texts: Iterable[Sequence[str]], factor: float) -> None:
        if wanted := [_keys_in(own, graph) for own, graph in zip(texts, graphs, strict=True) if any(own)]:
            places = places_among(keys, np.concatenate(wanted))
            weights[places[places >= 0]] *= factor

    titles = ([article.document.title or "" for article in graph.articles] for graph in graphs)
    multiply_those_in(titles, tuning.in_title)
    multiply_those_in(([graph.query_text or ""] for graph in graphs), tuning.in_query)
    halves = [
        tuning.half_ceiling_at if each.query is None else tuning.query_half_ceiling_at for each in graphs
    ]
    weights *= ceilings[kinds] / (weights + np.array(halves)[groups])
    multiply_those_in(told, tuning.told)
    return has, np.rint(weights * _UNITS)


def _keys_in(texts: Sequence[str], graph: Graph) -> Ints:
    return chained(_find_uses(graph.lexicon.tokenize(texts))[1], np.array(graph.place))


@kernel
def _find_uses(tokens: Ints) -> tuple[Ints, Ints, Ints]:
    """Finds each content word, and each two neighbouring words of which at least one is a content word.

    Gives the place, the hash and the kind of each. All uses of a concept have the same hash.
    """
    most, count = 2 * len(tokens), 0
    places, hashes, kinds = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    for place in range(len(tokens) - 1):  # the last one ends a sentence
        token, after = tokens[place], tokens[place + 1]
        if token & CONTENT:
            places[count], hashes[count] = place, terms_of(token)
            kinds[count] = _OTHER_WORD if token & PHRASAL else _VERB_OR_NUMBER
            count += 1
        both = token & after
        if both & WORD and (token | after) & (CONTENT | STOPPED) == CONTENT:
            places[count], hashes[count] = place, chained(terms_of(token), terms_of(after))
            lesser_kind = _PAIR_WITH_VERB_OR_NUMBER if both & CONTENT else _PAIR_WITH_STOP_WORD
            kinds[count] = _OTHER_PAIR if both & PHRASAL else lesser_kind
            count += 1
    return places[:count], hashes[:count], kinds[:count]


@kernel
def _index_concepts(tokens: Ints, token_rows: Ints, group: Ints) -> tuple[Matrix, Ints, Ints, Ints]:
    """Gives the matrix of sentences and concepts, and each concept's key, kind and group at its first use."""
    places, keys, kinds_of_uses = _find_uses(tokens)
    rows, ones = np.empty(len(places), np.int64), np.empty(len(places))
    for use in range(len(places)):
        rows[use], ones[use] = token_rows[places[use]], 1.0
        keys[use] = chained(keys[use], group[rows[use]])
    concepts, distinct = numbered(keys)
    kinds, groups = np.empty(len(distinct), np.int64), np.empty(len(distinct), np.int64)
    for use in range(len(places) - 1, -1, -1):
        kinds[concepts[use]], groups[concepts[use]] = kinds_of_uses[use], group[rows[use]]
    has, _ = tally(Matrix(rows, concepts, ones, len(group), len(distinct)))
    once_each = Matrix(has.rows, has.columns, ones[: len(has.rows)], has.height, has.width)
    return once_each, distinct, kinds, groups


@kernel
def _shares_of_votes(has: Matrix, groups: Ints, doc: Ints, scores: Floats, tuning: ConceptTuning) -> Floats:
    """Sums each concept's votes, as a share of the most in its group.

    A document gives the score of its best sentence that has the concept, and less for its others.
    """
    lone_votes, most = np.zeros(has.height), np.zeros(has.height)
    for row in range(has.height):  # most concepts are in one sentence of a document
        lone_votes[row] = scores[row] ** (tuning.best_power + tuning.total_power)
    votes, voter = np.zeros(has.width), np.zeros(has.width, np.int64)
    vote, best, total = np.zeros(has.width), np.empty(has.width), np.empty(has.width)  # of the latest voter
    for entry in range(len(has.rows)):
        row, concept = has.rows[entry], has.columns[entry]
        if voter[concept] <= doc[row]:
            votes[concept] += vote[concept]
            voter[concept], vote[concept] = doc[row] + 1, lone_votes[row]
            best[concept] = total[concept] = scores[row]
        else:
            best[concept], total[concept] = max(best[concept], scores[row]), total[concept] + scores[row]
            vote[concept] = best[concept] ** tuning.best_power * total[concept] ** tuning.total_power
    for concept in range(has.width):
        votes[concept] += vote[concept] + _LEAST_VOTES
        most[groups[concept]] = max(most[groups[concept]], votes[concept])
    for concept in range(has.width):
        votes[concept] /= most[groups[concept]]
    return votes


class Gains(NamedTuple):
    """A sentence gains its `scale` times the weight that its concepts have left, plus its `bonus`."""

    concepts: Matrix  # which sentence has which concept
    weights: Floats  # what each concept has left
    left_once_covered: float
    # For each sentence:
    scale: Floats
    bonus: Floats
    is_aside: Bools  # would be chosen only because it fits the last of the room

    def of_group(self, graph: Graph) -> "Gains":
        """Gives the rows of one group. The concepts and their weights stay those of the batch."""
        rows, concepts = graph.rows, self.concepts.take(np.arange(graph.start, graph.end))
        return self._replace(
            concepts=concepts, scale=self.scale[rows], bonus=self.bonus[rows], is_aside=self.is_aside[rows]
        )

    def of_all(self) -> Floats:
        """Gives every sentence's gain."""
        return self.concepts.times(self.weights) * self.scale + self.bonus

    def of_one(self, row: int, concepts: Ints) -> float:
        """Gives the gain of one sentence, whose concepts these are."""
        return float(self.weights[concepts].sum() * self.scale[row] + self.bonus[row])

    def mark_covered(self, concepts: Ints) -> None:
        """Lowers the weights of the concepts that a chosen sentence has."""
        self.weights[concepts] = np.floor(self.weights[concepts] * self.left_once_covered)


def find_gains(drafts: list[Draft], scores: Floats) -> Gains:
    """Works out each sentence's gain for an empty summary.

    The bonus favours a full budget, early sentences, and a few long sentences over many short ones.
    """
    graphs, told = [draft.graph for draft in drafts], [draft.told for draft in drafts]
    budget, knobs = drafts[0].budget, drafts[0].knobs
    batch, tuning = graphs[0].batch, knobs.tuning.gains
    concepts, weights = weigh_concepts(graphs, scores, told, knobs.tuning.concepts)
    scale, length = scores**tuning.score_power, batch.words + tuning.length_padding
    if budget.sentences:  # length costs nothing then, so the longest sentences would always win
        scale = scale / length**tuning.length_power
    from_concepts = concepts.times(weights) * scale
    density = from_concepts / length
    best_density = np.maximum(batch.highest(density), 1.0)

    has_query = np.array([graph.query is not None for graph in graphs])[batch.group]
    without_query = tuning.word_bonus + tuning.early_word_bonus / (1.0 + batch.position)
    by_word = np.where(has_query, tuning.query_word_bonus, without_query)
    bonus = 0.0 if budget.sentences else best_density * (batch.words * by_word - tuning.sentence_charge)

    is_slight = (density < tuning.aside_density * best_density) & (batch.words < tuning.aside_words)
    return Gains(
        concepts=concepts,
        weights=weights,
        left_once_covered=tuning.left_once_covered,
        scale=scale,
        bonus=np.maximum(bonus, 1.0 - from_concepts),  # every sentence starts with some gain
        is_aside=is_slight & np.array([draft.room_is_scarce for draft in drafts])[batch.group],
    )
