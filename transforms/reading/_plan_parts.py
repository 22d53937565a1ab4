"""The steps that cut files into numbered parts. They shuffle the parts, and never the text."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions

from beamsum.transforms.reading._plan import count_records, number_parts, plan_parts
from beamsum.transforms.reading.base import InputFile, Part, ReadSettings

_MOST_SHARES = 8  # each worker that shares a compressed file unpacks all of it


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
