"""A saved e-mail, which is one record. Its group is its thread."""

import email
import email.policy
from email.message import EmailMessage
from typing import Any

from beamsum.core.inputs import BadRecord, clean_text
from beamsum.transforms.reading.base import (
    EXCERPT,
    Format,
    Head,
    InputFile,
    Part,
    ReadSettings,
    Records,
    open_content,
    too_large,
    without_markup,
)
from beamsum.transforms.reading.formats._text import why_text_is_skipped
from beamsum.transforms.storage import one_line, shown

_RECORDS_PER_MAIL = 10  # with its attachments, a message may be this many times as large as a record


def _recognises(head: Head) -> bool:
    return ".eml" in head.suffixes


def _objection(head: Head) -> str | None:
    return why_text_is_skipped(head.file) if _parsed(head.data).keys() else "this is not an e-mail"


def _parsed(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


def _read(part: Part, settings: ReadSettings) -> Records:
    limit, key = settings.max_record_bytes * _RECORDS_PER_MAIL, {"id": shown(part.input.name)}
    with open_content(part.path) as (content, _):
        data = content.read(limit + 1)
    try:
        if len(data) > limit:
            raise too_large(limit)
        record = key | _fields(_parsed(data), settings.encoding, key["id"])
    except BadRecord as error:
        yield 1, BadRecord(error.reason, error.message, key), data[:EXCERPT].decode(errors="replace")
    else:
        yield 1, record, None


def _fields(message: EmailMessage, encoding: str, name: str) -> dict[str, Any]:
    try:
        headers = {key: clean_text(str(message.get(key, ""))) for key in ("Subject", "From", "Date")}
        ids = " ".join(str(message.get(key, "")) for key in ("References", "In-Reply-To", "Message-ID"))
    except (ValueError, IndexError, AttributeError) as error:  # which the parser raises for some addresses
        raise BadRecord("bad_mail", f"a header cannot be read ({one_line(error)})") from None
    return {
        "text": _body(message, encoding),
        "title": headers["Subject"] or None,
        "source": headers["From"] or None,
        "published": headers["Date"] or None,
        "group": next(iter(clean_text(ids).replace("><", "> <").split()), name),  # the thread's first message
    }


def _body(message: EmailMessage, encoding: str) -> str:
    body = message.get_body(("plain", "html"))
    payload = body.get_payload(decode=True) if body is not None else None
    if body is None or not isinstance(payload, bytes):
        raise BadRecord("empty_text", "the message has only attachments")
    charset = body.get_content_charset("us-ascii").replace("us-ascii", encoding)
    try:
        text = payload.decode(charset)
    except (UnicodeError, LookupError):
        raise BadRecord("wrong_encoding", f"the message's text is not {charset.upper()}") from None
    return without_markup(text) if body.get_content_subtype() == "html" else text


def _estimate(file: InputFile) -> float:
    return 1


MAIL = Format(
    name="email",
    title="an e-mail",
    suffixes=frozenset(),  # so that one beside data can be skipped, as a note is
    recognises=_recognises,
    objection=_objection,
    read=_read,
    estimate=_estimate,
    fixed_fields=True,
    genre="email",
)
