"""From rows to a whole output folder: stage the shards, count them, commit them."""

from beamsum.transforms.writing._commit import clear_staged_files
from beamsum.transforms.writing._folder import MANIFEST, STAGING, OutputFolder, finished_folders, read_shard
from beamsum.transforms.writing._manifest import Manifest, recorded_options
from beamsum.transforms.writing._run import Contents, Output, write_run
from beamsum.transforms.writing._write_summaries import WriteSummaries

__all__ = [
    "MANIFEST",
    "STAGING",
    "Contents",
    "Manifest",
    "Output",
    "OutputFolder",
    "WriteSummaries",
    "clear_staged_files",
    "finished_folders",
    "read_shard",
    "recorded_options",
    "write_run",
]
