"""Which format a file has, told from its first bytes, since names are often wrong or missing."""

import re
from pathlib import PurePosixPath

from beamsum.core.records import DataError, parse_json
from beamsum.transforms.reading._parts import InputFile
from beamsum.transforms.reading._streams import open_content, wrong_encoding
from beamsum.transforms.storage import shown

_HEAD_BYTES = 1 << 16
_LINES = {".jsonl", ".ndjson", ".jl"}
_FEEDS = {".rss", ".atom", ".rdf"}
_TABLES = {".csv", ".tsv"}
_PARQUET = {".parquet", ".pq"}
_PACKED = {".gz", ".bz2", ".zst"}
_DATA = _LINES | _FEEDS | _TABLES | _PARQUET | _PACKED | {".json", ".xml", ".xz", ".zip"}
_NOTES = {".md", ".html", ".py", ".sh", ".log", ".yaml", ".yml"}
_ARCHIVES = (b"PK\x03\x04", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x04\x22\x4d\x18")
_XML_FEED = re.compile(rb"<(\w+:)?(rss|feed|RDF)[\s>]")
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:(\\?/){2}jsonfeed\.org')
_ITEMS = re.compile(r'"items"\s*:\s*\[')
_HEADER = re.compile(r'[\w ."-]*([,;|\t][\w ."()/#:-]*)+')
_ARRAY = re.compile(r'\[\s*[{"\]]')


def kind_of_file(file: InputFile, encoding: str) -> str | None:
    """One of `parquet`, `xml_feed`, `json_feed`, `lines` and `stream` (lines that cannot be split by bytes).

    None is a file that lay beside the data and is plainly something else, such as a README.
    """
    suffixes = set(PurePosixPath(file.path.lower()).suffixes)
    if not file.named and suffixes & _NOTES and not suffixes & _DATA:
        return None
    with open_content(file.path) as (content, stored):
        head, packed = content.read(_HEAD_BYTES), content is not stored
    if len(head) < 4 and not packed and suffixes & _PACKED:  # even nothing, once compressed, is longer
        raise DataError(f"{shown(file.path)}: truncated compressed data (the file has {len(head)} bytes)")
    try:
        kind = _kind(head, suffixes, encoding, shown(file.path))
    except DataError:
        if file.named or suffixes & _DATA or b'{"' in head.replace(b"\0", b"")[:8]:
            raise
        return None
    if kind == "parquet" and packed:
        raise DataError(
            f"{shown(file.path)}: Parquet inside a compressed file cannot be read; unpack it first"
        )
    return "stream" if kind == "lines" and (packed or encoding != "utf-8" or b"}\r{" in head) else kind


def _kind(head: bytes, suffixes: set[str], encoding: str, name: str) -> str:
    if head.startswith(b"PAR1") or (suffixes & _PARQUET and not head.startswith(b"{")):
        return "parquet"
    if head.startswith(_ARCHIVES) or head[257:262] == b"ustar":
        raise DataError(f"{name}: this is an archive; unpack it, or compress with gzip, bzip2 or zstd")
    plain = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # XML names its own encoding
    # A download that failed leaves an error page under the feed's name. That is a bad feed, not a bad run.
    is_markup = plain.startswith(b"<") and (suffixes & {".xml", ".json"} or _XML_FEED.search(plain))
    if is_markup or (suffixes & {*_FEEDS, ".xml"} and not plain.startswith(b"{")):
        return "xml_feed"
    text = head.decode(encoding, errors="replace").lstrip("\ufeff \t\r\n")
    if plain.startswith(b"{") and (not text.startswith("{") or text.startswith("{\0")):
        raise wrong_encoding(name, encoding)
    lines = [line for line in re.split("[\r\n]+", text) if line.strip()]
    if _is_json_feed(text, lines, suffixes):
        return "json_feed"
    problem = _not_json_lines(text, lines, suffixes, whole=len(head) < _HEAD_BYTES)
    if problem:
        raise DataError(f"{name}: {problem}")
    return "lines"


def _is_json_feed(text: str, lines: list[str], suffixes: set[str]) -> bool:
    if not text.startswith("{") or (len(lines) > 1 and _is_object(lines[0])):
        return False
    if _JSON_FEED.search(text):
        return True
    # The version may stand at the end, beyond what was read or what was saved.
    return bool(_ITEMS.search(text)) and '"feed_url"' in text and not suffixes & _LINES


def _not_json_lines(text: str, lines: list[str], suffixes: set[str], whole: bool) -> str | None:
    """Why this cannot be JSON lines. A broken first line alone is no reason: it becomes a reject."""
    if not lines:
        return None
    first = lines[0].strip()
    records_follow = any(_is_object(line) for line in lines[1:-1] or lines[1:])
    is_array = first == "[" or (_ARRAY.match(text) and (first.endswith(",") or not records_follow))
    if is_array:
        return "this is a JSON array, not JSON lines; convert it with: jq -c '.[]'"
    if first == "{" and not records_follow:
        return "this is JSON spread over many lines, not JSON lines; convert it with: jq -c ."
    if first.startswith("{") or records_follow:
        return None
    if suffixes & _TABLES or (len(lines) > 1 and _HEADER.fullmatch(first[:200])):
        return "this looks like CSV, not JSON lines; convert it to JSON lines or Parquet"
    if any(line.lstrip().startswith("{") for line in lines):
        return None
    if not whole and suffixes & _LINES and len(lines) == 1:
        return None
    return "this is not JSON lines, Parquet or an RSS, Atom or JSON feed"


def _is_object(line: str) -> bool:
    try:
        return line.startswith("{") and isinstance(parse_json(line), dict)
    except (ValueError, RecursionError):
        return False
