"""One function for each stage, the `Group` that passes between them, and their chain."""

from beamsum.core.stages._batches import BATCH_SIZE, batches_of, size_of
from beamsum.core.stages._embedding import embed_groups
from beamsum.core.stages._group import Group
from beamsum.core.stages._many import summarize_many
from beamsum.core.stages._steps import (
    build_matrices,
    cluster_sentences,
    merge_groups,
    outdated_version,
    rank_sentences,
    rejected,
    select_sentences,
    split_document,
    split_documents,
)
from beamsum.core.stages._summarize import summarize, summarize_batch
from beamsum.core.stages._versions import latest_versions, with_distinct_ids

__all__ = [
    "BATCH_SIZE",
    "Group",
    "batches_of",
    "build_matrices",
    "cluster_sentences",
    "embed_groups",
    "latest_versions",
    "merge_groups",
    "outdated_version",
    "rank_sentences",
    "rejected",
    "select_sentences",
    "size_of",
    "split_document",
    "split_documents",
    "summarize",
    "summarize_batch",
    "summarize_many",
    "with_distinct_ids",
]
