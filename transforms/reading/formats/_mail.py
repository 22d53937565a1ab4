"""A saved e-mail, or a mailbox of them. Each message is one record, and its group is its thread."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, BinaryIO

from beamsum.core.inputs import BadRecord, mail_record
from beamsum.transforms.reading import base
from beamsum.transforms.reading.base import Format, Head, Part, ReadSettings, Records
from beamsum.transforms.storage import shown

_BOM = b"\xef\xbb\xbf"
_HEADER = re.compile(rb"[A-Za-z][!-9;-~]*:")
# Thunderbird has written both "From - Mon Mar  2 10:00:00 2026" and a bare "From ".
_ENVELOPE = re.compile(rb"(?:%b)?From (?:\S.{0,200}?[ \t]\w{3},? .{0,20}\d:\d\d.{0,30})?\r?\n" % _BOM)
_ESCAPED_FROM = re.compile(rb">+From ")
_MARKS_OF_MAIL = re.compile(rb"(?im)^(?:message-id|mime-version|received|content-type):")
_CHUNK = 1 << 20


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


def _record(data: bytes, key: str, settings: ReadSettings) -> tuple[Any, str | None]:
    """With its attachments, a message may be as large as a whole feed."""
    try:
        if len(data) > base.whole_file_limit(settings):
            raise base.too_large(base.whole_file_limit(settings))
        return mail_record(data.removeprefix(_BOM).lstrip(), key, settings.encoding), None
    except BadRecord as error:
        return BadRecord(error.reason, error.message, {"id": key}), data[: base.EXCERPT].decode(
            errors="replace"
        )


def _read_message(part: Part, settings: ReadSettings) -> Records:
    yield (
        1,
        *_record(
            base.read_at_most(part.path, base.whole_file_limit(settings)), shown(part.input.name), settings
        ),
    )


def _read_mailbox(part: Part, settings: ReadSettings) -> Records:
    with base.open_content(part.path, checked=settings.reject_bad_files) as (content, _):
        for number, data in enumerate(_messages(content, base.whole_file_limit(settings)), 1):
            if number % part.shares == part.share:
                yield number, *_record(data, f"{shown(part.input.name)}#{number}", settings)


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


def _genre(text: str) -> str:
    return "email"


MAIL = Format(
    name="email",
    title="an e-mail",
    recognises=_is_message,
    objection=_why_not_a_message,
    read=_read_message,
    fixed_fields=True,
    is_prose=True,
    genre=_genre,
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
