"""The plain records that steer the mathematics: a summary's budget, a method's knobs and tuned numbers."""

from beamsum.core.settings._budget import Budget
from beamsum.core.settings._knobs import READERS, Knobs, number, one_of, whole_number
from beamsum.core.settings._tokenizer import TokenCounter, Tokenizer, counter_from_json, token_counter
from beamsum.core.settings._tuning import (
    DEFAULT_TUNING,
    ConceptTuning,
    CutTuning,
    KeyphraseTuning,
    MergeTuning,
    PhraseShapeTuning,
    RepeatTuning,
    SearchTuning,
    Share,
    Tuning,
)

__all__ = [
    "DEFAULT_TUNING",
    "READERS",
    "Budget",
    "ConceptTuning",
    "CutTuning",
    "KeyphraseTuning",
    "Knobs",
    "MergeTuning",
    "PhraseShapeTuning",
    "RepeatTuning",
    "SearchTuning",
    "Share",
    "TokenCounter",
    "Tokenizer",
    "Tuning",
    "counter_from_json",
    "number",
    "one_of",
    "token_counter",
    "whole_number",
]
