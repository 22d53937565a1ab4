"""From rows to a whole output folder: stage the shards, count them, commit them."""

from beamsum.transforms.writing._commit import Output, clear_staged_files, judge_counts
from beamsum.transforms.writing._folder import (
    MANIFEST,
    REPORT,
    SHARD,
    STAGING,
    DamagedDataError,
    Manifest,
    NewerDataError,
    OutputFolder,
    is_inside,
    read_shard,
    recorded_inputs,
    recorded_options,
    timed,
)
from beamsum.transforms.writing._run import Contents, WriteSummaries, write_run
from beamsum.transforms.writing._shards import (
    ARROW_ERRORS,
    JsonLines,
    RowGroups,
    as_string,
    common_type,
    count_reject,
    type_of,
)
