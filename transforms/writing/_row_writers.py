"""The one writer of JSON lines and the one of Parquet, for summaries and for enriched tables."""

from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
import zstandard

from beamsum.core.inputs import to_json

_ROW_GROUP_BYTES = 1 << 24


class JsonLines:
    """Writes rows to a stream, in zstd if `compressed`. Closing it leaves the stream open."""

    def __init__(self, stream: BinaryIO, compressed: bool = False) -> None:
        self._stream = stream
        self._compressor = zstandard.ZstdCompressor(write_checksum=True).compressobj() if compressed else None

    def write(self, row: Any) -> None:
        """Takes a row, or its line in bytes."""
        line = (row if isinstance(row, bytes) else to_json(row)) + b"\n"
        self._stream.write(self._compressor.compress(line) if self._compressor else line)

    def close(self) -> None:
        if self._compressor:
            self._stream.write(self._compressor.flush())


class RowGroups:
    """Writes tables to a stream as Parquet, joined into row groups of a good size."""

    def __init__(self, stream: BinaryIO, schema: pa.Schema, as_int96: bool = False) -> None:
        self.schema = schema
        self._writer = pq.ParquetWriter(
            stream, schema, compression="zstd", use_deprecated_int96_timestamps=as_int96
        )
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = 0

    def write(self, table: pa.Table) -> None:
        self._waiting.append(table)
        self._waiting_bytes += table.nbytes
        if self._waiting_bytes >= _ROW_GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        if self._waiting:
            self._writer.write_table(pa.concat_tables(self._waiting))
        self._waiting, self._waiting_bytes = [], 0
