"""From a file to its parts, each knowing its format and the position of its first record."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from beamsum.core.inputs import DataError
from beamsum.transforms.reading._choose import OwnPageDataError, choose_format
from beamsum.transforms.reading.base import InputFile, NoTextDataError, Part, ReadSettings
from beamsum.transforms.reading.formats import why_text_is_skipped
from beamsum.transforms.storage import shown


def plan_parts(file: InputFile, settings: ReadSettings, workers: int) -> list[Part]:
    """Cuts a file into parts as its format says. A skipped or bad file gives one part with no format."""
    if file.is_own_shard and file.beside_data and not file.named:
        return [Part(file.path, skipped="it has rows that beamsum wrote", is_own=True)]
    if settings.input_format:  # then the user has said what the data is
        file = replace(file, beside_data=False)
    try:
        chosen = choose_format(file, settings.encoding, settings.input_format)
        if chosen is None:
            is_note = file.is_text and settings.input_format in (None, "text")
            return [Part(file.path, skipped=why_text_is_skipped(file) if is_note else None)]
        format, head = chosen
        parts = format.plan(head, settings, workers)
    except OwnPageDataError as error:
        return [Part(file.path, skipped=_cause(error, file.path), is_own=True)]
    except DataError as error:
        if isinstance(error, NoTextDataError) and file.beside_data and not file.named:
            return [Part(file.path, skipped=_cause(error, file.path))]
        return [Part(file.path, size=file.size, problem=file_problem(error, file.path, settings))]
    size = file.size // len(parts)
    return [replace(part, format=part.format or format, size=size, file=file) for part in parts]


def file_problem(error: DataError, path: str, settings: ReadSettings) -> str:
    """Words why a file cannot be read, for its reject. Raises the error if such a file must end the run."""
    if not settings.reject_bad_files:
        raise error
    return _cause(error, path)


def _cause(error: DataError, path: str) -> str:
    return str(error).removeprefix("cannot read ").removeprefix(f"{shown(path)}: ")


def count_records(part: Part) -> int:
    """Counts a part's records where the parts after it need that to know their positions, else gives 0."""
    return part.format.count(part) if part.format and part.format.count else 0


def number_parts(counted: Iterable[tuple[Part, int]]) -> Iterator[Part]:
    """Moves the first position of each of a file's parts on by the records counted before it."""
    records_before = 0
    for part, records in sorted(counted, key=lambda pair: (pair[0].first, pair[0].start)):
        yield replace(part, first=part.first + records_before)
        records_before += records
