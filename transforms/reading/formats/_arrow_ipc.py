"""Arrow's own files and streams, as Feather and the Hugging Face library `datasets` save them."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from beamsum.core.inputs import DataError
from beamsum.transforms.reading.base import (
    Batches,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    find_columns,
    kept_types,
    plan_shares,
    records_of,
    require_columns,
)
from beamsum.transforms.storage import explained, one_line, open_file, shown

_SUFFIXES = frozenset({".arrow", ".arrows", ".feather", ".ipc"})
_FILE_START, _MESSAGE_START = b"ARROW1\0\0", b"\xff\xff\xff\xff"
_BATCH_ROWS = 256


@contextmanager
def _open(path: str) -> Iterator[tuple[pa.Schema, Iterator[pa.RecordBatch]]]:
    """Gives a file's schema and its batches. Damage that shows later becomes a `DataError` too."""
    with explained("read", path), open_file(path) as stream:
        try:
            if stream.peek(len(_FILE_START)).startswith(_FILE_START):
                reader = pa.ipc.open_file(stream)
                yield reader.schema, map(reader.get_batch, range(reader.num_record_batches))
            else:
                reader = pa.ipc.open_stream(stream)
                yield reader.schema, iter(reader)
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise DataError(f"{shown(path)}: truncated or damaged Arrow data ({one_line(error)})") from error


def _recognises(head: Head) -> bool:
    return head.data.startswith(_MESSAGE_START) or head.is_marked_or_named(_FILE_START, _SUFFIXES)


def _plan(head: Head, settings: ReadSettings, workers: int) -> list[Part]:
    path = head.file.path
    if head.compressed:
        raise DataError(f"{shown(path)}: Arrow inside a compressed file cannot be read; unpack it first")
    with _open(path) as (schema, _):
        require_columns(path, schema, settings.names)
    return plan_shares(head.file, workers)


def _batches(part: Part, settings: ReadSettings) -> Batches:
    with _open(part.path) as (schema, batches):
        first = 1
        for batch in batches:
            batch.validate(full=True)  # Arrow would follow a damaged offset out of its buffer
            for start in range(0, len(batch), _BATCH_ROWS):
                if (first + start) // _BATCH_ROWS % part.shares == part.share:
                    yield first + start, batch.slice(start, _BATCH_ROWS)
            first += len(batch)
        if first == 1:
            yield first, pa.RecordBatch.from_pylist([], schema)


def _read(part: Part, settings: ReadSettings) -> Records:
    """Leaves out the columns that are not needed, which may hold pictures or vectors."""
    names = {form for name in settings.names.wanted() for form in (name, name.partition(".")[0])}
    for first, batch in _batches(part, settings):
        needed = {column for name in names for column, _ in find_columns(batch.schema, name)}
        places = [place for place, name in enumerate(batch.schema.names) if name in needed]
        yield from records_of(iter([(first, batch.select(places))]), settings.max_record_bytes)


def _column_types(part: Part, keep: tuple[str, ...]) -> dict[str, set[pa.DataType]]:
    with _open(part.path) as (schema, _):
        return kept_types(schema, keep)


def _estimate(file: InputFile) -> float:
    with _open(file.path) as (_, batches):
        first = next(batches, None)
    return float(len(first) * max(file.size / max(first.nbytes, 1), 1)) if first else 0


ARROW = Format(
    name="arrow",
    title="Arrow",
    suffixes=_SUFFIXES,
    recognises=_recognises,
    plan=_plan,
    read=_read,
    batches=_batches,
    estimate=_estimate,
    column_types=_column_types,
)
