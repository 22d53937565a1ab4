"""What every transform needs of Beam: coders, rejects, tallies and joining collections."""

from beamsum.transforms.plumbing._account import Account, Digesting, Reading, account_of, with_account
from beamsum.transforms.plumbing._batches import MapInBatches
from beamsum.transforms.plumbing._beam_internals import (
    WORKER_READER_THREADS,
    WORKER_THREAD,
    allow_empty_upload,
    beam_flag_parser,
    flags_of,
    hdfs_client_and_path,
    remember_signatures,
    servers_on_loopback,
    yaml_source,
)
from beamsum.transforms.plumbing._coders import register_row_coders, restored
from beamsum.transforms.plumbing._concatenate import Concatenate
from beamsum.transforms.plumbing._keywords import Chain, Stage
from beamsum.transforms.plumbing._rejects import FailOnRejects, FlatMapOrReject, RejectLog
from beamsum.transforms.plumbing._several import WithSeveralCollections
from beamsum.transforms.plumbing._shuffles_on_disk import shuffles_on_disk
from beamsum.transforms.plumbing._side_copy import side_copy
from beamsum.transforms.plumbing._sinks import register_table_conversions
from beamsum.transforms.plumbing._tally import MissingInput, StagedFile, Tally, merge_tallies
from beamsum.transforms.plumbing._windows import in_one_window

__all__ = [
    "WORKER_READER_THREADS",
    "WORKER_THREAD",
    "Account",
    "Chain",
    "Concatenate",
    "Digesting",
    "FailOnRejects",
    "FlatMapOrReject",
    "MapInBatches",
    "MissingInput",
    "Reading",
    "RejectLog",
    "Stage",
    "StagedFile",
    "Tally",
    "WithSeveralCollections",
    "account_of",
    "allow_empty_upload",
    "beam_flag_parser",
    "flags_of",
    "hdfs_client_and_path",
    "in_one_window",
    "merge_tallies",
    "register_row_coders",
    "register_table_conversions",
    "remember_signatures",
    "restored",
    "servers_on_loopback",
    "shuffles_on_disk",
    "side_copy",
    "with_account",
    "yaml_source",
]
