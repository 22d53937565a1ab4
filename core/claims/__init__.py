"""Whether a sentence that is like another retells it, corrects it, or is about something else."""

from beamsum.core.claims._ascii import in_ascii, keeping
from beamsum.core.claims._claim import Claim, Figure, names_in
from beamsum.core.claims._compare import (
    SMALL_EDIT,
    Change,
    change_between,
    changes_a_figure,
    contradicts,
    is_small_edit,
    swaps_one_term,
)
from beamsum.core.claims._facts import adds_a_fact, amends, contrast
from beamsum.core.claims._gists import gist_of
from beamsum.core.claims._spelled_numbers import number_terms
from beamsum.core.claims._words import Word, name_keys, words_of

__all__ = [
    "SMALL_EDIT",
    "Change",
    "Claim",
    "Figure",
    "Word",
    "adds_a_fact",
    "amends",
    "change_between",
    "changes_a_figure",
    "contradicts",
    "contrast",
    "gist_of",
    "in_ascii",
    "is_small_edit",
    "keeping",
    "name_keys",
    "names_in",
    "number_terms",
    "swaps_one_term",
    "words_of",
]
