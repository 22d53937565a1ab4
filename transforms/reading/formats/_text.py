"""A file of plain text or Markdown, which is one record. Its id is its path within the input."""

from beamsum.core.inputs import BadRecord
from beamsum.transforms.reading.base import (
    EXCERPT,
    FileWarning,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    encoding_of,
    is_json_object,
    not_in_encoding,
    read_at_most,
    too_large,
)
from beamsum.transforms.reading.formats._json import JSON_LINES, why_not_lines
from beamsum.transforms.storage import shown

_BESIDE_DATA = "it is text beside data files; to read such files, give a pattern for them, such as '*.txt'"


def _recognises(head: Head) -> bool:
    file = head.file
    if not (head.suffixes and file.is_text):
        return False
    if ".txt" not in head.suffixes:  # Markdown may quote any data
        return not (head.lines and is_json_object(head.lines[0]))
    if not head.ascii:  # among texts this is an empty one, and otherwise an export with no records
        return not (file.named or file.beside_data)
    # JSON lines are often saved as .txt.
    may_be_lines = JSON_LINES.recognises(head) or not why_not_lines(head)
    return not (may_be_lines or head.is_web_page)


def _objection(head: Head) -> str | None:
    file = head.file
    if not file.is_text and ("\0" in head.marked_text or JSON_LINES.recognises(head)):
        return "this is not a text file"
    return why_text_is_skipped(file)


def why_text_is_skipped(file: InputFile) -> str | None:
    """Says why a text that was only found in a folder is no document, or gives None if it is one."""
    if file.named:
        return None
    return "it is about the data" if file.is_about_the_data else _BESIDE_DATA if file.beside_data else None


def _read(part: Part, settings: ReadSettings) -> Records:
    limit, key = settings.max_record_bytes, {"id": shown(part.input.name)}
    data = read_at_most(part.path, limit)
    encoding = encoding_of(data, settings.encoding)
    excerpt = data[:EXCERPT].decode(encoding, errors="replace")
    if len(data) > limit:
        yield 1, too_large(limit, key), excerpt
    elif (text := _decoded(data, encoding)) is None:
        yield 1, BadRecord("wrong_encoding", not_in_encoding(encoding), key), excerpt
    else:
        yield 1, {**key, "text": text}, None
    if part.input.beside_data:  # as when a shell expands `news/*`
        yield None, FileWarning("it is text among data files, and was read as one document"), None


def _decoded(data: bytes, encoding: str) -> str | None:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        return None
    return None if "\0" in text else text  # UTF-16 with no byte order mark


TEXT = Format(
    name="text",
    title="a text file",
    recognises=_recognises,
    objection=_objection,
    read=_read,
    fixed_fields=True,
)
