"""One PTransform for each stage."""

from beamsum.transforms.digest import Digest, GroupStories, RemoveDuplicates, WriteDigest
from beamsum.transforms.plumbing import register_row_coders, register_table_conversions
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
)
from beamsum.transforms.writing import WriteSummaries

register_row_coders()
register_table_conversions()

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
    "WriteDigest",
    "WriteSummaries",
]
