"""Measures of a run against references: ROUGE, keyphrase F1, clustering accuracy, B-cubed, and intervals."""

from beamsum.core.evaluation._bootstrap import RESAMPLES, Estimate, resample
from beamsum.core.evaluation._matching import b_cubed
from beamsum.core.evaluation._references import Reference, reference_from_record
from beamsum.core.evaluation._scoring import Scoring, score_group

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
