"""A run's writer on its workers: one for each process, with its replies kept in a folder."""

from dataclasses import dataclass, field
from typing import Any

from apache_beam.utils.shared import Shared

from beamsum.core.summary import Options
from beamsum.core.writer import Writer, WriterSettings
from beamsum.transforms import storage

REPLIES = "_replies"  # within an output folder


@dataclass(frozen=True)
class _ReplyFolder:
    """A file for each reply, written at once, so that not even a killed run pays twice."""

    path: str

    def get(self, key: str) -> str | None:
        path = storage.join(self.path, key)
        return storage.read_bytes(path).decode(errors="replace") if storage.is_file(path) else None

    def __setitem__(self, key: str, reply: str) -> None:
        storage.write_bytes(storage.join(self.path, key), reply.encode(errors="replace"))


@dataclass
class RunWriter:
    """Can be sent to a worker. All its copies in one process give the same `Writer`, with one set of limits.

    Beam's `RequestResponseIO` does not fit: it sends one request at a time, and ignores `Retry-After`.
    """

    settings: WriterSettings
    replies: str | None = None
    _shared: Shared = field(default_factory=Shared)
    _held: Writer | None = None  # since `Shared` itself keeps only the last object alive

    @staticmethod
    def of(options: Options | None, replies: storage.PathLike | None) -> "RunWriter | None":
        if options is None or options.writing is None:
            return None
        return RunWriter(options.writing, None if replies is None else storage.absolute(replies))

    def check(self) -> None:
        """Raises `ValueError` for a wrong key or model. A rerun has had its answer, and pays for no other."""
        if not (self.replies and storage.list_files(self.replies)):
            Writer(self.settings).check()

    def get(self) -> Writer:
        replies = _ReplyFolder(self.replies) if self.replies else None
        self._held = self._held or self._shared.acquire(lambda: Writer(self.settings, replies))
        return self._held

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_held": None}
