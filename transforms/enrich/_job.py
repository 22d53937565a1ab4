"""The settings that every step of an enrichment shares."""

from dataclasses import asdict, dataclass
from typing import Any

from beamsum.core.summary import NewColumns, Options
from beamsum.transforms.reading.base import Format, ReadSettings
from beamsum.transforms.reading.formats import JSON_LINES
from beamsum.transforms.writing import OutputFolder, recorded_options

_READING = ("input_format", "encoding", "html", "max_record_bytes")


@dataclass(frozen=True)
class Job:
    """Everything that decides what an enriched table holds. A `format` of None follows each input file."""

    folder: OutputFolder
    columns: NewColumns
    options: Options
    reading: ReadSettings
    format: str | None
    rows_per_file: int

    def format_for(self, input_format: Format) -> str:
        """The format in which a file's rows are written, which is also their extension."""
        return self.format or ("jsonl" if input_format == JSON_LINES else "parquet")

    def needs_inferred_types(self, input_format: Format) -> bool:
        return self.format_for(input_format) == "parquet" and input_format.batches is None

    def recorded(self) -> dict[str, Any]:
        """The settings as JSON values, defaults included."""
        layout = {"format": self.format, "rows_per_file": self.rows_per_file}
        return _as_json(self.columns, self.options, self.reading) | layout

    def chosen(self) -> dict[str, Any]:
        """The settings that are not defaults. These stay the same when a later release adds an option."""
        defaults = _as_json(NewColumns(), Options(), ReadSettings())
        return {name: value for name, value in self.recorded().items() if value != defaults.get(name)}


def _as_json(columns: NewColumns, options: Options, reading: ReadSettings) -> dict[str, Any]:
    return asdict(columns) | {name: getattr(reading, name) for name in _READING} | recorded_options([options])
