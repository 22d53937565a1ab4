"""The `WriteSummaries` transform."""

import apache_beam as beam

from beamsum.schemas import Reject, Summary
from beamsum.transforms.plumbing import account_of
from beamsum.transforms.storage import PathLike
from beamsum.transforms.writing._manifest import recorded_options
from beamsum.transforms.writing._run import Contents, Output, write_run


class WriteSummaries(beam.PTransform):
    """Writes `Summary` rows to an output folder, and its manifest last. Gives the manifest's path.

    Args:
        path: The folder, on any Beam file system.
        format: "jsonl" or "parquet".
        overwrite: Whether to replace a finished run. It stays whole until the new one is written in full.
        rejects: The `Reject` rows that an error handler collected, to be written and counted too.
        max_rejects: The run fails, with no manifest, if more than this share of the records is rejected.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        format: str = "jsonl",
        overwrite: bool = False,
        rejects: beam.PCollection[Reject] | None = None,
        max_rejects: float = 0.5,
    ) -> None:
        self.output = Output(path, format, overwrite, max_rejects)
        self._rejects = rejects

    def expand(self, rows: beam.PCollection[Summary]) -> beam.PCollection[str]:
        options = recorded_options(account_of(rows).options)
        rejects = [] if self._rejects is None else [self._rejects]
        return write_run(Contents(rows=rows, options=options, rejects=rejects), self.output)
