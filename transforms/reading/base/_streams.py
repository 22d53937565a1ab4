"""A file's content, unpacked from gzip, bzip2 or zstd in a way that tells what can still be trusted.

A compressed file is one or more members, each with a checksum at its end. The ready-made readers do not say
where a member ends, and some take a truncated file for a whole one, or refuse a long zstd window.
"""

import bz2
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import zstandard
from w3lib.encoding import read_bom

from beamsum.core.inputs import DataError
from beamsum.transforms.storage import explained, one_line, open_file, shown

CORRUPTION = (zlib.error, zstandard.ZstdError, OSError)  # bz2 raises the last
_ZSTD, _SKIPPABLE_FRAME = b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"  # with which a .warc.zst may start
_MAGIC = {b"\x1f\x8b": "gzip", b"BZh": "bz2"} | dict.fromkeys(
    (_ZSTD, _SKIPPABLE_FRAME, _DICTIONARY_FRAME), "zstd"
)
_LARGEST_DICTIONARY = 1 << 25
_LONGEST_WINDOW = 1 << 31  # that of `zstd --long=31`
# How many stored bytes are decoded at a time: so few that they cannot swell beyond 2 MB.
_STEPS = {"gzip": 1024, "bz2": 2048, "zstd": 64}
_BZ2_PIECE = 1 << 20  # bzip2 can swell without bound, so its output is limited instead

_BYTES_SAMPLED = 1 << 23
_BUFFER = 1 << 16


def _codec_of(stored: io.BufferedReader) -> str | None:
    """Names the compression that a file's first bytes show, or gives None."""
    head = stored.peek(4)
    return next((codec for magic, codec in _MAGIC.items() if head.startswith(magic)), None)


def _decoder(codec: str, dictionary: zstandard.ZstdCompressionDict | None) -> Any:
    if codec == "zstd":
        return zstandard.ZstdDecompressor(dictionary, max_window_size=_LONGEST_WINDOW).decompressobj()
    return bz2.BZ2Decompressor() if codec == "bz2" else zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)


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
        dictionary = self._read_dictionary()
        while self._skip_padding():
            if self._stop and self._stop[0] == self.members:
                raise self._stop[1]
            yield from self._unpack_member(_decoder(self._codec, dictionary))
            self.members, self.members_end = self.members + 1, self._stored.tell()

    def _read_dictionary(self) -> zstandard.ZstdCompressionDict | None:
        """Takes the frame that holds the dictionary, which may itself be compressed."""
        if not self._stored.peek(4).startswith(_DICTIONARY_FRAME):
            return None
        size = int.from_bytes(self._stored.read(8)[4:], "little")
        data = self._stored.read(min(size, _LARGEST_DICTIONARY))
        if len(data) < size:
            raise EOFError("its dictionary is cut short, or too large")
        if data.startswith(_ZSTD):
            data = zstandard.ZstdDecompressor().stream_reader(data).read(_LARGEST_DICTIONARY)
        return zstandard.ZstdCompressionDict(data)

    def _unpack_member(self, decoder: Any) -> Iterator[bytes]:
        while not decoder.eof:
            data = self._stored.read(_STEPS[self._codec])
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


class DamagedStream(DataError):
    """A streamed file is cut short or corrupt. Its first `sound_bytes` stored bytes are not affected."""

    def __init__(self, message: str, sound_bytes: int = 0) -> None:
        super().__init__(message)
        self.sound_bytes = sound_bytes


@contextmanager
def open_content(path: str, *, checked: bool = False) -> Iterator[tuple[BinaryIO, io.BufferedReader]]:
    """Opens a file's content and its stored bytes, which are one object unless it is compressed.

    Corrupt data unpacks to wrong text long before a checksum shows it. So a caller that keeps what it read
    before an error must ask for `checked`, which unpacks the file twice and gives none of that text.
    """
    with explained("read", path), open_file(path) as stored:
        codec = _codec_of(stored)
        if codec is None:
            yield stored, stored
            return
        unpacked = Unpacked(stored, codec, _find_corruption(stored, codec) if checked else None)
        try:
            yield io.BufferedReader(unpacked, _BUFFER), stored
        except (EOFError, *CORRUPTION) as error:
            message = f"{shown(path)}: truncated or damaged {codec} data ({one_line(error)})"
            sound_bytes = stored.tell() if isinstance(error, EOFError) else unpacked.members_end
            raise DamagedStream(message, sound_bytes) from error


def read_at_most(path: str, limit: int) -> bytes:
    """Reads a file's content, and stops one byte past the limit."""
    with open_content(path) as (content, _):
        return content.read(limit + 1)


def _find_corruption(stored: io.BufferedReader, codec: str) -> tuple[int, Exception] | None:
    """Gives the number of sound members before a corrupt one, with its error."""
    unpacked = Unpacked(stored, codec)
    try:
        while unpacked.read(_BUFFER):
            pass
    except EOFError:
        pass  # all that comes before a cut is sound
    except CORRUPTION as error:
        return unpacked.members, error
    finally:
        stored.seek(0)
    return None


def estimate_count(path: str, size: int, *marks: bytes) -> float:
    """Estimates how often the marks occur in a file of `size` stored bytes, from its first megabytes."""
    with open_content(path) as (content, stored):
        sample = content.read(_BYTES_SAMPLED)
        share_read = max(stored.tell(), 1) / max(size, 1)
    return sum(map(sample.count, marks)) / share_read


def encoding_of(data: bytes, otherwise: str) -> str:
    """Names the encoding that a byte order mark declares, as in Excel's and Notepad's Unicode text."""
    return read_bom(data)[0] or otherwise


def not_in_encoding(encoding: str) -> str:
    """Words the message for text that is not in the expected encoding."""
    return f"the text is not {encoding.upper()}; name its encoding with --encoding, such as utf-16 or cp1252"
