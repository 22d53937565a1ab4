"""What every transform needs of Beam: coders, rejects, tallies and joining collections."""

from beamsum.transforms.plumbing._coders import register_row_coders
from beamsum.transforms.plumbing._concatenate import Concatenate
from beamsum.transforms.plumbing._rejects import FlatMapOrReject
from beamsum.transforms.plumbing._settings import mark, options_of, settle, start
from beamsum.transforms.plumbing._tally import StagedFile, Tally, merge_tallies

__all__ = [
    "Concatenate",
    "FlatMapOrReject",
    "StagedFile",
    "Tally",
    "mark",
    "merge_tallies",
    "options_of",
    "register_row_coders",
    "settle",
    "start",
]
