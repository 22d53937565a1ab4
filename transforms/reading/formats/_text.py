"""A file of plain text or Markdown, which is one record. Its id is its path within the input."""

from beamsum.core.inputs import BadRecord
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import FileWarning, Format, Head, Part, ReadSettings, Records
from beamsum.transforms.reading.formats._json import JSON_LINES, why_not_lines
from beamsum.transforms.storage import shown


def _recognises(head: Head) -> bool:
    file = head.file
    if not (head.suffixes and file.is_text):
        return False
    if ".txt" not in head.suffixes:  # Markdown may quote any data
        return not (head.lines and base.is_json_object(head.lines[0]))
    if not head.ascii:  # among texts this is an empty one, and otherwise an export with no records
        return not (file.named or file.beside_data)
    # JSON lines are often saved as .txt.
    may_be_lines = JSON_LINES.recognises(head) or not why_not_lines(head)
    return not (may_be_lines or head.is_web_page)


def _objection(head: Head) -> str | None:
    is_other = not head.file.is_text and ("\0" in head.marked_text or JSON_LINES.recognises(head))
    return "this is not a text file" if is_other else None


def _read(part: Part, settings: ReadSettings) -> Records:
    limit, key = settings.max_record_bytes, {"id": shown(part.input.name)}
    data = base.read_at_most(part.path, limit)
    encoding = base.encoding_of(data, settings.encoding)
    excerpt = data[: base.EXCERPT].decode(encoding, errors="replace")
    if len(data) > limit:
        yield 1, base.too_large(limit, key), excerpt
    elif (text := _decoded(data, encoding)) is None:
        yield 1, BadRecord("wrong_encoding", base.not_in_encoding(encoding), key), excerpt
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
    is_prose=True,
)
