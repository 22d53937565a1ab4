"""The last step of `beamsum summarize`."""

from dataclasses import dataclass

import apache_beam as beam

from beamsum.pipelines._lookalikes import lookalike_warnings
from beamsum.schemas import Summary
from beamsum.transforms.plumbing import RejectLog, Tally, account_of
from beamsum.transforms.writing import Contents, Output, recorded_options, write_run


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
            tallies=[] if self.group_by is None else [lookalike_warnings(rows) | beam.Map(_as_tally)],
        )
        return write_run(contents, self.output)


def _as_tally(warning: str) -> Tally:
    return Tally(warnings=[warning])
