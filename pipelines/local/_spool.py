"""Bytes that wait, on disk once they are many."""

import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass

from beamsum.core.inputs import StorageDataError

_IN_MEMORY = 1 << 20  # bytes of each spool, so that a small job never needs the disk


class _File:
    """A temporary file with no name, which is gone once no chunk of it is needed."""

    def __init__(self) -> None:
        self.stream = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self.stream.close)


@dataclass(frozen=True)
class _Chunk:
    file: _File
    start: int
    size: int


class Spool:
    """A list of chunks of bytes. One thread may use it at a time."""

    def __init__(self) -> None:
        self._file = _File()
        self._chunks: list[_Chunk] = []

    @property
    def size(self) -> int:
        return sum(chunk.size for chunk in self._chunks)

    def append(self, data: bytes) -> None:
        stream = self._file.stream
        try:
            start = stream.seek(0, 2)
            stream.write(data)
            stream.flush()
        except OSError as error:
            raise StorageDataError(
                f"cannot write a temporary file in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more space."
            ) from None
        self._chunks.append(_Chunk(self._file, start, len(data)))

    def extend(self, other: "Spool") -> None:
        """Shares the other's chunks, and copies none."""
        self._chunks += other._chunks

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._chunks:
            chunk.file.stream.seek(chunk.start)
            yield chunk.file.stream.read(chunk.size)
