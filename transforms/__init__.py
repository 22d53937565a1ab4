"""One PTransform for each stage."""

from beamsum.transforms._add_summary import AddSummary
from beamsum.transforms._stages import (
    BuildMatrices,
    ClusterSentences,
    GroupDocuments,
    RankSentences,
    SelectSentences,
    SplitSentences,
)
from beamsum.transforms._summarize import Summarize
from beamsum.transforms.digest import GroupStories, RemoveDuplicates
from beamsum.transforms.reading import ReadDocuments
from beamsum.transforms.writing import WriteSummaries

__all__ = [
    "AddSummary",
    "BuildMatrices",
    "ClusterSentences",
    "GroupDocuments",
    "GroupStories",
    "RankSentences",
    "ReadDocuments",
    "RemoveDuplicates",
    "SelectSentences",
    "SplitSentences",
    "Summarize",
    "WriteSummaries",
]
