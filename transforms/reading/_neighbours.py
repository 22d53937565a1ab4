"""Tells the notes and side tables that only lie beside data from those that are the data."""

from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath

from beamsum.core.records import DataError
from beamsum.transforms.reading._choose import choose_format
from beamsum.transforms.reading.base import InputFile
from beamsum.transforms.reading.formats import AVRO, CSV, FORMATS, JSON

_SIDE_TABLES = CSV.suffixes | JSON.suffixes | AVRO.suffixes
_FILES_SAMPLED = 8  # of each extension


def mark_beside_data(files: list[InputFile]) -> list[InputFile]:
    """Sets `beside_data` on each text, CSV, JSON and Avro file that came with data of another kind."""
    data_suffixes = frozenset().union(*(format.suffixes for format in FORMATS))
    present = {suffix for file in files for suffix in file.suffixes & data_suffixes}
    texts_are_notes = any(file.is_text for file in files) and (bool(present) or _hold_data(files))
    return [
        replace(file, beside_data=True)
        if (texts_are_notes if file.is_text else file.suffixes & _SIDE_TABLES and present - file.suffixes)
        else file
        for file in files
    ]


def _hold_data(files: list[InputFile]) -> bool:
    """Looks into the largest files for data that its name does not show, such as `part-0` or `lines.txt`."""
    if not any(file.size for file in files):
        return True  # an export with no records
    ordered = sorted(files, key=lambda file: (_extension(file), -file.size))
    sample = (file for _, alike in groupby(ordered, _extension) for file in list(alike)[:_FILES_SAMPLED])
    return any(map(_is_data, sample))


def _extension(file: InputFile) -> str:
    return PurePosixPath(file.path).suffix


def _is_data(file: InputFile) -> bool:
    try:
        chosen = choose_format(replace(file, named=False, beside_data=True), "utf-8")
    except DataError:
        return not file.is_text  # damaged data
    return chosen is not None and bool(chosen[1].ascii)
