"""One PTransform for each stage."""

from beamsum.transforms.digest import Digest, GroupStories, RemoveDuplicates, WriteDigest
from beamsum.transforms.plumbing import register_coders
from beamsum.transforms.reading import ReadDocuments
from beamsum.transforms.stages import (
    AddSummary,
    BuildMatrices,
    ClusterSentences,
    GroupDocuments,
    RankSentences,
    SelectSentences,
    SplitSentences,
    Summarize,
    ToBeamRows,
)
from beamsum.transforms.writing import WriteSummaries

register_coders()

__all__ = [
    "AddSummary",
    "BuildMatrices",
    "ClusterSentences",
    "Digest",
    "GroupDocuments",
    "GroupStories",
    "RankSentences",
    "ReadDocuments",
    "RemoveDuplicates",
    "SelectSentences",
    "SplitSentences",
    "Summarize",
    "ToBeamRows",
    "WriteDigest",
    "WriteSummaries",
]
