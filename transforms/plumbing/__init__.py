"""What every transform needs of Beam: coders, rejects, tallies and joining collections."""

from beamsum.transforms.plumbing._account import Account, Digesting, Reading, account_of, with_account
from beamsum.transforms.plumbing._batches import MapInBatches
from beamsum.transforms.plumbing._coders import register_coders, restored
from beamsum.transforms.plumbing._keywords import Chain, Stage
from beamsum.transforms.plumbing._rejects import FailOnRejects, FlatMapOrReject, RejectLog
from beamsum.transforms.plumbing._steps import (
    Concatenate,
    OnOneWorker,
    WithSeveralCollections,
    in_one_window,
    side_copy,
)
from beamsum.transforms.plumbing._tally import MissingInput, StagedFile, Tally, merge_tallies

__all__ = [
    "Account",
    "Chain",
    "Concatenate",
    "Digesting",
    "FailOnRejects",
    "FlatMapOrReject",
    "MapInBatches",
    "MissingInput",
    "OnOneWorker",
    "Reading",
    "RejectLog",
    "Stage",
    "StagedFile",
    "Tally",
    "WithSeveralCollections",
    "account_of",
    "in_one_window",
    "merge_tallies",
    "register_coders",
    "restored",
    "side_copy",
    "with_account",
]
