"""Unpacking gzip, bzip2 and zstd, in a way that tells what can still be trusted of a damaged file.

A compressed file is one or more members, each with a checksum at its end. The ready-made readers do not say
where a member ends, and some take a truncated file for a whole one, or refuse a long zstd window.
"""

import bz2
import io
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import zstandard

CORRUPTION = (zlib.error, zstandard.ZstdError, OSError)  # bz2 raises the last
_MAGIC = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd"}
_LONGEST_WINDOW = 1 << 31  # that of `zstd --long=31`
_DECODERS: dict[str, Callable[[], Any]] = {
    "gzip": lambda: zlib.decompressobj(wbits=16 + zlib.MAX_WBITS),
    "bz2": bz2.BZ2Decompressor,
    "zstd": lambda: zstandard.ZstdDecompressor(max_window_size=_LONGEST_WINDOW).decompressobj(),
}
# How many stored bytes are decoded at a time: so few that they cannot swell beyond 2 MB.
_STEPS = {"gzip": 1024, "bz2": 2048, "zstd": 64}
_BZ2_PIECE = 1 << 20  # bzip2 can swell without bound, so its output is limited instead


def codec_of(stored: io.BufferedReader) -> str | None:
    """Names the compression that a file's first bytes show, or gives None."""
    head = stored.peek(4)
    return next((codec for magic, codec in _MAGIC.items() if head.startswith(magic)), None)


class Unpacked(io.RawIOBase):
    """The content of a compressed file. Reading raises `EOFError` at a cut, or one of `CORRUPTION`.

    Attributes:
        members: How many members have been read to their end, and so have passed their checksum.
        members_end: The offset in the stored bytes at which the last of those ends.
    """

    def __init__(self, stored: io.BufferedReader, codec: str, stop: tuple[int, Exception] | None = None):
        """`stop` is a number of members, and the error to raise instead of reading on after them."""
        self.members = self.members_end = 0
        self._stored = stored
        self._codec = codec
        self._stop = stop
        self._pieces = filter(None, self._unpack())
        self._piece = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._piece or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(piece))
        buffer[:size], self._piece = piece[:size], piece[size:]
        return size

    def _unpack(self) -> Iterator[bytes]:
        while self._skip_padding():
            if self._stop and self._stop[0] == self.members:
                raise self._stop[1]
            yield from self._unpack_member()
            self.members, self.members_end = self.members + 1, self._stored.tell()

    def _unpack_member(self) -> Iterator[bytes]:
        decoder, step = _DECODERS[self._codec](), _STEPS[self._codec]
        while not decoder.eof:
            data = self._stored.read(step)
            if not data:
                raise EOFError("it ends too early")
            if self._codec != "bz2":
                yield decoder.decompress(data)
                continue
            yield decoder.decompress(data, _BZ2_PIECE)
            while not (decoder.eof or decoder.needs_input):
                yield decoder.decompress(b"", _BZ2_PIECE)
        self._stored.seek(-len(decoder.unused_data), io.SEEK_CUR)

    def _skip_padding(self) -> bool:
        """Skips the zeros with which tapes and block devices fill up a file. Tells whether more follows."""
        while data := self._stored.read(io.DEFAULT_BUFFER_SIZE):
            if rest := data.lstrip(b"\0"):
                self._stored.seek(-len(rest), io.SEEK_CUR)
                return True
        return False
