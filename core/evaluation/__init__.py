"""Scores of summaries, keyphrases and themes against references."""

from beamsum.core.evaluation._bootstrap import RESAMPLES, Estimate, resample
from beamsum.core.evaluation._scoring import Reference, Scoring, b_cubed, reference_from_record, score_group

__all__ = [
    "RESAMPLES",
    "Estimate",
    "Reference",
    "Scoring",
    "b_cubed",
    "reference_from_record",
    "resample",
    "score_group",
]
