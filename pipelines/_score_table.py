"""From each group's scores to the figures of `beamsum evaluate`, as JSON values and as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from beamsum.core.evaluation import RESAMPLES, Estimate, Scoring, resample

KINDS = ("rouge", "keyphrases", "themes", "stories")
_FEW_GROUPS = 10


class Scored(NamedTuple):
    """One group under one kind of reference. `scores` and `missing` have an entry for each run."""

    kind: str
    group: str
    weight: int  # a story counts once for each of its documents
    scores: list[dict[str, float]]
    missing: list[int]


def figures(scored: Sequence[Scored], paths: Sequence[str], scoring: Scoring) -> dict[str, Any]:
    """Each run's estimates and, for two runs, the first less the second."""
    runs: list[dict[str, Any]] = [{"summaries": path, "missing": {}, "scores": {}} for path in paths]
    groups: dict[str, int] = {}
    difference: dict[str, Any] = {}
    for kind in KINDS:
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


def table(result: dict[str, Any]) -> str:
    """The result of `figures`, for people."""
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
