"""Mail, chats and tickets as people's programs write them. All of it is invented."""

import base64
import gzip

import pytest
from reading_support import Reading

from beamsum.core import summarize

SLUICE = "The sluice at Orle will be shut on Friday."
CRANE = "The crane is booked for the whole of next week."
OLD = "The barge was due on Monday morning."


def part(body, kind="text/plain; charset=utf-8", headers=""):
    data = body if isinstance(body, bytes) else body.encode()
    return f"Content-Type: {kind}\n{headers}\n".encode() + data


def multipart(subtype, *parts, boundary="=_Part 1", quote='"', headers=""):
    mark = f"\n--{boundary}".encode()
    body = b"".join(mark + b"\n" + each for each in parts) + mark + b"--\n"
    return part(body, f"multipart/{subtype}; boundary={quote}{boundary}{quote}", headers)


def html(body):
    return part(body, "text/html; charset=utf-8")


@pytest.fixture
def read(save):
    def run(body, subject=b"Sluice"):
        return Reading(save(b"From: Una Roe <una@orle.example>\nSubject: " + subject + b"\n" + body, "a.eml"))

    return run


@pytest.fixture
def told(read):
    return lambda *message: summarize(read(*message).documents[0]).summary


PICTURE = part("AAAA", "image/png", "Content-Disposition: inline; filename=a.png\n")
LOG = part(OLD, headers="Content-Disposition: inline; filename=a.log\n")
INNER = b"From: Bo <bo@quay.example>\nSubject: Crane\n" + part(f"Hi Una,\n\n{CRANE}\n\nBest\nBo")
BOTH = {
    "after a picture": multipart("mixed", part(SLUICE), PICTURE, part(CRANE), LOG),
    "html after a picture": multipart(
        "alternative", part(" "), multipart("mixed", html(SLUICE), PICTURE, html(CRANE), boundary="b")
    ),
    "stub": multipart(
        "alternative", part("View it online: https://orle.example/1"), html(f"{SLUICE} {CRANE}")
    ),
    "stub html": multipart("alternative", part(f"{SLUICE} {CRANE}"), html("<img src=a.png>Logo")),
    "undecodable plain": multipart("alternative", part(b"\xff\xfe"), html(f"{SLUICE} {CRANE}")),
    "related": multipart("related", html(f"{SLUICE} {CRANE}"), html(OLD)),
    "unquoted boundary": multipart("mixed", part(SLUICE), part(CRANE), boundary="--=_a/b", quote=""),
    "forward as a part": multipart("mixed", part(f"{SLUICE}\n-- \nUna"), part(INNER, "message/rfc822")),
    "flowed": part(
        f"{SLUICE[:7]} \n{SLUICE[7:]}\n{CRANE}\n> {OLD[:9]} \n> {OLD[9:]}",
        "text/plain; format=flowed; DelSp=Yes",
    ),
    "between quotes": html(
        f"<blockquote type=cite>{OLD}<blockquote>{OLD}</blockquote></blockquote>{SLUICE}"
        f"<blockquote class=gmail_quote><p>{OLD}</p></blockquote><div>{CRANE}</div>"
    ),
    "below a bare quote": html(f"<p>{SLUICE}<p>Bo wrote:<blockquote>{OLD}</blockquote>{CRANE}"),
    "indented": html(f'{SLUICE}<blockquote style="margin:0 0 0 40px;border:none">{CRANE}</blockquote>'),
    "quoted forward": html(
        f"{SLUICE}<blockquote type=cite><div>Begin forwarded message:</div><br>"
        f"<b>From:</b> Bo &lt;bo@quay.example&gt;<br><b>Subject:</b> Crane<br><br>{CRANE}</blockquote>"
    ),
    "german forward": part(
        f"{SLUICE}\n\n-------- Weitergeleitete Nachricht --------\n"
        f"Betreff: Kran\nVon: Bo <bo@quay.example>\n\n{CRANE}"
    ),
    "html signature": html(f"<p>{SLUICE} {CRANE}</p><span>-- </span><br><div><p>{OLD}</p></div>"),
}


@pytest.mark.parametrize("name", BOTH)
def test_all_of_the_writers_text_is_told_and_no_other(told, name):
    assert told(BOTH[name]) == f"{SLUICE} {CRANE}"


def test_only_the_subject_tells_outlooks_forward_from_its_reply(told):
    body = part(f"{SLUICE}\n\nFrom: Bo <bo@quay.example>\nSent: 2 March 2031\nSubject: Crane\n\n{CRANE}")
    assert (told(body, b"FW: Crane"), told(body, b"RE: FW: Crane")) == (f"{SLUICE} {CRANE}", SLUICE)


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gb2312", "gbk", "朱镕基路的水闸周五关闭。"),
        ("ks_c_5601-1987", "cp949", "똠방 수문은 금요일에 닫습니다."),
        ("windows-874", "cp874", "ประตูน้ำปิดวันศุกร์…"),
        ("iso-8859-8-i", "iso8859-8", "הסכר ייסגר מחר."),
        ("ISO-8859-1", "cp1252", "It’s €5 a boat."),
        ("us-ascii", "utf-8", "It’s €5 a boat."),
        ("x-sjis", "cp932", "①番の水門は閉鎖中です。"),
        ("utf-7", "utf-7", "It’s €5 a boat."),
        ("iso-2022-kr", "iso2022_kr", "수문은 금요일에 닫습니다."),
        ("utf-16", "utf-16", "It’s €5 a boat."),
        ("unknown-8bit", "utf-8", "It’s €5 a boat."),
    ],
)
def test_a_label_means_what_it_does_to_a_mail_program(read, label, codec, text):
    coded = base64.b64encode(text.encode(codec))
    body = part(coded, f"text/plain; charset={label}", "Content-Transfer-Encoding: base64\n")
    [document] = read(body, b"Re: =?%b?B?%b?=" % (label.encode(), coded)).documents
    assert (document.text, document.title) == (text, f"Re: {text}")


def test_raw_bytes_in_a_header_are_read_and_an_unreadable_message_is_a_reject(read):
    assert read(part(SLUICE), "Écluse à Orle".encode()).documents[0].title == "Écluse à Orle"
    assert read(part(SLUICE, "multipart/mixed; boundary=b")).rejects[0].reason == "bad_mail"
    assert "encrypted" in read(multipart("encrypted", PICTURE)).rejects[0].message
    assert "--encoding" in read(part(b"\xc9cluse", "text/plain")).rejects[0].message


@pytest.mark.parametrize(
    "rest",
    [
        "Från: Bo Ek <bo@quay.example>\nSkickat: den 2 mars 2031 09:14\nTill: Una\nÄmne: Pråm\n\n{}",
        "-----Oorspronkelijk bericht-----\nVan: Bo Ek\nVerzonden: 2 maart 2031 9:14\nAan: Una\n\n{}",
        "发件人：Bo Ek\n发送时间：2031年3月2日 9:14\n收件人：Una\n主题：驳船\n\n{}",
        "Saatja: Bo Ek <bo@quay.example>\nSaadetud: 2. märts 2031 09:14\nSaaja: Una\nTeema: Praam\n\n{}",
        "Bo Ek-Lindqvist <bo.ek@quay.example> schrieb am So., 2.\nMärz 2031, 09:14:\n\n> {}",
        "2031年3月2日(日) 9:14 Bo Ek <bo@quay.example>:\n> {}",
        "вс, 2 мар. 2031 г. в 09:14, Bo Ek <\nbo@quay.example>:\n\n> {}",
        "Den 2. mar. 2031 kl. 09.14 skrev Bo Ek:\n\n{}",
        "-- \nUna Roe\n\n{}",
        "--\n{}",
        "Med venlig hilsen\nUna Roe\nOrle Sluse",
        "Von meinem iPhone gesendet",
    ],
)
def test_what_frames_a_reply_is_known_in_any_language(rest):
    row = summarize(f"{SLUICE}\n\n{rest.format(OLD)}", genre="email", language="en")
    assert row.summary == SLUICE and all(phrase.text in SLUICE for phrase in row.keyphrases)


@pytest.mark.parametrize(
    "middle",
    [
        "From: Orle\nTo: Wend\nDate: Friday",
        "Name: Bo <bo@quay.example>\nRole: Pilot",
        "--",
        "At 09:14 it said:",
    ],
)
def test_a_form_or_a_divider_hides_nothing_below_it(middle):
    assert CRANE in summarize(f"Hi,\n\n{SLUICE}\n\n{middle}\n\n{CRANE}").summary


@pytest.mark.parametrize(
    ("name", "pack"), [("a.mbox", bytes), ("Inbox", bytes), ("a.mbox.gz", gzip.compress)]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_mailbox_gives_each_message(save, name, pack, ending):
    box = (
        f"From una@orle.example Sun Mar  2 09:14:00 2031\nMessage-ID: <1@orle.example>\n\n{SLUICE}\n\n"
        "From the bridge you can see it.\nNote: go early.\n>From there, walk.\n\n"
        "From - Sun Mar 02 10:00:00 2031\nContent-Type: image/png\n\nAAAA\n"
        f"From \nIn-Reply-To: Una's note <1@orle.example>\n\n{CRANE}\n"
    )
    reading = Reading(save(pack(box.replace("\n", ending).encode()), name))
    assert [(each.id, each.group, " ".join(each.text.split())) for each in reading.documents] == [
        (
            f"{name}#1",
            "<1@orle.example>",
            f"{SLUICE} From the bridge you can see it. Note: go early. From there, walk.",
        ),
        (f"{name}#3", "<1@orle.example>", CRANE),
    ]
    assert [(reject.position, reject.reason) for reject in reading.rejects] == [(2, "empty_text")]


@pytest.mark.parametrize(
    ("stamp", "no_text"),
    [
        ("2/3/31, 7:03\u202fp.\u00a0m. - ", "<Multimedia omitido>"),
        ("3/2/31, 7:03\u202fPM - ", "<Media omitted>"),
        ("02.03.31, 19:03 - ", "IMG-1.jpg (Datei angehängt)"),
        ("2.3.2031 klo 19.03 - ", "This message was deleted"),
        ("2031/3/2 下午7:03 - ", "<省略影音内容>"),
        ("\u200f2\u200f/3\u200f/2031، 7:03 م - ", "null"),
        ("\u200e[02/03/2031, 19:03:10] ", "\u200eBild weggelassen"),
        ("[2031-03-02, 7:03:10 p.m.] ", "plan.pdf • 2 pages \u200edocument omitted"),
    ],
)
def test_a_chats_export_gives_only_what_was_said(stamp, no_text):
    lines = [
        "Messages and calls are encrypted, and nobody outside of this chat can read or listen to them.",
        f"una 🚤: {SLUICE}",
        f"\u202a+44 7700 900123\u202c: {no_text}",
        "Bo added Cy to the group",
        f"~\u202fBo: {CRANE} <This message was edited>",
        "una 🚤: Thanks!",
    ]
    row = summarize("".join(f"{stamp}{line}\n" for line in lines))
    assert (row.genre, row.summary) == ("conversation", f"una 🚤: {SLUICE} Bo: {CRANE}")


CHATTER = "I have used your mooring service for years. The mooring service suits my boat and my family."


@pytest.mark.parametrize(
    "wanted",
    [
        "You took £740 from my card in May. Please pay it back.",
        "The gate code stopped working. Can you send a new one?",
        "Nobody told me that the fee is now £64. I want my old fee back.",
        "One cleat is broken. I would like another berth.",
        "How do I add a second boat to my contract with you?",
    ],
)
@pytest.mark.parametrize("contact", ["You can reach me at una@orle.example.", "My number is 01632 960 123."])
def test_a_ticket_gives_what_its_writer_wants_and_never_how_to_reach_them(wanted, contact):
    text = f"{CHATTER} {wanted} {contact}"
    assert summarize(text, max_words=len(wanted.split()) + 2).summary == wanted
    assert contact not in summarize(text).summary


def test_an_address_that_is_the_point_stays():
    text = "Hi,\n\nPlease change my address to una@orle.example."
    assert summarize(text).summary == text[5:]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("quoted-printable", "The caf=C3=A9 at the slu= \t\nice is shut: é =3D  \n".encode()),
        ("Quoted-Printable  ", "The caf=C3=A9 at the slu=\nice is shut: é =3D\n".encode()),
        ("base64 ", base64.b64encode("The café at the sluice is shut: é =".encode())),
        ("8bit ", "The café at the sluice is shut: é =  \n".encode()),
    ],
)
def test_spaces_that_a_relay_adds_to_lines_are_not_text(read, coding, body, line_end):
    message = part(body, headers=f"Content-Transfer-Encoding: {coding}\n").replace(b"\n", line_end)
    assert read(message).documents[0].text.strip() == "The café at the sluice is shut: é ="
