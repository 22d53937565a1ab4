"""Has Beam's local engine keep what waits between steps on disk, and take it in parts.

Left to itself, the engine keeps each collection in memory, and copies a step's whole input four times to hand
it over.
"""

import inspect
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch
from zlib import crc32

from apache_beam.coders.coder_impl import create_InputStream
from apache_beam.metrics import monitoring_infos
from apache_beam.runners.portability.fn_api_runner import execution, fn_runner
from apache_beam.runners.portability.fn_api_runner.execution import GroupingBuffer, ListBuffer

from beamsum.core.inputs import StorageDataError

_IN_MEMORY = 1 << 20  # bytes of each spool, so that a small job never needs the disk
_PART = 16 << 20  # bytes that one worker is given at once
_MOST_PARTS = 200  # of a shuffle, each of which is an open file


class _File:
    """A temporary file with no name, which is gone once no chunk of it is needed."""

    def __init__(self) -> None:
        self.stream = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self.stream.close)


class _Spool:
    """A list of chunks of bytes. One thread may use it at a time."""

    def __init__(self) -> None:
        self._file = _File()
        self._chunks: list[tuple[_File, int, int]] = []  # each with its start and size

    @property
    def size(self) -> int:
        return sum(size for _, _, size in self._chunks)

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
        self._chunks.append((self._file, start, len(data)))

    def extend(self, other: "_Spool") -> None:
        """Shares the other's chunks, and copies none."""
        self._chunks += other._chunks

    def __iter__(self) -> Iterator[bytes]:
        for file, start, size in self._chunks:
            file.stream.seek(start)
            yield file.stream.read(size)


def fits_this_beam() -> bool:
    """Whether Beam has each method and attribute that this module takes over or reads."""
    methods = {
        fn_runner.FnApiRunner: ["_get_bundle_manager"],
        ListBuffer: ["append", "extend", "partition", "copy"],
        GroupingBuffer: ["append", "extend", "partition"],
    }
    attributes = {ListBuffer: {"_coder_impl"}, GroupingBuffer: {"_pre_grouped_coder", "_key_coder"}}
    process = getattr(getattr(fn_runner, "BundleManager", None), "process_bundle", None)
    return (
        all(hasattr(owner, name) for owner, names in methods.items() for name in names)
        and all(names <= set(owner.__init__.__code__.co_names) for owner, names in attributes.items())
        and process is not None
        and {"inputs", "dry_run"} <= inspect.signature(process).parameters.keys()
    )


@contextmanager
def shuffles_on_disk() -> Iterator[None]:
    """Within this, the local engine needs memory for a part of a step's input, and for that part's output."""
    manager_for = fn_runner.FnApiRunner._get_bundle_manager

    def in_parts(engine: fn_runner.FnApiRunner, step: Any) -> _InParts:
        return _InParts(manager_for(engine, step), step.num_workers)

    buffers = patch.multiple(execution, ListBuffer=_List, GroupingBuffer=_Groups)
    with buffers, patch.object(fn_runner.FnApiRunner, "_get_bundle_manager", in_parts):
        yield


class _Waiting:
    """What both of the engine's buffers do. Each part that they give is a buffer of Beam's own."""

    def __init__(self, beams_own: Any) -> None:
        self._beams_own = beams_own
        self.spool = _Spool()

    def append(self, data: bytes) -> None:
        self.spool.append(data)

    def extend(self, other: Iterable[bytes]) -> None:
        if isinstance(other, _Waiting):
            self.spool.extend(other.spool)
        else:
            for data in other:
                self.append(data)

    def partition(self, count: int) -> Any:
        return self._loaded(self.spool).partition(count)

    def __iter__(self) -> Iterator[bytes]:
        yield from self._loaded(self.spool)

    def _loaded(self, chunks: Iterable[bytes]) -> Any:
        buffer = self._beams_own()
        for data in chunks:
            buffer.append(data)
        return buffer


class _List(_Waiting, ListBuffer):
    """A collection's encoded elements."""

    def __init__(self, coder_impl: Any) -> None:
        ListBuffer.__init__(self, coder_impl)
        _Waiting.__init__(self, partial(ListBuffer, coder_impl))

    def copy(self) -> "_List":
        copy = _List(self._coder_impl)
        copy.extend(self)
        return copy

    def parts(self, size: int) -> Iterator[ListBuffer]:
        chunks: list[bytes] = []
        for data in self.spool:
            if sum(map(len, chunks)) >= size:
                yield self._loaded(chunks)
                chunks = []
            chunks.append(data)
        yield self._loaded(chunks)


class _Groups(_Waiting, GroupingBuffer):
    """A shuffle's encoded elements, which are grouped only when they are read."""

    def __init__(self, *coders: Any, **settings: Any) -> None:
        GroupingBuffer.__init__(self, *coders, **settings)
        _Waiting.__init__(self, partial(GroupingBuffer, *coders, **settings))

    def parts(self, size: int) -> Iterator[GroupingBuffer]:
        """Deals the elements by a hash of their keys, so each part has whole groups."""
        spools = [_Spool() for _ in range(min(-(-self.spool.size // size), _MOST_PARTS))]
        for data in self.spool:
            dealt = defaultdict(list)
            for key, element in self._elements(data):
                dealt[crc32(key) % len(spools)].append(element)
            for number, elements in dealt.items():
                spools[number].append(b"".join(elements))
        while spools:
            yield self._loaded(spools.pop())

    def _elements(self, data: bytes) -> Iterator[tuple[bytes, bytes]]:
        """Each encoded element, after its encoded key."""
        coder, key_coder = self._pre_grouped_coder.get_impl(), self._key_coder.get_impl()
        stream, start = create_InputStream(data), 0
        while stream.size():
            key, _ = coder.decode_from_stream(stream, True).value
            end = len(data) - stream.size()
            yield key_coder.encode(key), data[start:end]
            start = end


class _InParts:
    """Stands for the engine's `BundleManager`, and runs a step with a large input as several bundles."""

    def __init__(self, manager: Any, workers: int) -> None:
        self._manager = manager
        self._size = _PART * workers

    def process_bundle(self, inputs: dict[str, Any], *outputs: Any, dry_run: bool = False) -> Any:
        (name, buffer), *others = inputs.items()
        if others or not isinstance(buffer, _List | _Groups) or buffer.spool.size <= self._size:
            return self._manager.process_bundle(inputs, *outputs, dry_run=dry_run)
        results = [
            self._manager.process_bundle({name: part}, *outputs, dry_run=dry_run)[0]
            for part in buffer.parts(self._size)
        ]
        whole = type(results[0])()
        for result in results:
            whole.process_bundle.residual_roots.extend(result.process_bundle.residual_roots)
        metrics = (info for result in results for info in result.process_bundle.monitoring_infos)
        whole.process_bundle.monitoring_infos.extend(monitoring_infos.consolidate(metrics))
        return whole, []
