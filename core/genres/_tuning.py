"""Every tuned number of the default method, of keyphrases and of `segments`.

Its parts are in the order of the steps that read them. benchmarks/refit.py fits the numbers again.
A power of 0 switches its factor off, and so does a factor of 1.
"""

from typing import Annotated, NamedTuple

Share = Annotated[float, "at most 1"]


class SalienceTuning(NamedTuple):
    """How sentences are scored. A sentence's depth is 1 at the top of its document, then 2, and so on."""

    depth_power: float = 0.1  # a score falls with depth to this power
    lone_depth_power: float = 0.25  # added to that, over the number of documents: one article leads strongly
    centrality_power: float = 0.17  # low, since selection itself counts how widely each concept is used
    query_depth_power: float = 0.08  # under a query, in place of both powers of depth
    query_centrality_power: float = 0.33
    relevance_floor: float = 0.25  # added to the cosine to the query, so that no sentence scores zero
    relevance_power: float = 0.25
    length_power: float = 0.25  # a score falls with the sentence's words to this power
    length_padding: float = 5.0  # added to the words, lest very short sentences win
    heading: Share = 0.75  # multiplies a heading's score


class ConceptTuning(NamedTuple):
    """What a word, or a pair of neighbouring words, weighs."""

    # A document's vote for a concept comes from the scores of its sentences that have the concept.
    best_power: float = 0.6  # of the best of those scores
    total_power: float = 0.4  # of their sum
    # Factors by kind. A word that may be part of a keyphrase has 1.
    verb_or_number: float = 0.45
    pair_with_stop_word: float = 2.2
    pair_with_verb_or_number: float = 0.6
    other_pair: float = 1.0
    in_title: float = 1.5
    in_query: float = 2.5
    # Weights then level off towards a ceiling, which is 1 for a pair.
    word_ceiling: float = 0.8
    half_ceiling_at: float = 1.1  # the weight that reaches half of its ceiling
    query_half_ceiling_at: float = 0.1
    told: Share = 0.25  # multiplies the weight of a concept that an earlier digest has told


class GainTuning(NamedTuple):
    """What a sentence adds to a summary. Its density is its gain for each word."""

    left_once_covered: Share = 0.3125  # of a concept's weight, each time that a chosen sentence has it
    score_power: float = 0.13  # a gain is multiplied by the sentence's score to this power
    length_padding: float = 5.0  # added to the words, lest very short sentences be the densest
    length_power: float = 0.5  # under `max_sentences`, a gain falls with the words to this power
    # The bonus, in units of the group's highest density.
    word_bonus: float = 0.03  # for each word, so that the budget is filled
    early_word_bonus: float = 0.04  # more for each word, divided by the sentence's depth
    query_word_bonus: float = 0.06  # under a query, in place of both
    sentence_charge: float = 0.23  # taken off, so that a few long sentences beat many short ones
    # An aside is under both of these limits, and is left out.
    aside_density: Share = 0.33  # of the highest density
    aside_words: float = 15.0


class SearchTuning(NamedTuple):
    """How the best set is looked for. Room is counted in sentences of the group's mean cost."""

    searched_room: int = 24  # any more room is first filled greedily
    base_pool: int = 32  # candidates
    pool_per_room: int = 4  # more candidates for each sentence of room
    base_width: int = 2  # sets that the beam keeps
    candidates_per_width: int = 12  # it keeps one more set for so many candidates
    most_width: int = 6
    sentence_cost_power: float = 0.9  # a sentence's promise is its gain over its cost to this power
    set_cost_power: float = 0.6  # and a set's, likewise
    late_opening: Share = 0.93  # multiplies the worth of a set that opens with no document's first sentence


class RepeatTuning(NamedTuple):
    """When a sentence says what another has said, beyond the cosine that `redundancy` gives."""

    # Between documents, a rewording has this many terms in common and passes one of the two tests below.
    rewording_terms: int = 3
    rewording_cosine: float = 0.45  # times `redundancy`
    rewording_overlap: float = 1.1  # times `redundancy`: the share of the shorter sentence's terms
    other_fact_cosine: Share = 0.1  # under it, a sentence was not passed over for being like a chosen one
    told_cosine: Share = 0.6  # with a sentence of an earlier digest


class PhraseShapeTuning(NamedTuple):
    """Factors for the signs that a run of words is a whole noun phrase, or is none."""

    # At its first word:
    starts_inside_phrase: Share = 0.17
    starts_inside_name: Share = 0.25  # on top of the above
    starts_like_verb: Share = 0.55  # in lower case, after a word such as "to" or "will"
    starts_like_noun: float = 1.4  # after a word such as "the" or "with"
    starts_after_opening_mark: float = 2.0  # brackets and quotation marks set off terms
    starts_after_compound_link: Share = 0.6  # such as "de" in "tremblement de terre"
    starts_with_gerund: Share = 0.5
    starts_with_participle: Share = 0.7
    starts_with_general_noun: Share = 0.3  # "effect of salt"
    # At any word:
    has_verb_or_vague_word: Share = 0.2  # for each, such as "exhibits" or "significant"
    # Between two of its words:
    has_link: Share = 0.5
    has_link_after_lower_case: Share = 0.4  # on top of the above
    has_participle_after_noun: Share = 0.25  # "reporters fired questions"
    has_gerund_after_noun: Share = 0.8
    has_word_after_plural: Share = 0.4  # a plural mostly ends its phrase: "prices rise"
    has_capital_after_lower_case: Share = 0.75
    # At its last word:
    ends_inside_phrase: Share = 0.13
    ends_inside_name: Share = 0.25  # on top of the above
    ends_before_link: Share = 0.5  # "of" or "de"
    ends_like_verb: Share = 0.3  # in lower case, before a word such as "the"
    ends_before_opening_mark: float = 1.4  # a term is followed by its acronym or its source
    # If it has only one word:
    lone_general_word: Share = 0.2  # a general noun, a verb or a vague adjective
    lone_adjective: Share = 0.5
    lone_acronym: float = 2.4


class KeyphraseTuning(NamedTuple):
    """What each use of a candidate adds to its score."""

    # Factors by length. Two words have 1.
    one_word: float = 0.28
    further_word: float = 0.68  # for each word after the second
    # On top of those, to the power of the group's shortness, which falls from 1 to 0 as the group grows:
    one_word_if_short: float = 2.8
    further_word_if_short: float = 1.2
    half_short_words: float = 220.0  # a group of so many words has a shortness of a half
    least_weight: Share = 0.07  # by shape and length; a use that weighs no more is not counted
    in_fragment: Share = 0.8
    in_heading: Share = 0.6
    depth_power: float = 0.6  # a use falls with its sentence's depth to this power, times 1 - shortness
    saliency_power: float = 0.7  # of each term's saliency


class CutTuning(NamedTuple):
    """Where a document is cut into segments."""

    # Where the number of themes is free. Worths are log-likelihoods, in nats.
    segment_charge: float = 5.0  # for each segment, less the logarithm of its length
    pseudo_count: float = 0.7  # of each term in the urn, before any is drawn
    # Where it is given:
    length_padding: float = 2.0  # added to the length by which a segment's likeness is divided
    leaning_charge: float = 0.5  # for a cut before a sentence that leans on the last


class MergeTuning(NamedTuple):
    """Which segments are of one theme."""

    contrast: float = 3.0  # themes are alike from this many times the median cosine of two segments
    least_alike: Share = 0.15  # but never below this cosine
    surely_alike: Share = 0.5  # and always from this one
    neighbour_bonus: float = 0.05  # added to the cosine of segments that touch
    other_document_bonus: float = 0.12  # and of segments whose different writers chose different words
    small_theme_bonus: float = 0.2  # over the smaller theme's sentences, while there are too many themes
    change_charge: float = 0.2  # added to Zha's J for each change of theme, so that a return must pay


class Tuning(NamedTuple):
    """All the tuned numbers, by step. The code reads them from `Knobs.tuning`."""

    salience: SalienceTuning = SalienceTuning()
    concepts: ConceptTuning = ConceptTuning()
    gains: GainTuning = GainTuning()
    search: SearchTuning = SearchTuning()
    repeats: RepeatTuning = RepeatTuning()
    phrase_shape: PhraseShapeTuning = PhraseShapeTuning()
    keyphrases: KeyphraseTuning = KeyphraseTuning()
    cuts: CutTuning = CutTuning()
    merging: MergeTuning = MergeTuning()

    def changed(self, **steps: dict[str, float]) -> "Tuning":
        """A copy with other numbers, such as `changed(gains={"score_power": 1.0})`."""
        return self._replace(**{step: getattr(self, step)._replace(**new) for step, new in steps.items()})


DEFAULT_TUNING = Tuning()
