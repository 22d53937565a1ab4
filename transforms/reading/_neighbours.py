"""Tells the notes and side tables that only lie beside data from those that are the data."""

from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath

from beamsum.core.inputs import DataError, is_own_page
from beamsum.transforms.reading._choose import OwnPageDataError, choose_format
from beamsum.transforms.reading.base import InputFile, read_head
from beamsum.transforms.reading.formats import AVRO, CSV, FORMATS, JSON

_DATA_SUFFIXES = frozenset().union(*(format.suffixes for format in FORMATS))
_SIDE_TABLES = CSV.suffixes | JSON.suffixes | AVRO.suffixes
_FILES_SAMPLED = 8  # of each extension


def mark_beside_data(files: list[InputFile]) -> list[InputFile]:
    """Sets `beside_data` on each text, CSV, JSON and Avro file that came with data of another kind.

    It is also set on the shards of earlier runs, unless they are all that came. Beside other files, what
    beamsum wrote is no data, and so makes no note of a text.
    """
    others = [file for file in files if not file.is_own_shard]
    has_input = any(not (file.is_about_the_data or file.path.endswith("/report.html")) for file in others)
    data = others if has_input else files
    if any(file.is_text for file in data):  # only then is it worth a look into each feed
        data = [file for file in data if not (".atom" in file.suffixes and _is_own_page(file))]
    present = {suffix for file in data for suffix in file.suffixes & _DATA_SUFFIXES}
    texts_are_notes = any(file.is_text for file in data) and (bool(present) or _hold_data(data))

    def is_beside(file: InputFile) -> bool:
        if file.is_own_shard:
            return has_input
        if file.is_text:
            return texts_are_notes
        return bool(file.suffixes & _SIDE_TABLES and present - file.suffixes)

    return [replace(file, beside_data=True) if is_beside(file) else file for file in files]


def _is_own_page(file: InputFile) -> bool:
    with suppress(DataError):
        return is_own_page(read_head(file).data)
    return False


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
    except OwnPageDataError:
        return False
    except DataError:
        return not file.is_text  # damaged data
    return chosen is not None and bool(chosen[1].ascii)
