"""Which lines of an e-mail are its writer's own, which are quoted, and which only frame them.

The libraries for this give back text with no offsets, and know neither disclaimers nor forwarded messages.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby, takewhile
from operator import itemgetter

from beamsum.core.genres._genre import ADDRESS_PATTERN, has_a_sign, lazily
from beamsum.core.inputs import FORWARD_PREFIX
from beamsum.core.text import Span, paragraphs


class Kind(Enum):
    OWN = auto()  # a forwarded message counts too, since it is what its sender wants read
    QUOTED = auto()
    FRAME = auto()  # a header, a greeting, a signature or a disclaimer


_NAMES = (
    r"(?:[ ,]+(?:and|&|all|team|there|everyone|folks|both|support|sir|or|madam|\p{Lu}[\p{L}.'’/-]*)){0,5}"
)
GREETING = lazily(
    r"(?i:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening)|to whom it may concern"
    rf"|hallo|guten tag|liebe[r]?|sehr geehrte[r]?|bonjour|hola|hej|hei|hoi|ciao|olá|estimad[oa]s?)\b{_NAMES}"
    r"(?:(?: \w+){0,2}\s*[,:!.]?\s*$|\s*[,:!–—-]\s+)"
)
DISCLAIMER = lazily(
    r"\b(?:e-?mail|message|communication|transmission)\b[^.]{0,120}\b(?:confidential|privileged)\b[^.]{0,150}"
    r"\b(?:intended|addressee|recipient|privileged|disclos|may not|must not)|notify the sender"
    r"|\bunauthori[sz]ed (?:\w+,? ){1,6}(?:\w+ ){0,5}is (?:strictly )?(?:prohibited|forbidden)"
    r"|\b(?:not|unless you are) (?:the|an) (?:intended|named) (?:recipient|addressee)"
    r"|if you (?:have )?received this [\w-]+ (?:in error|by mistake)|intended (?:solely|only) for the"
    r"|^\W*(?:confidentiality (?:notice|note)|disclaimer|legal notice)\b|environment before printing"
    r"|^\W*(?:to )?unsubscribe\b|click here to unsubscribe|you are receiving this (?:e-?mail|message|because)"
    r"|do not reply to this|registered in england|scanned for viruses"
    r"|originated (?:from )?outside (?:of )?(?:the|your|our)"
    r"|views (?:or opinions )?expressed [^.]{0,60}those of",
    re.IGNORECASE,
)
_SIGN_OFF = lazily(
    r"(?i:(?:many |with )?thanks?(?: you)?(?: (?:again|a lot|so much|very much|in advance|and regards))?"
    r"|(?:(?:with )?(?:best|kind|warm|warmest) )?(?:regards|wishes)|best|all the best|thx|cheers"
    r"|(?:yours )?sincerely(?: yours)?|yours(?: faithfully| truly)?|respectfully|take care|talk soon"
    r"|(?:mit )?(?:freundliche|viele|beste|liebe|herzliche)n? gr(?:ü|ue)(?:ß|ss)en?|gruß|mfg|mvh"
    r"|(?:bien )?cordialement|(?:un )?saludos?(?: cordiales)?|atentamente|atenciosamente|\w+ saluti"
    r"|(?:me[dt] )?(?:\w+ )?(?:hilsen|hälsningar?|groet(?:en)?)|(?:\w+ )?terveisin|z poważaniem|pozdrawiam"
    r"|s pozdravem|с уважением)"
    r"\s*(?:[,.!]\s*(?:\p{Lu}[\p{L}.'’-]*+\s*){0,3})?$"  # and a name
)
_SIGNATURE_MARK = lazily(
    r"(?:--|—|__+)$|Sent (?:from|via|with) (?:my )?\w+[\w ]{0,30}$|Get Outlook for"
    r"|(?:Von mein|Gesendet |Envoyé de|Enviado d|Inviato da|Verstuurd va|Verzonden |Sendt fra|Skickat från"
    r"|Wysłane z|Отправлено |发自我的|(?=iP\w+から))"
    r"[\w ]{0,30}(?:iPhone|iPad|Galaxy|Android|Outlook)\w*(?: \w+)?$"
)
_NAME = lazily(r"[-–—~]? ?\p{Lu}[\p{L}'’-]*+(?:\.? \p{Lu}[\p{L}'’-]*+){0,2}$")
_ITEM_OR_SENTENCE = re.compile(r"^(?:\d+[.)]|[-*•]) |[?!:。！？]$")
_POSTSCRIPT = re.compile(r"P\.? ?S\b")
_BEFORE_SENTENCE = re.compile(r"[.!?]\s+|\n[ \t>]*(?=[A-Z])")
_RULE = re.compile(r"[-_=*]{3,}(?:[\w ]{1,40}[-_]{3,})?$")
_QUOTE_MARKS = re.compile(r"[ \t]*(?:>[ \t]*)*")
_TEXT_BELOW = re.compile(r"--\r?\n[ \t]*\S")
_QUOTE_FOLLOWS = re.compile(r"\s*>")

_FROM = (
    "from|von|de|de la|da|van|fra|från|od|lähettäjä|feladó|kimden|dari|от|від|από|מאת|من"
    "|发件人|寄件者|差出人|보낸 ?사람"
)
_SENDER = lazily(rf"(?i)\W{{0,3}}(?:{_FROM})\**\s?[:：]")
_HEADER = lazily(
    r"(?i)\**(?:from|to|cc|bcc|subject|date|sent|reply-to|importance|attachments"
    r"|message-id|in-reply-to|references|mime-version|content-[\w-]+|x-[\w-]+|return-path|received"
    r"|von|an|betreff|gesendet|datum|de|à|objet|envoyé|para|asunto|enviado)\**\s?:"
)
_LABEL = r"\W{0,3}\w[\w.-]{0,20}(?: \w{1,12}){0,2}\**\s?(?::(?!\d\d|//)|：)"  # of a header in any language
_ANY_HEADER = lazily(_LABEL)
_FORWARDED_SUBJECT = lazily(rf"{_LABEL}[\s*]*{FORWARD_PREFIX}")
_FORWARDED = lazily(
    r"(?i)[-_ ]{2,}forwarded (?:message|by)|begin forwarded message"
    r"|[^\n]{0,40}(?:weitergeleitet|transféré|réexpédié|reenviad|inoltrat|doorgestuurd|videresend|vidarebefordr"
    rf"|encaminhad|przekazan|пересыл|переслан|转发|転送)[^\n]{{0,30}}[-:：][\s>]+{_LABEL}"
)
_EARLIER = lazily(r"(?i)[-_ ]{2,}(?:original message|ursprüngliche nachricht|reply above this line)")

_BEFORE_NAME = "schrieb|schreef|skrev|kirjoitti"
_VERB = f"(?:wrote|writes|a écrit|escribió|escreveu|ha scritto|napisał|писал|写道|{_BEFORE_NAME})"
_WROTE = lazily(rf"(?:(?:{_BEFORE_NAME}).{{0,120}}|{_VERB}\S{{0,3}} ?)[:：]\Z")
_UP_TO_COLON = r"[^\r\n]{0,200}[:：](?=[ \t]*\r?$)"
_ONE_LINE = lazily(rf"(?m){_UP_TO_COLON}")
_TWO_LINES = lazily(rf"(?m)(?=[^\n]*[\d@])[^\r\n]{{1,120}}(?<![^\d][.!?。])\r?\n(?P<second>{_UP_TO_COLON})")
_ON_A_DAY = re.compile(r"(?:On|Am|Le|El|Il|Op|Em|Den) [^\n\d]{0,40}\d")
_ADDRESS = lazily(ADDRESS_PATTERN)
_CLOCK = re.compile(r"\d[:.]\d\d")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")

# Each is looked for only in a text that has its key, since searching is slow.
_EARLIER_MESSAGES = {
    "\n>": lazily(rf"(?:{_VERB}[^\n:]{{0,80}}|@[^\n]{{1,120}})[:：]\s*\n>"),
    "wrote:": lazily(r"(?m)^On [^\n]*(?:\d:\d\d|@)[^\n]*\s*wrote:"),  # news gives no clock time
    "From:": lazily(r"(?m)^From: .+\r?\n(?:Sent|Date|To): "),
    "@": lazily(rf"(?im)^(?:{_FROM}) ?[:：].{{0,200}}@.{{0,200}}\n{_LABEL}"),
    "Original Message": _EARLIER,
    "orwarded message": _FORWARDED,
}
_DISCLAIMER_KEYS = ("ecipient", "in error", "ddressee", "onfidential", "rivileged", "the sender")

_OPENING = 300  # characters in which two headers or a greeting are looked for
_ENDING = 1200  # characters in which a sign-off or a disclaimer is looked for
_LONGEST_BARE_NOTE = 1500  # characters; a longer text with only a greeting may be a column or a speech
_LONGEST_SIGN_OFF = 40  # characters
_USUAL_HEADERS = 4  # of a quoted message: its sender, date, recipient and subject
# So many words in lower case, after a sign-off, show that the message goes on.
_FEWEST_WORDS_OF_SENTENCE, _FEWEST_WORDS_OF_PROSE = 2, 5  # with a full stop, and without


def is_email(text: str, is_report: bool) -> bool:
    """Headers or a quoted message are proof. So are a greeting, a sign-off or a disclaimer, outside news."""
    opening = text[:_OPENING].lstrip().splitlines()
    if opening and _HEADER.match(opening[0]) and any(map(_HEADER.match, opening[1:])):
        return True
    if has_a_sign(text, _EARLIER_MESSAGES):
        return True
    if opening and GREETING.match(opening[0]):
        return len(text) <= _LONGEST_BARE_NOTE or _is_signed(text)
    return not is_report and _is_signed(text)


def _is_signed(text: str) -> bool:
    ending = text[-_ENDING:]
    short = [line.strip() for line in ending.splitlines()[1:] if 0 < len(line) < _LONGEST_SIGN_OFF]
    if any(_SIGN_OFF.match(line) or line == "--" or line.startswith("Sent from my") for line in short):
        return True
    return any(key in ending for key in _DISCLAIMER_KEYS) and bool(DISCLAIMER.search(ending))


def sorted_lines(text: str) -> Iterator[tuple[Kind, list[Span]]]:
    """Gives each run of lines of one kind within a paragraph, without their quote marks."""
    reader = _Reader(text)
    for lines in paragraphs(text):
        for kind, run in groupby(reader.read(lines), itemgetter(0)):
            yield kind, [span for _, span in run]


class _Reader:
    """Reads a message from the top. What a line is depends on what has come before it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._body = Kind.OWN  # what a line of prose is at this point
        self._own_depth = 0  # of quote marks, which some programs put before a forwarded message
        self._has_begun = False  # whether the present message has had prose
        self._in_signature = self._below_mark = self._in_forward = self._is_reply = False
        self._frame_until = 0

    def read(self, lines: list[Span]) -> Iterator[tuple[Kind, Span]]:
        """Sorts a paragraph's lines. Each span has its line end, which parts two words."""
        text = self._text
        bare = [(marks.end(), end) for start, end in lines if (marks := _QUOTE_MARKS.match(text, start, end))]
        words = [text[start:end].strip() for start, end in bare]
        headers = self._headers_among(words)
        is_unmarked_signature = self._has_begun and not self._in_signature and _is_signature(words)
        disclaimer = _start_of_disclaimer(text, lines[0][0], lines[-1][1])
        in_header = False
        for place, ((start, _), (first, end), line) in enumerate(zip(lines, bare, words, strict=True)):
            depth = text.count(">", start, first)
            in_header = place in headers or (in_header and text[start] in " \t")
            if in_header and place == headers.start:
                self._meet_headers(words[place : headers.stop], depth)
            if in_header or first >= disclaimer or (is_unmarked_signature and not headers):
                yield Kind.FRAME, (first, min(end + 1, len(text)))
            else:
                kind = self._kind_of(line, first, is_quoted=depth > self._own_depth)
                yield kind, (first, min(end + 1, disclaimer, len(text)))

    def _headers_among(self, lines: list[str]) -> range:
        """Finds a block of headers. A form or a journey has labels too, so more must show them to be such."""
        is_expected = self._in_forward or not self._has_begun
        known = [place for place, line in enumerate(lines) if _HEADER.match(line)]
        for start, line in enumerate(lines):
            is_sender = _SENDER.match(line)
            if not (is_sender or ("@" in line and line.endswith((">", "]")) and _ANY_HEADER.match(line))):
                continue
            block = list(takewhile(_ANY_HEADER.match, lines[start : start + 2 * _USUAL_HEADERS]))
            if is_sender and len(known) > 1 and start in known:
                start, block = known[0], lines[known[0] : known[-1] + 1]
            whole = "\n".join(block)
            signs = ("@" in whole) + bool(_CLOCK.search(whole)) + (len(block) >= _USUAL_HEADERS)
            is_first = is_expected and not any(map(_is_prose, lines[:start]))
            if len(block) > 1 and (signs + is_first >= 1 if is_sender else signs == 3):
                return range(start, start + len(block))
            break
        return range(known[-1] + 1) if is_expected and known[:2] == [0, 1] else range(0)

    def _meet_headers(self, headers: list[str], depth: int) -> None:
        """Headers after prose open an earlier message, as Outlook quotes it, unless that is forwarded."""
        if self._in_forward and not self._is_reply:
            self._own_depth = depth
        elif self._has_begun and not self._in_forward and depth <= self._own_depth:
            self._body = Kind.QUOTED
        self._in_forward = any(map(_FORWARDED_SUBJECT.match, headers))
        self._has_begun = self._in_signature = self._below_mark = False

    def _kind_of(self, line: str, start: int, is_quoted: bool) -> Kind:
        text = self._text
        if start < self._frame_until or not line:
            return Kind.FRAME
        if _FORWARDED.match(text, start) or _EARLIER.match(line):
            self._in_forward |= not _EARLIER.match(line)
            self._has_begun = True
            return Kind.FRAME
        if _RULE.match(line):
            return Kind.FRAME
        if end := _end_of_attribution(text, start):
            self._frame_until, self._is_reply = end, True
            self._has_begun = self._in_signature = self._below_mark = False
            if not (is_quoted or _QUOTE_FOLLOWS.match(text, end)):  # or the marks tell what is quoted
                self._body = Kind.QUOTED
            return Kind.FRAME
        if not self._has_begun and (greeting := GREETING.match(line)) and greeting.end() == len(line):
            return Kind.FRAME
        if self._below_mark and not is_quoted and not _POSTSCRIPT.match(line):
            return Kind.FRAME
        if _SIGN_OFF.match(line) or _SIGNATURE_MARK.match(line):
            self._in_signature = self._has_begun
            # Only "-- " is surely a signature's mark, but its space is often lost. A divider stands alone.
            is_mark = line == "--" and (text.startswith("-- ", start) or _TEXT_BELOW.match(text, start))
            self._below_mark = bool(is_mark) and self._has_begun and not is_quoted
            return Kind.FRAME
        if self._has_begun and _NAME.match(line) and is_quoted:
            return Kind.FRAME
        if self._in_signature and not is_quoted and not _is_prose(line):
            return Kind.FRAME
        self._has_begun, self._in_signature, self._below_mark = True, False, False
        return Kind.QUOTED if is_quoted else self._body


def _end_of_attribution(text: str, start: int) -> int | None:
    """Where a line such as "On Monday, Ann wrote:" ends, in any language, if one starts here."""
    found = _ONE_LINE.match(text, start) or _TWO_LINES.match(text, start)
    if found is None or _ON_A_DAY.match(found.groupdict().get("second", "")):
        return None
    line, is_marked = " ".join(found[0].split()), _QUOTE_FOLLOWS.match(text, found.end())
    has_address, has_clock = _ADDRESS.search(line), _CLOCK.search(line)
    if _WROTE.search(line):
        is_one = has_address or has_clock or _ON_A_DAY.match(line) or (is_marked and "\n" not in found[0])
    else:
        is_one = has_address and _YEAR.search(line) and (is_marked or (has_clock and "<" in line))
    return found.end() if is_one else None


def _start_of_disclaimer(text: str, start: int, end: int) -> int:
    """Where a disclaimer's first sentence starts in a paragraph, or else a place beyond the paragraph."""
    paragraph = text[start:end]
    found = DISCLAIMER.search(paragraph)
    if not found:
        return end + 1
    before = [stop.end() for stop in _BEFORE_SENTENCE.finditer(paragraph, 0, found.start() + 1)]
    return start + max(before, default=0)


def _is_signature(lines: list[str]) -> bool:
    """Tells a paragraph that is a name, with a title or an address, though no sign-off comes before it."""
    is_name = _NAME.match(lines[0]) and not _SIGN_OFF.match(lines[0])
    return bool(is_name) and not any(_is_prose(line) or _ITEM_OR_SENTENCE.search(line) for line in lines)


def _is_prose(line: str) -> bool:
    words = line.split()
    in_lower_case = sum(word.islower() and word.rstrip(".,?!").isalpha() for word in words)
    fewest = _FEWEST_WORDS_OF_SENTENCE if line.endswith((".", "?", "!")) else _FEWEST_WORDS_OF_PROSE
    return bool(_POSTSCRIPT.match(line)) or in_lower_case >= fewest
