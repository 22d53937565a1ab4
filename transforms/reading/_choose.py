"""Which format a file is read in, about how many records it has, and whether it only lies beside the data."""

from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath

from beamsum.core.inputs import DataError, is_own_page
from beamsum.transforms.reading.base import Format, Head, InputFile, read_head
from beamsum.transforms.reading.formats import AVRO, CSV, FORMATS, HTML, JSON, JSON_LINES, TEXT
from beamsum.transforms.storage import shown

_COMPRESSED = {".gz", ".bz2", ".zst"}
_OTHER_DATA = {".xz", ".zip"}  # no format reads these, but to skip them would lose records
_NOTES = {".md", ".html", ".htm", ".py", ".sh", ".log", ".yaml", ".yml"}
_SHORTEST_COMPRESSED = 4  # even nothing, once compressed, has more bytes
_ARCHIVES = (b"PK\x03\x04", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x04\x22\x4d\x18")  # zip, xz, 7z, lz4
_TAR_MARKS, _TAR_MARK_OFFSET = (b"ustar\0", b"ustar  \0"), 257

_FILES_SAMPLED = 8

_DATA_SUFFIXES = frozenset().union(*(format.suffixes for format in FORMATS))
_SIDE_TABLES = CSV.suffixes | JSON.suffixes | AVRO.suffixes


class OwnPageDataError(DataError):
    """A file is a page, a feed or a mail that beamsum wrote."""


def formats_named(name: str | None) -> list[Format]:
    """Lists the formats that have a name, or all of them for None. An unknown name is a `ValueError`."""
    formats = [format for format in FORMATS if name in (None, format.name)]
    if not formats:
        names = ", ".join(sorted({format.name for format in FORMATS}))
        raise ValueError(f"unknown input format {name!r}; choose from {names}")
    return formats


def describe_formats(name: str | None) -> str:
    """Words what `formats_named` lists, such as "JSON lines, Parquet or a feed"."""
    *others, last = sorted({format.title for format in formats_named(name)})
    return f"{', '.join(others)} or {last}" if others else last


def _guess_format(head: Head) -> Format:
    """Picks the first format that recognises a file, or else JSON lines, whose first line may be broken."""
    format = _first_to_recognise(head)
    # Where the name suggests one format and the content shows another, the content is right.
    # But a page may hold a feed's tags, as in the RDF that blogs add for trackbacks, and so may a text.
    return format if format in (JSON_LINES, HTML, TEXT) else _marked_format(head) or format


def counts_lines(path: str) -> bool:
    """Tells whether a position in a file is a line. Of a file that is gone, only the name can tell."""
    file = InputFile(path, 0, named=True)
    try:
        return _guess_format(read_head(file)) in (JSON_LINES, CSV)
    except DataError:
        return bool(file.suffixes & (JSON_LINES.suffixes | CSV.suffixes))


def _first_to_recognise(head: Head) -> Format:
    return next((format for format in FORMATS if format.recognises(head)), JSON_LINES)


def choose_format(file: InputFile, encoding: str, name: str | None = None) -> tuple[Format, Head] | None:
    """Chooses a file's format, among those called `name` if that is given.

    A file that cannot be read raises `DataError`. But one that only lay beside the data and is
    plainly something else, such as a README, gives None.
    """
    data_suffixes = _COMPRESSED.union(_OTHER_DATA, *(format.suffixes for format in FORMATS))
    may_skip = not file.named and not file.suffixes & data_suffixes
    is_note = may_skip and bool(file.suffixes & _NOTES)
    head = read_head(file, encoding)
    if is_own_page(head.data, PurePosixPath(file.path).name):
        raise OwnPageDataError(f"{shown(file.path)}: it is a page that beamsum wrote")
    # A name such as www.paper.md.2026-03-04 only looks like a note's. JSON lines may well be a log.
    candidates = [format for format in formats_named(name) if name or format is not JSON_LINES]
    if is_note and not any(format.recognises(head) for format in candidates):
        return None
    format = _guess_format(head) if name is None else _closest(head, formats_named(name))
    problem = _packing_problem(head) or _objection(format, head)
    if problem is None:
        return format, head
    starts_as_json = not (is_note and format is TEXT) and b'{"' in head.data.replace(b"\0", b"")[:8]
    if may_skip and not starts_as_json and (name is None or _marked_format(head) is None):
        return None
    raise DataError(f"{shown(file.path)}: {problem}" + (f" (--input-format is {name})" if name else ""))


def _closest(head: Head, formats: list[Format]) -> Format:
    """Picks among formats that share a name: best is one with no objection that recognises the file."""
    return max(formats, key=lambda format: (_objection(format, head) is None, format.recognises(head)))


def _objection(format: Format, head: Head) -> str | None:
    """Says why a file cannot be in a format, or gives None if it may be."""
    if not format.recognises(head):
        other = _marked_format(head)
        if other and other.name != format.name:
            return f"this is {other.title}, not {format.title}"
        if format.objection is None:
            return f"this is not {format.title}"
    return format.objection(head) if format.objection else None


def _marked_format(head: Head) -> Format | None:
    """Finds the format that the content shows, whatever the file's name. JSON lines has no such mark."""
    format = _first_to_recognise(replace(head, suffixes=frozenset()))
    return None if format is JSON_LINES else format


def _packing_problem(head: Head) -> str | None:
    """Says what is wrong with the way that a file is packed, whatever format is inside."""
    if len(head.data) < _SHORTEST_COMPRESSED and not head.compressed and head.suffixes & _COMPRESSED:
        return f"truncated compressed data (the file has {len(head.data)} bytes)"
    if head.data.startswith(_ARCHIVES) or head.data.startswith(_TAR_MARKS, _TAR_MARK_OFFSET):
        return "this is an archive; unpack it, or compress with gzip, bzip2 or zstd"
    return None


def estimate_records(files: list[InputFile]) -> int:
    """Estimates the records in all files from the records per byte in a few of them."""
    sample = files[:: len(files) // _FILES_SAMPLED + 1]
    records = sum(_guess_format(read_head(file)).estimate(file) for file in sample)
    per_byte = records / max(sum(file.size for file in sample), 1)
    return round(per_byte * sum(file.size for file in files))


def mark_beside_data(files: list[InputFile]) -> list[InputFile]:
    """Sets `beside_data` on each text, CSV, JSON and Avro file that came with data of another kind.

    It is also set on the shards of earlier runs, unless they are all that came. Beside other files, what
    beamsum wrote is no data, and so makes no note of a text.
    """
    others = [file for file in files if not file.is_own_shard]
    has_input = any(not (file.is_about_the_data or file.path.endswith("/report.html")) for file in others)
    data = others if has_input else files
    if any(file.is_text for file in data):  # only then is it worth a look into each feed
        data = [file for file in data if not (".atom" in file.suffixes and _is_own_page(file))]
    present = {suffix for file in data for suffix in file.suffixes & _DATA_SUFFIXES}
    texts_are_notes = any(file.is_text for file in data) and (bool(present) or _hold_data(data))

    def is_beside(file: InputFile) -> bool:
        if file.is_own_shard:
            return has_input
        if file.is_text:
            return texts_are_notes
        return bool(file.suffixes & _SIDE_TABLES and present - file.suffixes)

    return [replace(file, beside_data=True) if is_beside(file) else file for file in files]


def _is_own_page(file: InputFile) -> bool:
    with suppress(DataError):
        return is_own_page(read_head(file).data)
    return False


def _hold_data(files: list[InputFile]) -> bool:
    """Looks into the largest files for data that its name does not show, such as `part-0` or `lines.txt`."""
    if not any(file.size for file in files):
        return True  # an export with no records
    ordered = sorted(files, key=lambda file: (_extension(file), -file.size))
    sample = (file for _, alike in groupby(ordered, _extension) for file in list(alike)[:_FILES_SAMPLED])
    return any(map(_is_data, sample))


def _extension(file: InputFile) -> str:
    return PurePosixPath(file.path).suffix


def _is_data(file: InputFile) -> bool:
    try:
        chosen = choose_format(replace(file, named=False, beside_data=True), "utf-8")
    except OwnPageDataError:
        return False
    except DataError:
        return not file.is_text  # damaged data
    return chosen is not None and bool(chosen[1].ascii)
