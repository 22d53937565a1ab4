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
_LOCAL_TIMES = '"timestamp_ntz"'  # a type that needs a feature of the table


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
    from deltalake.transaction import AddAction, RemoveAction, create_table_with_add_actions

    stored, now = stored_schema(job.folder), round(time.time() * 1000)
    pieces = {one.data: one for one in receipts if one.data and folder_of(one.partition) not in untouched}
    with copied_log(job.folder.path, "written") as copy:
        before, table = set(copy.rglob("*")), _opened(copy)
        live = _live(table)
        gone = {name for name in live - pieces.keys() if posixpath.dirname(name) not in untouched}
        added = [
            AddAction(name, one.files[name], one.partition, now, True, _stats(one))
            for name, one in pieces.items()
            if name not in live
        ]
        if not (gone or added or (stored.id and not table)):
            return
        columns = pa.schema([*stored.in_delta(), *job.columns.schema])
        schema = Schema.from_arrow(columns) if stored.id else table.schema()
        partition_by = stored.partition_by if stored.id else table.metadata().partition_columns
        is_alike = table and table.metadata().partition_columns == partition_by
        if is_alike and pa.schema(table.schema().to_arrow()) == pa.schema(schema.to_arrow()):
            _write(
                table, [*added, *(RemoveAction(name, True, now) for name in sorted(gone))], "append", schema
            )
        elif gone != live:
            changed = "another writer has changed them; restore the version before that"
            cause = f"{min(untouched)} is not finished" if untouched else changed
            raise DataError(f"the columns of {job.folder.path} cannot be set, because {cause}")
        elif is_alike and (_LOCAL_TIMES in table.schema().to_json() or _LOCAL_TIMES not in schema.to_json()):
            _write(table, added, "overwrite", schema)  # keeps the table's id, but can add no feature
        else:
            properties = table.metadata().configuration if table else None
            create_table_with_add_actions(
                str(copy), schema, added, "overwrite", partition_by, None, None, properties
            )
        if _live(_opened(copy)) != live - gone | pieces.keys():  # which also shows that the log can be read
            raise DataError(f"deltalake did not commit the files of {job.folder.path} as they were given")
        _publish(sorted(set(copy.rglob("*")) - before), job)


def _stats(receipt: Receipt) -> str:
    return json.dumps({"numRecords": receipt.counts.get("used", 0)})


def _write(table: Any, actions: list[Any], mode: str, schema: Any) -> None:
    from deltalake.transaction import PostCommitHookProperties

    partition_by, hooks = (
        table.metadata().partition_columns,
        PostCommitHookProperties(cleanup_expired_logs=False),
    )
    table.create_write_transaction(actions, mode, schema, partition_by, post_commithook_properties=hooks)


def _publish(made: list[Path], job: Job) -> None:
    """Copies the commit to the table, and then any checkpoint of it."""
    for path in sorted(filter(Path.is_file, made), key=lambda path: path.suffix != ".json"):
        name = f"{DELTA_LOG}/{path.name}"
        if path.suffix == ".json" and storage.is_file(job.folder.locate(name)):
            raise BusyDataError(f"another writer has just changed {job.folder.path}; run again")
        job.folder.replace(name, path.read_bytes())
