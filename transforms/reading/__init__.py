"""From files to `Document`s: find the files, plan their parts, read each part."""

from beamsum.transforms.reading._json_lines import read_json_lines
from beamsum.transforms.reading._read_documents import ReadDocuments
from beamsum.transforms.reading.base import to_records
from beamsum.transforms.reading.formats import open_parquet

__all__ = [
    "ReadDocuments",
    "open_parquet",
    "read_json_lines",
    "to_records",
]
