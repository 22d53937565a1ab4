"""Prose as people save it: plain text, Markdown, mail, PDF and Word.

A file is one record, whose id is its path within the input. In a mailbox each message is one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, BinaryIO

from beamsum.core.genres import genre_of_pages
from beamsum.core.inputs import BadRecord, mail_record, raised, without_note_marks
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import FileWarning, Format, Head, Part, ReadSettings, Records
from beamsum.transforms.reading.formats._json import JSON_LINES, why_not_lines
from beamsum.transforms.storage import shown

_BOM = b"\xef\xbb\xbf"
_HEADER = re.compile(rb"[A-Za-z][!-9;-~]*:")
# Thunderbird has written both "From - Mon Mar  2 10:00:00 2026" and a bare "From ".
_ENVELOPE = re.compile(rb"(?:%b)?From (?:\S.{0,200}?[ \t]\w{3},? .{0,20}\d:\d\d.{0,30})?\r?\n" % _BOM)
_ESCAPED_FROM = re.compile(rb">+From ")
_MARKS_OF_MAIL = re.compile(rb"(?im)^(?:message-id|mime-version|received|content-type):")
_CHUNK = 1 << 20

_PDF_MARK = b"%PDF-"
_BEFORE_PDF_MARK = 1024  # bytes, which readers allow

# The runs that Word shows once changes are accepted. A text box is stored again as a fallback.
_SHOWN_RUNS = """.//w:r[not(
    ancestor::w:del or ancestor::w:moveFrom or ancestor::w:rt or ancestor::*[local-name() = "Fallback"]
    or w:rPr/w:vanish[not(@w:val = "0" or @w:val = "false")]
    or ancestor::w:sdt[w:sdtPr/w:showingPlcHdr or w:sdtPr//w:docPartGallery[@w:val = "Table of Contents"]]
    or ancestor::w:p[starts-with(w:pPr/w:pStyle/@w:val, "TOC")]
)]"""


def _is_text(head: Head) -> bool:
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


def _why_not_text(head: Head) -> str | None:
    is_other = not head.file.is_text and ("\0" in head.decoded or JSON_LINES.recognises(head))
    return "this is not a text file" if is_other else None


def _read_text(part: Part, settings: ReadSettings) -> Records:
    limit, key = settings.max_record_bytes, {"id": shown(part.input.name)}
    data = base.read_at_most(part.path, limit)
    excerpt = base.excerpt_of(data, part.encoding)
    if len(data) > limit:
        yield 1, base.too_large(limit, key), excerpt
    elif (text := _decoded(data, part.encoding)) is None:
        yield 1, BadRecord("wrong_encoding", base.not_in_encoding(part.encoding), key), excerpt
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


def has_mail_headers(head: Head) -> bool:
    """Tells a message as a program saves it from a text that starts with "From:" and "To:"."""
    return bool(_HEADER.match(head.ascii) and _MARKS_OF_MAIL.search(re.split(rb"\n\r?\n", head.ascii)[0]))


def _is_message(head: Head) -> bool:
    return head.is_named(".eml")


def _is_mailbox(head: Head) -> bool:
    return _has_envelope(head) or head.is_named(".mbox")


def _has_envelope(head: Head) -> bool:
    envelope = _ENVELOPE.match(head.ascii)
    return bool(envelope and _HEADER.match(head.ascii, envelope.end()))


def _why_not_a_message(head: Head) -> str | None:
    if b"\0" in head.data[:4] and _HEADER.match(head.ascii):
        return "this e-mail was saved as UTF-16; export it again from the mail program"
    return None if _HEADER.match(head.ascii) or _has_envelope(head) else "this is not an e-mail"


def _why_not_a_mailbox(head: Head) -> str | None:
    return None if _has_envelope(head) or not head.ascii else "this is not a mailbox"


def _message_record(data: bytes, key: str, settings: ReadSettings) -> tuple[Any, str | None]:
    """With its attachments, a message may be as large as a whole feed."""
    try:
        if len(data) > base.whole_file_limit(settings):
            raise base.too_large(base.whole_file_limit(settings))
        return mail_record(data.removeprefix(_BOM).lstrip(), key, settings.encoding), None
    except BadRecord as error:
        return BadRecord(error.reason, error.message, {"id": key}), base.excerpt_of(data)


def _read_message(part: Part, settings: ReadSettings) -> Records:
    data = base.read_at_most(part.path, base.whole_file_limit(settings))
    yield 1, *_message_record(data, shown(part.input.name), settings)


def _read_mailbox(part: Part, settings: ReadSettings) -> Records:
    with base.open_content(part.path, checked=settings.reject_bad_files) as (content, _):
        for number, data in enumerate(_messages(content, base.whole_file_limit(settings)), 1):
            if number % part.shares == part.share:
                yield number, *_message_record(data, f"{shown(part.input.name)}#{number}", settings)


def _messages(content: BinaryIO, limit: int) -> Iterator[bytes]:
    """Gives each message, cut soon after the limit.

    Python's `mailbox` needs a local file, and starts a message at any "From " that a writer did not escape.
    """
    message = bytearray()
    for line, below in pairwise(chain(iter(lambda: content.readline(_CHUNK), b""), [b""])):
        if _ENVELOPE.match(line) and _HEADER.match(below):
            if message.strip(_BOM + b" \t\r\n"):
                yield bytes(message)
            message.clear()
        elif len(message) <= limit:
            message += line[1:] if _ESCAPED_FROM.match(line) else line
    if message.strip():
        yield bytes(message)


def _genre_of_mail(text: str) -> str:
    return "email"


def _is_pdf(head: Head) -> bool:
    return _PDF_MARK in head.data[: _BEFORE_PDF_MARK if head.is_named(".pdf") else len(_PDF_MARK)]


def _is_word(head: Head) -> bool:
    return head.is_office(b"word", ".docx")


def _read_pdf(part: Part, settings: ReadSettings) -> Records:
    from beamsum.transforms.reading.formats._pdf import pdf_text

    key = {"id": shown(part.input.name)}
    try:
        with base.open_document(part.path, settings, PDF.title) as stream:
            text, title, warning = pdf_text(stream.getvalue(), settings.max_record_bytes)
    except BadRecord as error:
        yield 1, BadRecord(error.reason, error.message, key), None
        return
    yield 1, {**key, "title": title, "text": without_note_marks(text)}, None
    if warning:
        yield None, FileWarning(warning), None


def _read_word(part: Part, settings: ReadSettings) -> Records:
    """python-docx's own `paragraphs` would leave out tables, text boxes and tracked insertions."""
    import docx
    from docx.oxml.ns import qn

    pieces: defaultdict[Any, list[str]] = defaultdict(list)
    with base.open_document(part.path, settings, WORD.title) as stream:
        for run in docx.Document(stream).element.body.xpath(_SHOWN_RUNS):
            is_raised = run.rPr is not None and run.rPr.superscript
            paragraph = next(run.iterancestors(qn("w:p")), run)
            pieces[paragraph].append(raised(run.text) if is_raised else run.text.replace("\xad", ""))
    texts = {paragraph: "".join(own).strip() for paragraph, own in pieces.items()}
    title = next((text for paragraph, text in texts.items() if paragraph.style == "Title"), None)
    text = without_note_marks("\n\n".join(filter(None, texts.values())))
    yield 1, {"id": shown(part.input.name), "title": title, "text": text}, None


TEXT = Format(
    name="text",
    title="a text file",
    recognises=_is_text,
    objection=_why_not_text,
    read=_read_text,
    fixed_fields=True,
    is_prose=True,
)
MAIL = Format(
    name="email",
    title="an e-mail",
    recognises=_is_message,
    objection=_why_not_a_message,
    read=_read_message,
    fixed_fields=True,
    is_prose=True,
    genre=_genre_of_mail,
)
MAILBOX = replace(
    MAIL,
    name="mbox",
    title="a mailbox",
    recognises=_is_mailbox,
    objection=_why_not_a_mailbox,
    plan=base.plan_shares,
    read=_read_mailbox,
    marks=(b"\nFrom ",),
)
PDF = Format(
    name="pdf",
    title="a PDF",
    recognises=_is_pdf,
    read=_read_pdf,
    fixed_fields=True,
    is_prose=True,
    genre=genre_of_pages,
    extra="documents",
)
WORD = replace(PDF, name="docx", title="a Word file", recognises=_is_word, read=_read_word)
