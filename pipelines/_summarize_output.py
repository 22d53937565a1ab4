"""The last step of `beamsum summarize`, which also warns of keys that are one key typed in two ways.

They are not merged, because keys such as short links differ in nothing but letter case.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import apache_beam as beam

from beamsum.core.inputs import fold_name
from beamsum.schemas import Summary
from beamsum.transforms.plumbing import RejectLog, Tally, account_of
from beamsum.transforms.writing import Contents, Output, recorded_options, write_run

_Cases = tuple[int, list[str]]  # how many, and the first one's spellings


def _lookalike_warnings(rows: beam.PCollection[Summary]) -> beam.PCollection[str]:
    return (
        rows
        | "FoldKeys" >> beam.Map(_folded)
        | "GatherSpellings" >> beam.GroupByKey()
        | "FindLookalikes" >> beam.FlatMap(_lookalikes)
        | "CountLookalikes" >> beam.CombineGlobally(_total).without_defaults()
        | "WarnOfLookalikes" >> beam.Map(_warning)
    )


def _folded(row: Summary) -> tuple[str, str]:
    return " ".join(fold_name(row.group).strip(".,;").split()), row.group


def _lookalikes(folded: tuple[str, Iterable[str]]) -> Iterator[_Cases]:
    spellings = sorted(folded[1])
    if len(spellings) > 1:
        yield 1, spellings[:2]


def _total(cases: Iterable[_Cases]) -> _Cases:
    found = [case for case in cases if case[0]]
    return sum(count for count, _ in found), min((spellings for _, spellings in found), default=[])


def _warning(cases: _Cases) -> str:
    count, (one, other) = cases
    return (
        "some groups have keys that differ only in case, spacing or a last stop, and were kept apart: "
        f"{count:,} in all, first {one!r} and {other!r}"
    )


@dataclass(eq=False)
class WriteCommandOutput(beam.PTransform):
    """`WriteSummaries`, which also accounts for every record and warns of keys that look alike."""

    output: Output
    errors: RejectLog
    group_by: str | list[str] | None
    queries: str | None

    def expand(self, rows: beam.PCollection[Summary]) -> beam.PCollection[str]:
        account = account_of(rows)
        (reading,) = account.readings
        groups = {"group_by": self.group_by, "queries": self.queries}
        contents = Contents(
            rows=rows,
            command="summarize",
            options=reading.arguments | recorded_options(account.options) | groups,
            rejects=self.errors.sources,
            is_whole=True,
            tallies=[] if self.group_by is None else [_lookalike_warnings(rows) | beam.Map(_as_tally)],
        )
        return write_run(contents, self.output)


def _as_tally(warning: str) -> Tally:
    return Tally(warnings=[warning])
