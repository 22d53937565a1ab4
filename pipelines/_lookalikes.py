"""Warns of group keys that are probably one key typed in two ways, such as `Ferry` and `ferry.`.

They are not merged, because keys such as short links differ in nothing but letter case.
"""

from collections.abc import Iterable, Iterator

import apache_beam as beam

from beamsum.core.inputs import fold_name
from beamsum.schemas import Summary

Cases = tuple[int, list[str]]  # how many, and the first one's spellings


def lookalike_warnings(rows: beam.PCollection[Summary]) -> beam.PCollection[str]:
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


def _lookalikes(folded: tuple[str, Iterable[str]]) -> Iterator[Cases]:
    spellings = sorted(folded[1])
    if len(spellings) > 1:
        yield 1, spellings[:2]


def _total(cases: Iterable[Cases]) -> Cases:
    found = [case for case in cases if case[0]]
    return sum(count for count, _ in found), min((spellings for _, spellings in found), default=[])


def _warning(cases: Cases) -> str:
    count, (one, other) = cases
    return (
        "some groups have keys that differ only in case, spacing or a last stop, and were kept apart: "
        f"{count:,} in all, first {one!r} and {other!r}"
    )
