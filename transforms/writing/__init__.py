"""From rows to a whole output folder: stage the shards, count them, commit them."""

from beamsum.transforms.writing._commit import clear_staged_files
from beamsum.transforms.writing._folder import MANIFEST, SHARD, STAGING, OutputFolder, read_shard
from beamsum.transforms.writing._json_types import ARROW_ERRORS, as_string, common_type, type_of
from beamsum.transforms.writing._judge import judge_counts
from beamsum.transforms.writing._manifest import (
    DamagedDataError,
    Manifest,
    NewerDataError,
    is_inside,
    recorded_inputs,
    recorded_options,
    timed,
)
from beamsum.transforms.writing._row_writers import JsonLines, RowGroups
from beamsum.transforms.writing._run import Contents, Output, write_run
from beamsum.transforms.writing._write_summaries import WriteSummaries

__all__ = [
    "ARROW_ERRORS",
    "MANIFEST",
    "SHARD",
    "STAGING",
    "Contents",
    "DamagedDataError",
    "JsonLines",
    "Manifest",
    "NewerDataError",
    "Output",
    "OutputFolder",
    "RowGroups",
    "WriteSummaries",
    "as_string",
    "clear_staged_files",
    "common_type",
    "is_inside",
    "judge_counts",
    "read_shard",
    "recorded_inputs",
    "recorded_options",
    "timed",
    "type_of",
    "write_run",
]
