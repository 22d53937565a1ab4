"""The pipeline of `beamsum enrich`. It shuffles only descriptions of work, and never the text."""

from collections.abc import Iterator
from dataclasses import dataclass

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from beamsum.transforms.enrich._inferred_types import merge_seen, see_columns, settle_schema
from beamsum.transforms.enrich._job import Job
from beamsum.transforms.enrich._pieces import run_task
from beamsum.transforms.enrich._sources import Source
from beamsum.transforms.enrich._tasks import Task, plan_tasks
from beamsum.transforms.reading import PlanParts, local_shares
from beamsum.transforms.reading.base import Part


@dataclass(eq=False, repr=False)
class EnrichFiles(beam.PTransform):
    """Makes and commits the missing pieces of some sources. Its output is numbers of rows, for progress."""

    sources: list[Source]
    job: Job

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[int]:
        sources = {source.file.path: source for source in self.sources}
        files = begin | PlanParts([source.file for source in self.sources], self.job.reading, shares=1)
        inferred = (
            files
            | "UntypedParts" >> beam.FlatMap(_untyped_parts, self.job)
            | "SpreadParts" >> beam.Reshuffle()
            | "SeeColumns" >> beam.Map(see_columns, self.job)
            | "MergeColumns" >> beam.CombineGlobally(merge_seen)
            | "SettleSchema" >> beam.Map(settle_schema, self.job.folder)
        )
        return (
            files
            | "PlanTasks" >> beam.FlatMap(_plan_tasks, sources, self.job, local_shares(begin.pipeline))
            | "SpreadTasks" >> beam.Reshuffle()
            | "RunTasks" >> beam.FlatMap(run_task, self.job, AsSingleton(inferred))
        )


def _untyped_parts(parts: list[Part], job: Job) -> Iterator[Part]:
    return (part for part in parts if part.format and job.needs_inferred_types(part.format))


def _plan_tasks(parts: list[Part], sources: dict[str, Source], job: Job, workers: int) -> Iterator[Task]:
    return plan_tasks(sources[parts[0].path], parts, job.rows_per_file, workers)
