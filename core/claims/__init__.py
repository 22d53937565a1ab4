"""Whether a sentence that is like another retells it, corrects it, or is about something else."""

from beamsum.core.claims._ascii import in_ascii, keeping
from beamsum.core.claims._claim import Claim, Figure
from beamsum.core.claims._compare import Change, change_between, changes_a_figure, contradicts
from beamsum.core.claims._datelines import split_dateline
from beamsum.core.claims._gists import gist_of
from beamsum.core.claims._spelled_numbers import spelled_numbers
from beamsum.core.claims._words import Word, name_keys, words_of

__all__ = [
    "Change",
    "Claim",
    "Figure",
    "Word",
    "change_between",
    "changes_a_figure",
    "contradicts",
    "gist_of",
    "in_ascii",
    "keeping",
    "name_keys",
    "spelled_numbers",
    "split_dateline",
    "words_of",
]
