"""From rows to a whole output folder: stage the shards, count them, commit them."""

from beamsum.transforms.writing._folder import OutputFolder, finished_folders, read_shard
from beamsum.transforms.writing._manifest import Manifest
from beamsum.transforms.writing._write_summaries import Extras, WriteRun, WriteSummaries

__all__ = [
    "Extras",
    "Manifest",
    "OutputFolder",
    "WriteRun",
    "WriteSummaries",
    "finished_folders",
    "read_shard",
]
