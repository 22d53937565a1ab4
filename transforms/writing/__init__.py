"""From rows to a whole output folder: stage the shards, count them, commit them."""

from beamsum.transforms.writing._folder import MANIFEST, SHARD, STAGING, OutputFolder, read_shard
from beamsum.transforms.writing._manifest import Manifest, NewerDataError, recorded_options
from beamsum.transforms.writing._run import Contents, Output, write_run
from beamsum.transforms.writing._while_running import is_dry_run
from beamsum.transforms.writing._write_summaries import WriteSummaries

__all__ = [
    "MANIFEST",
    "SHARD",
    "STAGING",
    "Contents",
    "Manifest",
    "NewerDataError",
    "Output",
    "OutputFolder",
    "WriteSummaries",
    "is_dry_run",
    "read_shard",
    "recorded_options",
    "write_run",
]
