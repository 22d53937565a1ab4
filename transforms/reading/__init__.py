"""From files to `Document`s: find the files, plan their parts, read each part."""

from beamsum.transforms.reading._jsonl import read_json_lines
from beamsum.transforms.reading._read_documents import ReadDocuments

__all__ = ["ReadDocuments", "read_json_lines"]
