"""From files to `Document`s: find the files, plan their parts, read each part."""

from typing import TYPE_CHECKING, Any

from beamsum.transforms.reading._choose import (
    counts_lines,
    estimate_records,
    file_problem,
    with_assumed_extension,
)
from beamsum.transforms.reading._directly import read_file, read_json_lines, read_queries, read_settings
from beamsum.transforms.reading._documents import TROUBLES, close_tally
from beamsum.transforms.reading._find import Inputs, find_inputs
from beamsum.transforms.reading._lakehouse import DELTA_LOG, copied_log
from beamsum.transforms.reading.base import InputFile, to_records
from beamsum.transforms.reading.formats import open_parquet

if TYPE_CHECKING:
    from beamsum.transforms.reading._read_documents import (
        PlanParts,
        ReadDocuments,
        arguments_of,
        local_shares,
    )
else:

    def __getattr__(name: str) -> Any:
        """Only these names import Beam, and so they wait until they are asked for."""
        if name not in ("PlanParts", "ReadDocuments", "arguments_of", "local_shares"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from beamsum.transforms.reading import _read_documents

        return getattr(_read_documents, name)
