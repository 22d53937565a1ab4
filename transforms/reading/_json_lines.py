"""Small files of JSON lines that are read whole, outside a pipeline: queries, references, earlier output."""

from collections.abc import Iterator
from typing import Any

from beamsum.core.inputs import BadRecord, DataError
from beamsum.transforms import storage
from beamsum.transforms.reading._choose import choose_format
from beamsum.transforms.reading.base import InputFile, Part, ReadSettings
from beamsum.transforms.reading.formats import JSON, JSON_LINES

_SETTINGS = ReadSettings(max_record_bytes=1 << 30)


def read_json_lines(path: storage.PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    """Gives each line's number and object. A bad line is a `DataError`."""
    path = storage.absolute(path)
    if not storage.is_file(path):
        raise DataError(f"there is no file {storage.shown(path)}")
    chosen = choose_format(InputFile(path, 0, named=True), "utf-8")
    # One line with a list in it looks like an API's answer.
    if chosen is None or not (
        chosen[0] is JSON_LINES or (chosen[0] is JSON and JSON_LINES.recognises(chosen[1]))
    ):
        raise DataError(f"{storage.shown(path)}: this is not JSON lines")
    for number, record, _ in JSON_LINES.read(Part(path, streamed=True), _SETTINGS):
        if not isinstance(record, dict):
            problem = record if isinstance(record, BadRecord) else "the line is not a JSON object"
            raise DataError(f"{storage.shown(path)}:{number}: {problem}")
        yield number or 0, record
