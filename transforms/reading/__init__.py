"""From files to `Document`s: find the files, plan their parts, read each part."""

from beamsum.transforms.reading._estimate import estimate_records
from beamsum.transforms.reading._json_lines import read_json_lines
from beamsum.transforms.reading._read_documents import ReadDocuments, readings_behind
from beamsum.transforms.reading.base import InputFile, to_records
from beamsum.transforms.reading.formats import open_parquet

__all__ = [
    "InputFile",
    "ReadDocuments",
    "estimate_records",
    "open_parquet",
    "read_json_lines",
    "readings_behind",
    "to_records",
]
