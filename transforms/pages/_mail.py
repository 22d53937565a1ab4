"""An edition as a message that any mail program can send as it is."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.charset import QP, Charset
from email.header import Header
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.policy import compat32
from email.utils import format_datetime, formataddr, getaddresses

from beamsum.core.inputs import content_id
from beamsum.transforms.pages._edition import Edition
from beamsum.transforms.pages._render import cut_short, plain

_BOUNDARY = "=_beamsum"  # quoted-printable text never has it, and a random one would make a rerun differ
_NO_DOMAIN = "beamsum.invalid"  # for the id of a message that names no sender
_ADDRESS = re.compile(r"[!-?A-~]+@[A-Za-z0-9.-]+")


@dataclass(frozen=True)
class Envelope:
    """Who a message is from and to. What is left out here is for the sending program to fill in."""

    sender: str | None = None
    recipients: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.headers()  # refuses a wrong address before the pipeline starts

    def headers(self) -> dict[str, str]:
        lists = {"From": () if self.sender is None else (self.sender,), "To": self.recipients}
        return {name: ", ".join(map(_mailboxes, given)) for name, given in lists.items() if given}


def mail_of(edition: Edition, envelope: Envelope, text: bytes, html: bytes) -> bytes:
    """A message in 7-bit lines, with a text part and an HTML part."""
    message = MIMEMultipart("alternative", boundary=_BOUNDARY)
    for name, value in envelope.headers().items():
        message[name] = value
    message["Subject"] = _subject(", ".join(filter(None, (cut_short(plain(edition.title)), edition.dates))))
    time = edition.night or edition.input_changed
    message["Date"] = format_datetime(datetime.fromisoformat(time) if time else datetime.now(UTC))
    message["Message-ID"] = _message_id(edition, envelope, text, html)
    message["Auto-Submitted"] = "auto-generated"  # so that absent readers do not answer it
    charset = Charset("utf-8")
    charset.body_encoding = QP
    for subtype, content in (("plain", text), ("html", html)):
        part = MIMENonMultipart("text", subtype)
        part.set_payload(content.decode(), charset)
        message.attach(part)
    return message.as_bytes(policy=compat32.clone(linesep="\r\n"))


def _message_id(edition: Edition, envelope: Envelope, text: bytes, html: bytes) -> str:
    """Inboxes drop a message whose id they know. So a rerun keeps its id, unless it has other news."""
    place = edition.night, edition.number, edition.is_roundup, envelope.headers()
    domain = getaddresses([envelope.sender])[0][1].rpartition("@")[2] if envelope.sender else _NO_DOMAIN
    return f"<{content_id(repr(place), text.decode(), html.decode())}@{domain}>"


def _subject(text: str) -> str:
    """Encodes a subject also where it only looks encoded, which `EmailMessage` would decode instead."""
    charset = "us-ascii" if text.isascii() and "=?" not in text else "utf-8"
    return Header(text, charset, header_name="Subject").encode()


def _mailboxes(given: str) -> str:
    found = getaddresses([given]) if isinstance(given, str) and given.isprintable() else []
    if not found or not all(_ADDRESS.fullmatch(address) for _, address in found):
        raise ValueError(
            f"{given!r} is not a mail address, such as desk@example.org or Desk <desk@example.org>"
        )
    return ", ".join(map(formataddr, found))
