"""Changes to a Delta table that Spark makes and deltalake cannot, written by the protocol."""

import json
import struct
import zlib
from uuid import UUID

from deltalake import DeltaTable

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
VECTOR_MAGIC, ROARING_MAGIC = 1681511377, 12346


def commit(table, *actions):
    log = table / "_delta_log" / f"{DeltaTable(table).version() + 1:020}.json"
    log.write_text("\n".join(map(json.dumps, actions)))


def actions_of(table, kind):
    lines = [
        line for path in sorted(table.glob("_delta_log/*.json")) for line in path.read_text().splitlines()
    ]
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def last_added(table):
    return actions_of(table, "add")[-1]


def z85(data):
    words = struct.iter_unpack(">I", data + bytes(-len(data) % 4))
    return "".join(Z85[word // 85**place % 85] for (word,) in words for place in range(4, -1, -1))


def delete_rows(table, rows, storage_type="u"):
    """Gives the last file a deletion vector: in a file of its own, or with `i` within the log."""
    bitmap = struct.pack(f"<IIHHI{len(rows)}H", ROARING_MAGIC, 1, 0, len(rows) - 1, 16, *rows)
    data = struct.pack("<IQI", VECTOR_MAGIC, 1, 0) + bitmap
    vector = {"storageType": storage_type, "sizeInBytes": len(data), "cardinality": len(rows)}
    if storage_type == "i":
        vector["pathOrInlineDv"] = z85(data)
    else:
        key = UUID("f1e2d3c4-b5a6-4798-8a7b-6c5d4e3f2a1b")
        (table / "ab").mkdir()
        stored = struct.pack(f">BI{len(data)}sI", 1, len(data), data, zlib.crc32(data))
        (table / f"ab/deletion_vector_{key}.bin").write_bytes(stored)
        vector |= {"pathOrInlineDv": "ab" + z85(key.bytes), "offset": 1}
    added = last_added(table)
    removal = {"remove": {"path": added["path"], "dataChange": True}}
    commit(table, removal, {"add": added | {"deletionVector": vector}})


def rename(table, names):
    """Renames fields at any depth of a table with column mapping."""

    def renamed(value):
        return value | {"name": names.get(value["name"], value["name"])} if "name" in value else value

    metadata = actions_of(table, "metaData")[-1]
    metadata["schemaString"] = json.dumps(json.loads(metadata["schemaString"], object_hook=renamed))
    metadata["partitionColumns"] = [names.get(name, name) for name in metadata["partitionColumns"]]
    commit(table, {"metaData": metadata})
