"""From a file to its numbered parts, each knowing its format. The steps shuffle the parts, never the text."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions

from beamsum.core.inputs import DataError
from beamsum.transforms.reading._choose import OwnPageDataError, choose_format
from beamsum.transforms.reading.base import InputFile, NoTextDataError, Part, ReadSettings
from beamsum.transforms.reading.formats import why_text_is_skipped
from beamsum.transforms.storage import shown

_MOST_SHARES = 8  # each worker that shares a compressed file unpacks all of it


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


@dataclass(eq=False, repr=False)
class PlanParts(beam.PTransform):
    """Gives a list for each file, which has its parts in order. `shares` workers read a streamed file."""

    files: list[InputFile]
    settings: ReadSettings
    shares: int

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[list[Part]]:
        return (
            begin
            | "Files" >> beam.Create(self.files).with_output_types(InputFile)
            | "Plan" >> beam.FlatMap(plan_parts, self.settings, self.shares)
            | "SpreadCounting" >> beam.Reshuffle()
            | "CountLines" >> beam.Map(_keyed_count)
            | "ByFile" >> beam.GroupByKey()
            | "NumberLines" >> beam.Map(_numbered)
        )


def local_shares(pipeline: beam.Pipeline) -> int:
    """How many workers should share a file that can only be read from its start."""
    workers = pipeline.options.view_as(DirectOptions).direct_num_workers or os.cpu_count() or 1
    return min(workers, _MOST_SHARES)


def _keyed_count(part: Part) -> tuple[bytes, tuple[Part, int]]:
    return os.fsencode(part.path), (part, count_records(part))


def _numbered(counted: tuple[bytes, Iterable[tuple[Part, int]]]) -> list[Part]:
    return list(number_parts(counted[1]))
