"""From rows to a whole output folder: stage the shards, count them, commit them."""

from beamsum.transforms.writing._commit import Attempt, clear_staged_files
from beamsum.transforms.writing._folder import MANIFEST, STAGING, OutputFolder, finished_folders, read_shard
from beamsum.transforms.writing._manifest import Manifest, recorded_options
from beamsum.transforms.writing._write_summaries import Extras, WriteRun, WriteSummaries

__all__ = [
    "MANIFEST",
    "STAGING",
    "Attempt",
    "Extras",
    "Manifest",
    "OutputFolder",
    "WriteRun",
    "WriteSummaries",
    "clear_staged_files",
    "finished_folders",
    "read_shard",
    "recorded_options",
]
