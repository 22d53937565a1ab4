"""Scores of summaries, keyphrases and themes against references."""

from beamsum.core.evaluation._scoring import (
    RESAMPLES,
    Estimate,
    Reference,
    Scoring,
    b_cubed,
    reference_from_record,
    resample,
    score_group,
)
