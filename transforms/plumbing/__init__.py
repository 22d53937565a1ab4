"""What every transform needs of Beam: coders, rejects, tallies and joining collections."""

from beamsum.core.inputs import MissingInput, StagedFile, Tally, merge_tallies
from beamsum.transforms.plumbing._chain import (
    Account,
    Chain,
    Digesting,
    Reading,
    Stage,
    account_of,
    with_account,
)
from beamsum.transforms.plumbing._coders import ToBeamRows, register_coders, restored
from beamsum.transforms.plumbing._steps import (
    Concatenate,
    FailOnRejects,
    FlatMapOrReject,
    MapInBatches,
    OnOneWorker,
    RejectLog,
    WithSeveralCollections,
    in_one_window,
    side_copy,
)

register_coders()  # here, since every transform imports this, on a worker too
