"""One function for each stage, the `Group` that passes between them, and their chain."""

from beamsum.core.stages._embedding import embed_groups
from beamsum.core.stages._group import Group
from beamsum.core.stages._many import summarize_many
from beamsum.core.stages._steps import (
    build_matrix,
    cluster_sentences,
    merge_groups,
    outdated_version,
    rank_sentences,
    rejected,
    select_sentences,
    split_document,
)
from beamsum.core.stages._summarize import summarize, summarize_batch, summarize_document
from beamsum.core.stages._versions import latest_versions, with_distinct_ids

__all__ = [
    "Group",
    "build_matrix",
    "cluster_sentences",
    "embed_groups",
    "latest_versions",
    "merge_groups",
    "outdated_version",
    "rank_sentences",
    "rejected",
    "select_sentences",
    "split_document",
    "summarize",
    "summarize_batch",
    "summarize_document",
    "summarize_many",
    "with_distinct_ids",
]
