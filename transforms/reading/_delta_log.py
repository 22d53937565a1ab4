"""The live files of a Delta table, as its log gives them."""

import json
import tempfile
from hashlib import blake2b
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import pyarrow as pa

from beamsum.core.inputs import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading.base import InputFile, TableEntry

DELTA_LOG = "_delta_log"
# A table may declare the last two without using them. Their use is refused below.
_KNOWN_FEATURES = {
    *("timestampNtz", "typeWidening", "v2Checkpoint", "vacuumProtocolCheck"),
    *("columnMapping", "deletionVectors"),
}
_EXPORT = "export the table to plain Parquet in another folder, and read that"


def live_files(table: str) -> list[InputFile]:
    """Lists the files of a table's latest version. A table that they would misrepresent is a `DataError`."""
    name = storage.shown(table)
    try:
        from deltalake import DeltaTable
    except ImportError:
        raise DataError(
            f"{name} is a Delta Lake table, whose files also hold its deleted rows; "
            "to read its live rows, install the extra: pip install 'beamsum[delta]'"
        ) from None
    # deltalake reads a copy: it has its own clients, which know neither Beam's credentials nor HDFS.
    with tempfile.TemporaryDirectory() as copy:
        _copy_log(storage.join(table, DELTA_LOG), Path(copy, DELTA_LOG))
        try:
            log = DeltaTable(copy)
            features, settings = log.protocol().reader_features or [], log.metadata().configuration
            schema = pa.schema(log.schema().to_arrow())
            actions = pa.table(log.get_add_actions())
        except Exception as error:  # not all of deltalake's errors have its own class
            cause = storage.one_line(error).replace(copy, name)
            raise DataError(f"{name} is a Delta Lake table whose log cannot be read ({cause})") from error
    needed = {"path", "size_bytes", "partition", "deletion_vector"}
    files = actions.select([column for column in actions.schema.names if column in needed]).to_pylist()
    if obstacle := _obstacle(features, settings, files):
        raise DataError(f"{name} is a Delta Lake table with {obstacle}")
    return [_input_file(table, file, schema) for file in files]


def _copy_log(log: str, copy: Path) -> None:
    """Copies the last checkpoint and all that is later."""
    try:
        start = int(json.loads(storage.read_bytes(storage.join(log, "_last_checkpoint")))["version"])
    except (ValueError, LookupError, TypeError):  # the file is only a hint, and a young table has none
        start = 0
    for path in storage.list_files(log):
        name = path.removeprefix(storage.join(log, ""))
        version = name.partition(".")[0]
        if name.startswith("_sidecars/") or (version.isdecimal() and int(version) >= start):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(storage.read_bytes(path))


def _obstacle(features: list[str], settings: dict[str, str], files: list[dict[str, Any]]) -> str | None:
    if unknown := sorted(set(features) - _KNOWN_FEATURES):
        return f"the feature {unknown[0]}, which beamsum cannot read; {_EXPORT}"
    if settings.get("delta.columnMapping.mode", "none") != "none":
        return f"column mapping, which beamsum cannot read; {_EXPORT}"
    if "deletionVectors" in features and any(file["deletion_vector"] for file in files):
        return "deletion vectors, which beamsum cannot read; remove them with REORG TABLE ... APPLY (PURGE)"
    if any(urlsplit(file["path"]).scheme or file["path"].startswith("/") for file in files):
        return f"files in other folders, as a shallow clone has; {_EXPORT}"
    return None


def _input_file(table: str, action: dict[str, Any], schema: pa.Schema) -> InputFile:
    entry = TableEntry(schema, action.get("partition") or {})
    described = repr(([(field.name, str(field.type)) for field in schema], entry.partition))
    revision = blake2b(described.encode(), digest_size=8).hexdigest()
    path = storage.join(table, unquote(action["path"]))
    return InputFile(path, action["size_bytes"], named=False, revision=revision, entry=entry)
