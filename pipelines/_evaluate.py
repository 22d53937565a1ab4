"""`beamsum evaluate`: scores a run against references, or compares two runs, group by group."""

import argparse
import json
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions

from beamsum.core.evaluation import (
    RESAMPLES,
    Estimate,
    Reference,
    Scoring,
    b_cubed,
    reference_from_record,
    resample,
    score_group,
)
from beamsum.core.inputs import DataError
from beamsum.core.summary import Options
from beamsum.pipelines._closing import Failure, UsageError, warn, wrong_usage
from beamsum.pipelines._job import choose_workers, new_pipeline
from beamsum.transforms.plumbing import Concatenate
from beamsum.transforms.reading import read_json_lines
from beamsum.transforms.storage import absolute, delete_folder, join, make_folder, read_bytes, write_bytes
from beamsum.transforms.writing import OutputFolder, read_shard

_KINDS = ("rouge", "keyphrases", "themes", "stories")
_FEW_GROUPS = 10

Row = dict[str, Any]
_Place = tuple[str, int] | None  # a story's id and size
_Joined = tuple[str, Sequence[Iterable[Any]]]  # a key, its references, and what each run has for it


class Scored(NamedTuple):
    """One group under one kind of reference. `scores` and `missing` have an entry for each run."""

    kind: str
    group: str
    weight: int  # a story counts once for each of its documents
    scores: list[dict[str, float]]
    missing: list[int]


def evaluate(args: argparse.Namespace, beam_args: list[str]) -> None:
    if len(args.summaries) > 2:
        raise UsageError(f"--summaries takes one run, or two to compare, not {len(args.summaries)}.")
    with wrong_usage():
        language = Options(language=args.language).language
    pipeline = new_pipeline(args, beam_args)
    scoring = Scoring(args.max_words, args.max_bytes, args.keyphrases, language)
    folders = [OutputFolder(path) for path in args.summaries]
    manifests = [folder.manifest() for folder in folders]
    choose_workers(args, pipeline, lambda: sum(each.counts.get("summaries", 0) for each in manifests))

    scored = _score_runs(pipeline, folders, args.references, scoring)
    if not scored:
        raise Failure(f"{args.references} holds no references.")
    for n, (path, manifest) in enumerate(zip(args.summaries, manifests, strict=True)):
        _check_overlap(scored, n, path)
        made = manifest.options.get("keyphrases", args.keyphrases)
        if made < args.keyphrases and any(row.kind == "keyphrases" for row in scored):
            warn(f"{path} was made with --keyphrases {made}, but is scored on {args.keyphrases}.")
    result = _figures(scored, args.summaries, scoring)
    print(json.dumps(result, indent=2) if args.json else _table(result))


def _check_overlap(scored: list[Scored], run: int, path: str) -> None:
    """Missing output scores zero. If all is missing, the run and the references do not belong together."""
    lacking = sorted({row.group for row in scored if row.missing[run]})
    if all(row.missing[run] == row.weight for row in scored):
        raise Failure(
            f"{path} has nothing for any group of the references, such as {lacking[0]!r}. "
            "Check the run's --group-by and --id-field."
        )
    if lacking:
        warn(
            f"{path} lacks output for {len(lacking):,} of the references' groups, such as {lacking[0]!r}. "
            "What is missing scores zero."
        )


def _figures(scored: Sequence[Scored], paths: Sequence[str], scoring: Scoring) -> dict[str, Any]:
    """Each run's estimates and, for two runs, the first less the second."""
    runs: list[dict[str, Any]] = [{"summaries": path, "missing": {}, "scores": {}} for path in paths]
    groups: dict[str, int] = {}
    difference: dict[str, Any] = {}
    for kind in _KINDS:
        if not (rows := sorted((row for row in scored if row.kind == kind), key=lambda row: row.group)):
            continue
        groups[kind] = len(rows)
        weights = [row.weight for row in rows]
        samples = [resample([row.scores[n] for row in rows], weights) for n in range(len(runs))]
        for n, run in enumerate(runs):
            run["missing"][kind] = sum(row.missing[n] for row in rows)
            run["scores"] |= {name: asdict(Estimate.of(values)) for name, values in samples[n].items()}
        if len(runs) == 2:
            first, second = samples
            difference |= {name: asdict(Estimate.of(first[name] - second[name])) for name in first}
    return {"options": asdict(scoring), "groups": groups, "runs": runs, "difference": difference or None}


def _table(result: dict[str, Any]) -> str:
    """The result of `_figures`, for people."""
    runs, difference = result["runs"], result["difference"]
    rows = [["", "A", "B", "A - B"] if difference else ["", "Score"]]
    for name in runs[0]["scores"]:
        row = [_title(name, result["options"]["keyphrases"])]
        row += ["{value:6.2f} ({low:.2f} to {high:.2f})".format(**run["scores"][name]) for run in runs]
        if difference:
            gap = difference[name]
            mark = " *" if gap["low"] > 0 or gap["high"] < 0 else ""
            row.append("{value:+6.2f} ({low:+.2f} to {high:+.2f})".format(**gap) + mark)
        rows.append(row)
    rows[0] = [f" {heading}" for heading in rows[0]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    legend = [f"A: {runs[0]['summaries']}", f"B: {runs[1]['summaries']}", ""] if difference else []
    return "\n".join([*legend, *lines, "", *_notes(result)])


def _title(name: str, top: int) -> str:
    measure, _, statistic = name.partition("_")
    titles = {"keyphrases": f"Keyphrases@{top}", "themes": "Themes", "stories": "Stories, B-cubed"}
    return f"{titles.get(measure, measure.replace('rouge', 'ROUGE-'))} {statistic.replace('f1', 'F1')}"


def _notes(result: dict[str, Any]) -> Iterator[str]:
    groups, options = result["groups"], result["options"]
    counts = ", ".join(f"{kind} {count:,}" for kind, count in groups.items())
    yield f"Percent, with 95% intervals from {RESAMPLES:,} resamples. Groups scored: {counts}."
    if result["difference"]:
        yield "* The interval of the paired difference excludes zero."
    if min(groups.values()) < _FEW_GROUPS:
        yield f"With fewer than {_FEW_GROUPS} groups the intervals are too narrow to trust."
    if "rouge" in groups:
        limits = [f"{options[f'max_{unit}']} {unit}" for unit in ("words", "bytes") if options[f"max_{unit}"]]
        yield f"ROUGE is taken on {f'the first {limits[0]} of each text' if limits else 'the whole texts'}."


def _score_runs(
    pipeline: beam.Pipeline, folders: Sequence[OutputFolder], references: str, scoring: Scoring
) -> list[Scored]:
    """Runs the pipeline. Its workers hand the scores back through files under `--temp_location`."""
    shared = pipeline.options.view_as(GoogleCloudOptions).temp_location or tempfile.gettempdir()
    scratch = join(absolute(shared), f"beamsum-evaluate-{uuid.uuid4().hex}")
    result = join(scratch, "scores.json")
    make_folder(scratch)
    try:
        with pipeline:
            scores = _scores(pipeline, folders, absolute(references), scoring) | beam.combiners.ToList()
            _ = scores | "Write" >> beam.Map(lambda found: write_bytes(result, json.dumps(found).encode()))
        return [Scored(*fields) for fields in json.loads(read_bytes(result))]
    finally:
        delete_folder(scratch)


def _scores(
    pipeline: beam.Pipeline, folders: Sequence[OutputFolder], path: str, scoring: Scoring
) -> beam.PCollection[Any]:
    references = pipeline | "References" >> beam.Create([path]) | beam.FlatMap(_read_references)
    by_group = [references | "ByGroup" >> beam.FlatMap(_by_group)]
    by_document = [references | "ByDocument" >> beam.FlatMap(_by_document)]
    for n, folder in enumerate(folders):
        shards = pipeline | f"Shards{n}" >> beam.Create(folder.paths("summaries"))
        rows = shards | f"Read{n}" >> beam.FlatMap(read_shard).with_output_types(Any)
        by_group.append(rows | f"Summaries{n}" >> beam.Map(_scored_fields))
        by_document.append(rows | f"Places{n}" >> beam.FlatMap(_places))
    names = [folder.path for folder in folders]
    groups = (
        tuple(by_group) | "JoinGroups" >> beam.CoGroupByKey() | beam.FlatMap(_score_group, names, scoring)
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


def _score_group(joined: _Joined, names: list[str], scoring: Scoring) -> Iterator[Any]:
    group, (wanted, *runs) = joined
    if not (references := list(wanted)):
        return
    rows: list[Mapping[str, Any] | None] = [
        _only(found, name, f"the group {group!r}") for found, name in zip(runs, names, strict=True)
    ]
    scores = [score_group(row, references, scoring) for row in rows]
    for kind in scores[0]:
        yield Scored(kind, group, 1, [run[kind] for run in scores], [int(row is None) for row in rows])


def _by_true_story(joined: _Joined, names: list[str]) -> Iterator[tuple[str, Any]]:
    document, (stories, *runs) = joined
    what = f"the document {document!r}"
    if (story := _only(set(stories), "The references file", what)) is not None:
        yield story, [_only(found, name, what) for found, name in zip(runs, names, strict=True)]


def _score_story(story: str, documents: Iterable[list[_Place]]) -> Any:
    runs = list(zip(*documents, strict=True))
    return Scored("stories", story, len(runs[0]), list(map(b_cubed, runs)), [run.count(None) for run in runs])
