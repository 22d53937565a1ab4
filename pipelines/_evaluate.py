"""The pipeline that scores runs against references, group by group."""

import json
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions

from beamsum.core.evaluation import Reference, Scoring, b_cubed, reference_from_record, score_group
from beamsum.core.inputs import DataError
from beamsum.pipelines._score_table import Scored
from beamsum.transforms.plumbing import Concatenate
from beamsum.transforms.reading import read_json_lines
from beamsum.transforms.storage import absolute, delete_folder, join, make_folder, read_bytes, write_bytes
from beamsum.transforms.writing import OutputFolder, read_shard

Row = dict[str, Any]
Place = tuple[str, int] | None  # a story's id and size
Joined = tuple[str, Sequence[Iterable[Any]]]  # a key, its references, and what each run has for it


def score_runs(
    pipeline: beam.Pipeline, folders: Sequence[OutputFolder], references: str, scoring: Scoring
) -> list[Scored]:
    """Runs the pipeline. Its workers hand the scores back through files under `--temp_location`."""
    shared = pipeline.options.view_as(GoogleCloudOptions).temp_location or tempfile.gettempdir()
    scratch = join(absolute(shared), f"beamsum-evaluate-{uuid.uuid4().hex}")
    result = join(scratch, "scores.json")
    make_folder(scratch)
    try:
        with pipeline:
            _ = (
                pipeline
                | _ScoreRuns(folders, absolute(references), scoring)
                | "Gather" >> beam.combiners.ToList()
                | "Write" >> beam.Map(lambda scores: write_bytes(result, json.dumps(scores).encode()))
            )
        return [Scored(*fields) for fields in json.loads(read_bytes(result))]
    finally:
        delete_folder(scratch)


class _ScoreRuns(beam.PTransform):
    def __init__(self, folders: Sequence[OutputFolder], references: str, scoring: Scoring) -> None:
        self._runs = [(folder.path, folder.paths("summaries")) for folder in folders]
        self._references = references
        self._scoring = scoring

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[Any]:
        references = begin | "References" >> beam.Create([self._references]) | beam.FlatMap(_read_references)
        by_group = [references | "ByGroup" >> beam.FlatMap(_by_group)]
        by_document = [references | "ByDocument" >> beam.FlatMap(_by_document)]
        for n, (_, shards) in enumerate(self._runs):
            rows = begin | f"Shards{n}" >> beam.Create(shards) | f"Read{n}" >> beam.FlatMap(_read_rows)
            by_group.append(rows | f"Summaries{n}" >> beam.Map(_scored_fields))
            by_document.append(rows | f"Places{n}" >> beam.FlatMap(_places))
        names = [name for name, _ in self._runs]
        groups = (
            tuple(by_group)
            | "JoinGroups" >> beam.CoGroupByKey()
            | "ScoreGroups" >> beam.FlatMap(_score_group, names, self._scoring)
        )
        stories = (
            tuple(by_document)
            | "JoinDocuments" >> beam.CoGroupByKey()
            | "ByTrueStory" >> beam.FlatMap(_by_true_story, names)
            | "GatherStories" >> beam.GroupByKey()
            | "ScoreStories" >> beam.MapTuple(_score_story)
        )
        return (groups, stories) | Concatenate()


def _read_references(path: str) -> Iterator[Any]:
    for line, record in read_json_lines(path):
        try:
            yield reference_from_record(record)
        except ValueError as error:
            raise DataError(f"{path}, line {line}: {error}.") from None


def _read_rows(path: str) -> Iterator[Any]:
    yield from read_shard(path)


def _by_group(reference: Reference) -> list[tuple[str, Any]]:
    return [] if reference.names_a_story else [(reference.group, reference)]


def _by_document(reference: Reference) -> list[tuple[str, Any]]:
    return [(reference.id, reference.group)] if reference.names_a_story else []


def _scored_fields(row: Row) -> tuple[str, Any]:
    return row["group"], {name: row[name] for name in ("summary", "language", "keyphrases", "themes")}


def _places(row: Row) -> list[tuple[str, Any]]:
    return [(document["id"], (row["group"], len(row["documents"]))) for document in row["documents"]]


def _only(found: Iterable[Any], run: str, what: str) -> Any:
    first, *others = list(found) or [None]
    if others:
        raise DataError(f"{run} has {what} {len(others) + 1} times, so its reference is ambiguous.")
    return first


def _score_group(joined: Joined, names: list[str], scoring: Scoring) -> Iterator[Any]:
    group, (wanted, *runs) = joined
    if not (references := list(wanted)):
        return
    rows: list[Mapping[str, Any] | None] = [
        _only(found, name, f"the group {group!r}") for found, name in zip(runs, names, strict=True)
    ]
    scores = [score_group(row, references, scoring) for row in rows]
    for kind in scores[0]:
        yield Scored(kind, group, 1, [run[kind] for run in scores], [int(row is None) for row in rows])


def _by_true_story(joined: Joined, names: list[str]) -> Iterator[tuple[str, Any]]:
    document, (stories, *runs) = joined
    what = f"the document {document!r}"
    if (story := _only(set(stories), "The references file", what)) is not None:
        yield story, [_only(found, name, what) for found, name in zip(runs, names, strict=True)]


def _score_story(story: str, documents: Iterable[list[Place]]) -> Any:
    runs = list(zip(*documents, strict=True))
    return Scored("stories", story, len(runs[0]), list(map(b_cubed, runs)), [run.count(None) for run in runs])
