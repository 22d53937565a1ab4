"""An e-mail as a record: the text that a mail program shows, with ">" before what it quotes.

Python's newer policies are not used. They refuse an unquoted boundary, and know only Python's charsets.
"""

import email
import email.policy
import quopri
import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from typing import Any

from w3lib.encoding import html_body_declared_encoding

from beamsum.core.inputs._charsets import decode_labelled
from beamsum.core.inputs._errors import BadRecord
from beamsum.core.inputs._html import mail_to_text
from beamsum.core.inputs._values import clean_text

# As mail programs mark a subject in their languages. "VS" is left out, since in Finnish it marks a reply.
FORWARD_PREFIX = r"(?i:fwd?|wg|tr|rv|enc|res?env|doorst|vb|vl|pd|i|İlt|пересл|转发|轉寄|転送|전달) ?[:：]"

_MESSAGE_ID = re.compile(r"<[^<>]*>")
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]+(?=\r?\n)")
_FLOWED_LINE = re.compile(r"^(>*) ?(.*)", re.MULTILINE)
_WORD = re.compile(r"[a-z]+|[^\W\da-z]")  # in other scripts a letter, since not all of them have spaces
_POINTS_ELSEWHERE = re.compile(r"html|https?:|browser", re.IGNORECASE)
_SHARE_IN_PLAIN = 0.5  # of the HTML part's words. A plain part with fewer only stands in for it


def mail_record(data: bytes, key: str, encoding: str) -> dict[str, Any]:
    """Raises `BadRecord` for a message with no readable text. `encoding` is for text that names none."""
    try:
        message = email.message_from_bytes(data)
        text = _text_of(message, encoding)
    except RecursionError:
        raise BadRecord("bad_mail", "the message's parts are nested too deeply") from None
    if not text.strip():
        is_locked = re.search("encrypted|pkcs7-mime", message.get_content_type())
        raise BadRecord(
            "empty_text",
            "the message is encrypted" if is_locked else "the message has no text, or only attachments",
        )
    subject, sender = _header(message, "subject", encoding), _sender(message, encoding)
    if re.match(FORWARD_PREFIX, subject):  # only this tells Outlook's forward from its reply
        text = f"From: {sender}\nSubject: {subject}\n\n{text}"
    ids = [_header(message, name, encoding) for name in ("references", "in-reply-to", "message-id")]
    return {
        "id": key,
        "text": text,
        "title": subject or None,
        "source": sender or None,
        "published": _date(_header(message, "date", encoding)),
        # The thread's first message.
        "group": next(iter(_MESSAGE_ID.findall("".join(ids)) or " ".join(ids).split()), key),
    }


def _header(message: Message, name: str, encoding: str) -> str:
    """Decodes a header. Bytes that no charset explains become U+FFFD, since the text is worth more."""
    value = next((value for key, value in message.raw_items() if key.lower() == name), "")
    stored = re.sub(rb"\s+", b" ", value.encode("ascii", "surrogateescape")).decode("latin-1")
    try:
        pieces: list[tuple[Any, str | None]] = decode_header(stored)
    except HeaderParseError:
        pieces = [(stored, None)]
    charset = next((label for label in message.get_charsets() if label and not label.startswith("utf")), None)
    coded = ((piece.encode("latin-1") if isinstance(piece, str) else piece, label) for piece, label in pieces)
    texts = (decode_labelled(piece, label or charset, encoding)[0] for piece, label in coded)
    return " ".join(clean_text("".join(texts)).split())


def _sender(message: Message, encoding: str) -> str:
    """Programs differ in whether they put a name in quotes."""
    return re.sub(r'^"([^",]*)"(?= <)', r"\1", _header(message, "from", encoding))


def _date(header: str) -> str | None:
    """Spells an obsolete form as today's. One that is no date stays as it is, for the warning."""
    try:
        return str(email.policy.default.header_fetch_parse("Date", header)) or None
    except (ValueError, ArithmeticError):
        return header


def _text_of(part: Message, encoding: str) -> str:
    kind = part.get_content_type()
    if not part.is_multipart():
        if kind.startswith("multipart/"):
            raise BadRecord("bad_mail", "the boundary between the message's parts is missing")
        return _leaf_text(part, encoding) if kind in ("text/plain", "text/html") else ""
    inner: Any = part.get_payload()
    if kind in ("message/rfc822", "message/global"):
        return _forwarded(inner[0], encoding)
    if kind == "multipart/alternative":
        return _best_alternative(inner, encoding)
    if kind in ("multipart/related", "multipart/report"):  # pictures follow, or the mail that was returned
        inner = [each for each in inner if each["Content-ID"] == part.get_param("start", "none")] or inner[:1]
    texts: list[str] = []
    for each in inner if kind.startswith("multipart/") else ():
        # Some programs mark an attached log as inline, and some give the message itself a file's name.
        is_attached = each.get_content_disposition() == "attachment" or (texts and each.get_filename())
        if (each.is_multipart() or not is_attached) and (text := _text_of(each, encoding)).strip():
            texts.append(text)
    return "\n\n".join(texts)


def _forwarded(message: Message, encoding: str) -> str:
    """Words it as mail programs do when they forward a message within their text."""
    headers = f"From: {_sender(message, encoding)}\nSubject: {_header(message, 'subject', encoding)}"
    return f"---------- Forwarded message ----------\n{headers}\n\n{_text_of(message, encoding)}"


def _best_alternative(parts: list[Message], encoding: str) -> str:
    """Takes the plain part, unless it is blank or only points to the other."""
    texts, fault = [], None
    for part in sorted(parts, key=lambda part: part.get_content_type() != "text/plain"):
        try:
            texts.append(_text_of(part, encoding))
        except BadRecord as error:
            fault = error
    texts = [text for text in texts if text.strip()]
    if not texts and fault:
        raise fault
    plain, rich = (texts[0], texts[-1]) if texts else ("", "")
    in_plain, in_rich = (set(_WORD.findall(text.lower())) for text in (plain, rich))
    has_the_same = len(in_plain & in_rich) >= _SHARE_IN_PLAIN * len(in_rich)
    has_far_more = _SHARE_IN_PLAIN * len(in_plain) > len(in_rich) and not _POINTS_ELSEWHERE.search(plain)
    return plain if has_the_same or has_far_more else rich


def _body_of(part: Message) -> bytes:
    """Undoes the transfer encoding. Relays may pad a line with spaces (RFC 2045), which Python misreads."""
    header = "Content-Transfer-Encoding"
    coding = str(part.get(header, "")).strip().lower()
    is_quoted = coding == "quoted-printable"
    del part[header]
    part[header] = "8bit" if is_quoted else coding
    data: Any = part.get_payload(decode=True)
    return quopri.decodestring(_PADDED_SOFT_BREAK.sub(b"=", data)) if is_quoted else bytes(data)


def _leaf_text(part: Message, encoding: str) -> str:
    data = _body_of(part)
    is_html = part.get_content_subtype() == "html"
    label = part.get_content_charset() or (html_body_declared_encoding(data) if is_html else None)
    text, fits = decode_labelled(data, label, encoding)
    if not fits:
        hint = "" if label else "; name its encoding with --encoding"
        raise BadRecord("wrong_encoding", f"the message's text is not {(label or encoding).upper()}{hint}")
    if is_html:
        return mail_to_text(text)
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    return _unflowed(text, str(part.get_param("delsp")).lower() == "yes") if is_flowed else text


def _unflowed(text: str, deletes_space: bool) -> str:
    """Joins each line that ends in a space to the next, if that is quoted as deeply (RFC 3676)."""
    pieces: list[str] = []
    open_marks = None
    for marks, line in _FLOWED_LINE.findall(text.replace("\r\n", "\n")):
        if marks != open_marks or line == "-- ":
            pieces.append(f"\n{marks} " if marks else "\n")
        open_marks = marks if line.endswith(" ") and line != "-- " else None
        pieces.append(line[:-1] if deletes_space and open_marks is not None else line)
    return "".join(pieces).strip("\n")
