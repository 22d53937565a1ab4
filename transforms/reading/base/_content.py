"""An input file and its content: its first bytes, which tell its format, and all of it, unpacked.

A compressed file is one or more members, each with a checksum at its end. The ready-made readers do not say
where a member ends, and some take a truncated file for a whole one, or refuse a long zstd window.
"""

import bz2
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa
import zstandard
from w3lib.encoding import read_bom

from beamsum.core.inputs import DataError, parse_json
from beamsum.transforms.storage import explained, one_line, open_file, shown

_HEAD_BYTES = 1 << 16
_WEB_PAGE = re.compile(rb"<(!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_WEB_PAGE_START = 500  # bytes, which leave room for a comment or an XML declaration
_WARC_START, ZIP_MARK = b"WARC/", b"PK\x03\x04"
COMPRESSED = frozenset({".gz", ".bz2", ".zst"})
_PROSE = {".txt", ".md", ".markdown", ".vtt", ".srt", ".eml", ".mbox", ".pdf", ".docx"}
_OFFICE_START = re.compile(
    rb"PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|customXml/|word/|xl/|ppt/)", re.DOTALL
)
_OFFICE_FOLDER = re.compile(rb"PK\x03\x04.{26}(word|xl|ppt)/", re.DOTALL)
_OWN_SHARD = re.compile(r"/(summaries|rejects|seen|state)/beamsum-\d{5,}\.[^/]+\Z")
_ABOUT_THE_DATA = {"readme", "license", "licence"}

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


@dataclass(frozen=True)
class TableEntry:
    """What a table's log says of a file: the table's columns, and the values of the file's partition.

    `deleted` has a bit for each of the file's rows, compressed, and is empty if the log deletes none.
    """

    schema: pa.Schema
    partition: dict[str, Any]
    deleted: bytes = b""


@dataclass(frozen=True)
class InputFile:
    """A file to read.

    Attributes:
        named: False for a file that was only found in a folder or by a pattern.
        revision: Changes when the file's rows do though its bytes do not, as when a table's log deletes some.
        name: Its path within the folder that all of the run's paths share.
        beside_data: Whether it may be a note or a side table, since data of another kind came with it.
        entry: Only for a live file of a Delta table.
        assumed: The extension under which it is read, if its name shows none that beamsum knows.
    """

    path: str
    size: int
    named: bool
    revision: str = ""
    name: str = ""
    beside_data: bool = False
    entry: TableEntry | None = field(default=None, hash=False)
    assumed: str = ""

    @property
    def suffixes(self) -> frozenset[str]:
        """The name's extensions in lower case: `.jsonl` and `.gz` for `NEWS.JSONL.GZ`."""
        return frozenset(PurePosixPath(self.path.lower() + self.assumed).suffixes)

    @property
    def extension(self) -> str:
        """The last of them, but for that of the compression."""
        suffixes = PurePosixPath(self.path.lower() + self.assumed).suffixes
        return next((suffix for suffix in reversed(suffixes) if suffix not in COMPRESSED), "")

    @property
    def is_text(self) -> bool:
        """Whether it is named as prose: plain text, Markdown, subtitles, mail, PDF or Word."""
        return self.extension in _PROSE

    @property
    def is_own_shard(self) -> bool:
        """Whether it is named as rows of an output folder."""
        return bool(_OWN_SHARD.search(self.path))

    @property
    def is_about_the_data(self) -> bool:
        return PurePosixPath(self.path.lower()).stem in _ABOUT_THE_DATA


@dataclass(frozen=True)
class Head:
    """The start of a file's content, unpacked if the file is `compressed`.

    `encoding` is that of its byte order mark, as in Excel's and Notepad's Unicode text, or else the user's.
    """

    file: InputFile
    data: bytes
    compressed: bool
    encoding: str
    suffixes: frozenset[str]

    @property
    def is_whole_file(self) -> bool:
        return len(self.data) < _HEAD_BYTES

    @property
    def is_web_page(self) -> bool:
        return self.ascii.startswith(b"<") and bool(_WEB_PAGE.search(self.ascii[:_WEB_PAGE_START]))

    @property
    def is_warc(self) -> bool:
        return self.data.startswith(_WARC_START)

    @property
    def office_folder(self) -> bytes | None:
        """The main folder of a file of Word, Excel or PowerPoint, which is a zip archive."""
        found = _OFFICE_START.match(self.data) and _OFFICE_FOLDER.search(self.data)
        return found[1] if found else None

    def is_named(self, *extensions: str) -> bool:
        return self.file.extension in self.suffixes.intersection(extensions)

    def is_office(self, folder: bytes, *extensions: str) -> bool:
        """The main folder may come too late in the archive to be seen."""
        if self.office_folder:
            return self.office_folder == folder
        return self.data.startswith(ZIP_MARK) and self.is_named(*extensions)

    def is_marked_or_named(self, mark: bytes, suffixes: frozenset[str]) -> bool:
        """Tells a binary format by its first bytes, or a damaged file of it by its name."""
        return self.data.startswith(mark) or (
            bool(self.suffixes & suffixes) and not self.data.startswith(b"{")
        )

    @cached_property
    def ascii(self) -> bytes:
        """The data without NULs, a BOM and leading space, so that `<` or `{` shows in any encoding."""
        return self.data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")

    @cached_property
    def decoded(self) -> str:
        return self.data.decode(self.encoding, errors="replace").removeprefix("\ufeff")

    @cached_property
    def text(self) -> str:
        """The decoded data without leading space."""
        return self.decoded.lstrip("\ufeff \t\r\n")

    @cached_property
    def lines(self) -> list[str]:
        """The lines of `text` that are not blank. The last may be cut short."""
        return [line for line in re.split("[\r\n]+", self.text) if line.strip()]


def read_head(file: InputFile, encoding: str = "utf-8") -> Head:
    """Reads the first 64 kB of a file's content, or the lines of JSON or WARC that come before damage."""
    data = b""
    try:
        with open_content(file.path) as (content, stored):
            if not encoding.startswith("utf-32"):  # whose mark starts as that of UTF-16 does
                encoding = read_bom(content.peek(4))[0] or encoding
            while len(data) < _HEAD_BYTES and (piece := content.read1(_HEAD_BYTES - len(data))):
                data += piece
    except DamagedStream:
        lines = data.decode(encoding, errors="replace").split("\n")
        if not (data.startswith(_WARC_START) or any(map(is_json_object, lines))):
            raise
    return Head(file, data, content is not stored, encoding, file.suffixes)


def is_json_object(line: str) -> bool:
    """Tells whether a line is one whole JSON object."""
    try:
        return line.startswith("{") and isinstance(parse_json(line), dict)
    except (ValueError, RecursionError):
        return False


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
def open_content(
    path: str, *, checked: bool = False
) -> Iterator[tuple[io.BufferedReader, io.BufferedReader]]:
    """Opens a file's content and its stored bytes, which are one object unless it is compressed.

    Corrupt data unpacks to wrong text long before a checksum shows it. So a caller that keeps what it read
    before an error must ask for `checked`, which unpacks the file twice and gives none of that text.
    """
    with explained("read", path), open_file(path) as stored:
        codec = next((codec for magic, codec in _MAGIC.items() if stored.peek(4).startswith(magic)), None)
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


def not_in_encoding(encoding: str) -> str:
    """Words the message for text that is not in the expected encoding."""
    return f"the text is not {encoding.upper()}; name its encoding with --encoding, such as utf-16 or cp1252"
