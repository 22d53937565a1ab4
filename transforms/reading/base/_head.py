"""An input file and its first bytes, from which its format is told."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from beamsum.core.inputs import parse_json
from beamsum.transforms.reading.base._streams import DamagedStream, encoding_of, open_content

_HEAD_BYTES = 1 << 16
_WEB_PAGE = re.compile(rb"<(!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_WEB_PAGE_START = 500  # bytes, which leave room for a comment or an XML declaration
_WARC_START = b"WARC/"
COMPRESSED = frozenset({".gz", ".bz2", ".zst"})
_PROSE = {".txt", ".md", ".markdown", ".vtt", ".srt", ".eml", ".mbox", ".pdf", ".docx"}
_OFFICE_START = re.compile(
    rb"PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|customXml/|word/|xl/|ppt/)", re.DOTALL
)
_OFFICE_FOLDER = re.compile(rb"PK\x03\x04.{26}(word|xl|ppt)/", re.DOTALL)
_OWN_SHARD = re.compile(r"/(summaries|rejects|seen|state)/beamsum-\d{5,}\.[^/]+\Z")
_ABOUT_THE_DATA = {"readme", "license", "licence"}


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
    """The start of a file's content, unpacked if the file is `compressed`."""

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
    def text(self) -> str:
        """The data in the user's encoding, without a BOM and leading space."""
        return self.data.decode(self.encoding, errors="replace").lstrip("\ufeff \t\r\n")

    @property
    def marked_encoding(self) -> str:
        return encoding_of(self.data, self.encoding)

    @cached_property
    def in_marked_encoding(self) -> "Head":
        return replace(self, encoding=self.marked_encoding)

    @cached_property
    def marked_text(self) -> str:
        """The data in `marked_encoding`, with nothing but a BOM removed."""
        return self.data.decode(self.marked_encoding, errors="replace").removeprefix("\ufeff")

    @cached_property
    def lines(self) -> list[str]:
        """The lines of `text` that are not blank. The last may be cut short."""
        return [line for line in re.split("[\r\n]+", self.text) if line.strip()]


def read_head(file: InputFile, encoding: str = "utf-8") -> Head:
    """Reads the first 64 kB of a file's content, or the lines of JSON or WARC that come before damage."""
    data = bytearray()
    try:
        with open_content(file.path) as (content, stored):
            while len(data) < _HEAD_BYTES and (line := content.readline(_HEAD_BYTES - len(data))):
                data += line
    except DamagedStream:
        lines = data.decode(encoding, errors="replace").split("\n")
        if not (data.startswith(_WARC_START) or any(map(is_json_object, lines))):
            raise
    return Head(file, bytes(data), content is not stored, encoding, file.suffixes)


def is_json_object(line: str) -> bool:
    """Tells whether a line is one whole JSON object."""
    try:
        return line.startswith("{") and isinstance(parse_json(line), dict)
    except (ValueError, RecursionError):
        return False
