"""From files to `Document`s: find the files, plan their parts, read each part."""

from beamsum.transforms.reading._estimate import estimate_records
from beamsum.transforms.reading._find import Inputs, find_inputs
from beamsum.transforms.reading._json_lines import read_json_lines
from beamsum.transforms.reading._outcome import TROUBLES
from beamsum.transforms.reading._plan import file_problem
from beamsum.transforms.reading._plan_parts import PlanParts, local_shares
from beamsum.transforms.reading._read_documents import ReadDocuments, arguments_of, read_settings
from beamsum.transforms.reading.base import InputFile, to_records
from beamsum.transforms.reading.formats import open_parquet

__all__ = [
    "TROUBLES",
    "InputFile",
    "Inputs",
    "PlanParts",
    "ReadDocuments",
    "arguments_of",
    "estimate_records",
    "file_problem",
    "find_inputs",
    "local_shares",
    "open_parquet",
    "read_json_lines",
    "read_settings",
    "to_records",
]
