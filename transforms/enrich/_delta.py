"""The log of an output table in Delta's format.

Workers give each piece a name that follows from its content, and no reader sees it until the driver commits.
So a file that a version of the table names is never changed or deleted. That is left to Delta's `VACUUM`.
"""

import json
import posixpath
import re
import time
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from beamsum.core.inputs import BusyDataError, DataError, content_id
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Job, folder_of
from beamsum.transforms.enrich._ledger import Receipt
from beamsum.transforms.enrich._schema import stored_schema
from beamsum.transforms.reading import DELTA_LOG, copied_log

_OWN_NAME = re.compile(r"part-\d{5,}-[0-9a-f]{20}\.parquet")


def name_in_delta(receipt: Receipt, hash: str) -> str:
    unique = content_id(hash, receipt.source, receipt.schema)
    return posixpath.join(folder_of(receipt.partition), f"part-{receipt.piece:05}-{unique}.parquet")


def is_own(name: str) -> bool:
    return bool(_OWN_NAME.fullmatch(posixpath.basename(name)))


def live_files(job: Job) -> set[str]:
    """The files of the table's latest version. One from which another writer deleted rows is not `is_own`."""
    with copied_log(job.folder.path, "read") as copy:
        return _live(_opened(copy))


def _opened(copy: Path) -> Any:
    from deltalake import DeltaTable

    return DeltaTable(copy) if (copy / DELTA_LOG).exists() else None


def _live(table: Any) -> set[str]:
    actions: Any = pa.table(table.get_add_actions()) if table else []
    if not len(actions):
        return set()
    names = list(map(unquote, actions["path"].to_pylist()))
    if "deletion_vector" in actions.schema.names and actions["deletion_vector"].null_count < len(names):
        raise DataError(
            "another writer has deleted rows from the output table; restore its version before that"
        )
    return set(names)


def commit(job: Job, receipts: list[Receipt], untouched: set[str]) -> None:
    """Makes the pieces the table's next version, but leaves the partition folders `untouched` as they are."""
    from deltalake import Schema

    stored = stored_schema(job.folder)
    pieces = {one.data: one for one in receipts if one.data and folder_of(one.partition) not in untouched}
    with copied_log(job.folder.path, "written") as copy:
        before, table = set(copy.rglob("*")), _opened(copy)
        live = _live(table)
        gone = {name for name in live - pieces.keys() if posixpath.dirname(name) not in untouched}
        new = [receipt for name, receipt in pieces.items() if name not in live]
        if not (gone or new or (stored.id and not table)):
            return
        columns = pa.schema([*stored.in_delta(), *job.columns.schema])
        schema = Schema.from_arrow(columns) if stored.id else table.schema()
        partition_by = stored.partition_by if stored.id else table.metadata().partition_columns
        if table and _shape(table.schema(), table.metadata().partition_columns) == _shape(
            schema, partition_by
        ):
            _write(table, new, gone, "append", schema)
        elif gone == live:
            _replace(copy, table, new, schema, partition_by)
        else:
            causes = (
                f"{min(untouched)} is not finished"
                if untouched
                else "another writer has changed them; restore the version before that"
            )
            raise DataError(f"the columns of {job.folder.path} cannot be set, because {causes}")
        if _live(_opened(copy)) != live - gone | pieces.keys():  # which also shows that the log can be read
            raise DataError(f"deltalake did not commit the files of {job.folder.path} as they were given")
        _publish(sorted(set(copy.rglob("*")) - before), job)


def _shape(schema: Any, partition_by: list[str]) -> tuple[pa.Schema, list[str]]:
    return pa.schema(schema.to_arrow()), partition_by


def _additions(receipts: list[Receipt]) -> list[Any]:
    from deltalake.transaction import AddAction

    now = round(time.time() * 1000)
    stats = [json.dumps({"numRecords": one.counts.get("used", 0)}) for one in receipts]
    return [
        AddAction(one.data, one.files[one.data], one.partition, now, True, rows)
        for one, rows in zip(receipts, stats, strict=True)
    ]


def _write(table: Any, new: list[Receipt], gone: set[str], mode: str, schema: Any) -> None:
    from deltalake.transaction import PostCommitHookProperties, RemoveAction

    removals = [RemoveAction(name, True, round(time.time() * 1000)) for name in sorted(gone)]
    table.create_write_transaction(
        [*_additions(new), *removals],
        mode,
        schema,
        table.metadata().partition_columns,
        post_commithook_properties=PostCommitHookProperties(cleanup_expired_logs=False),
    )


def _replace(copy: Path, table: Any, new: list[Receipt], schema: Any, partition_by: list[str]) -> None:
    """An overwrite keeps the table's id and properties, but can change no partition and add no feature."""
    from deltalake.transaction import create_table_with_add_actions

    def has_local_times(schema: Any) -> bool:
        return '"timestamp_ntz"' in schema.to_json()

    is_alike = table and table.metadata().partition_columns == partition_by
    if is_alike and has_local_times(table.schema()) >= has_local_times(schema):
        _write(table, new, set(), "overwrite", schema)
    else:
        properties = table.metadata().configuration if table else None
        additions = _additions(new)
        create_table_with_add_actions(
            str(copy), schema, additions, "overwrite", partition_by, None, None, properties
        )


def _publish(made: list[Path], job: Job) -> None:
    """Copies the commit to the table, and then any checkpoint of it."""
    for path in sorted(filter(Path.is_file, made), key=lambda path: path.suffix != ".json"):
        name = f"{DELTA_LOG}/{path.name}"
        if path.suffix == ".json" and storage.is_file(job.folder.locate(name)):
            raise BusyDataError(f"another writer has just changed {job.folder.path}; run again")
        job.folder.replace(name, path.read_bytes())
