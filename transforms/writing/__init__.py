"""From rows to a whole output folder: stage the shards, count them, commit them."""

from beamsum.transforms.writing._commit import clear_staged_files, judge_counts
from beamsum.transforms.writing._folder import MANIFEST, REPORT, SHARD, STAGING, OutputFolder, read_shard
from beamsum.transforms.writing._kept import ARROW_ERRORS, as_string, common_type, type_of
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
from beamsum.transforms.writing._run import Contents, Output, WriteSummaries, write_run
