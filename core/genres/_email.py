"""E-mail and tickets: which lines are the writer's own, the problem that opens a thread, and how it ended.

The libraries for this give back text with no offsets, and know neither disclaimers nor forwarded messages.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto

import numpy as np
import regex

from beamsum.core.genres._genre import Genre, capitalized, has_a_sign, in_own_voice, matching, with_full_stop
from beamsum.core.genres._tuning import DEFAULT_TUNING
from beamsum.core.numerics import Bools, Floats
from beamsum.core.text import (
    BOILERPLATE,
    DEPENDENT,
    FRAGMENT,
    HEADING,
    STANDS_ALONE,
    Graph,
    Layout,
    Passage,
    Span,
    paragraphs,
)

_TAIL = r"(?:(?!\b(?:but|however|because|although|fixing|resolving)\b)[^.!?\d]){0,50}"
_COURTESY = re.compile(
    r"(?:(?:many |and )?thanks?(?: you)?(?: again| a lot| so much| very much"
    rf"| in advance)?(?:,? \w+| for {_TAIL})?"
    rf"|(?:I )?hope (?:you|this|all|that helps){_TAIL}"
    r"|(?:please )?(?:let (?:me|us) know if (?:you|there)|feel free to"
    rf"|(?:do not|don't) hesitate){_TAIL}|(?:I |we )?(?:look|looking) forward to {_TAIL}"
    r"|have an? \w+ (?:day|week\w*)"
    r"|(?:I'm |I am |we're |we are )?(?:sorry|apologi[sz]e|apologies) (?:for|about) (?:the"
    r"|any) (?:\w+ )?(?:delay"
    r"|inconvenience|trouble|reply|response)\w*|fyi|(?:please )?see below)[\s.,!:]*",
    re.IGNORECASE,
)
_PROBLEM = re.compile(
    r"\b(?:error|fail\w*|cannot|can['’]t|unable|not|\w+n['’]t|broken|crash\w*|down|issue|problem"
    r"|wrong|missing|stuck"
    r"|twice|stopped|slow|times? out)\b",
    re.IGNORECASE,
)
_OUTCOME = re.compile(
    r"\b(?:fixed|resolved|solved|restored|refunded|replaced|renewed|deployed|rolled back|approved"
    r"|confirmed|agreed"
    r"|cancell?ed|closing|closed|(?:works|working|runs|running|goes through) (?:again|now|fine)|now works"
    r"|caused by|(?:root|the) cause|turned out)\b",
    re.IGNORECASE,
)
# A line that leads in to a log or a list. Its group is what it says itself, in five words or more.
_LEAD_IN = re.compile(
    r"(?!(?:here|below|see|steps|how|what)\b)((?:\S+ ){4,}?\S+?)(?:,? (?:(?:with|like) this|as follows))?:",
    re.IGNORECASE,
)
_OPENING = 300  # characters in which two headers or a greeting are looked for
_ENDING = 1200  # characters in which a sign-off or a disclaimer is looked for
_LONGEST_BARE_NOTE = 1500  # characters; a longer text with only a greeting may be a column or a speech
_CUED = 3.0  # a factor for the score of a sentence about a problem or its outcome
_LONGEST_SIGN_OFF = 40  # characters
_DISCLAIMER_KEYS = ("ecipient", "in error", "ddressee", "onfidential", "rivileged", "the sender")
_FEWEST_WORDS = 3


class Kind(Enum):
    OWN = auto()  # a forwarded message counts too, since it is what its sender wants read
    QUOTED = auto()
    FRAME = auto()  # a header, a greeting, a signature or a disclaimer


_QUOTE_MARKS = re.compile(r"[ \t]*(?:>[ \t]*)*")
_NAMES = (
    r"(?:[ ,]+(?:and|&|all|team|there|everyone|folks|both|support|sir|or|madam|\p{Lu}[\p{L}.'’/-]*)){0,5}"
)
_GREETING = regex.compile(
    r"(?i:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening)|to whom it may concern"
    rf"|hallo|guten tag|liebe[r]?|sehr geehrte[r]?|bonjour|hola|estimad[oa]s?)\b{_NAMES}"
    r"(?:(?: \w+){0,2}\s*[,:!.]?\s*$|\s*[,:!–—-]\s+)"
)
_SIGN_OFF = regex.compile(
    r"(?i:(?:many |with )?thanks?(?: you)?(?: (?:again|a lot|so much|very much|in advance|and regards))?"
    r"|(?:(?:with )?(?:best|kind|warm|warmest) )?(?:regards|wishes)|best|all the best|thx|cheers"
    r"|(?:yours )?sincerely(?: yours)?|yours(?: faithfully| truly)?|respectfully|take care|talk soon"
    r"|(?:mit freundlichen|viele|beste) gr(?:ü|ue)(?:ß|ss)en?"
    r"|(?:bien )?cordialement|(?:un )?saludos?|atentamente)"
    r"\s*(?:[,.!]\s*(?:\p{Lu}[\p{L}.'’-]*+\s*){0,3})?$"  # and a name
)
_SENDER = re.compile(r"\**(?:from|von|de) ?:", re.IGNORECASE)
_HEADER = re.compile(
    r"\**(?:from|to|cc|bcc|subject|date|sent|reply-to|importance|attachments"
    r"|message-id|in-reply-to|references|mime-version|content-[\w-]+|x-[\w-]+|return-path|received"
    r"|von|an|betreff|gesendet|datum|de|à|objet|envoyé|para|asunto|enviado) ?:",
    re.IGNORECASE,
)
_VERB = r"(?:wrote|schrieb[^\n:]{0,80}|a écrit|escribió|ha scritto|schreef[^\n:]{0,80}) ?:[ \t]*\r?$"
_WRAPPED = r"(?:[^\r\n]{0,120}(?<![.!?])\r?\n)?"
_WROTE = re.compile(
    rf"(?:On|Am|Le|El|Il|Op) [^\n\d]{{0,40}}\d{_WRAPPED}[^\n]{{0,160}}?\b{_VERB}"
    rf"|[^\n]{{0,80}}<\S{{1,80}}@\S{{1,80}}> {_VERB}",
    re.MULTILINE,
)
_EARLIER = re.compile(
    r"[-_ ]{2,}(?:original message|ursprüngliche nachricht|reply above this line)", re.IGNORECASE
)
_FORWARDED = re.compile(r"[-_ ]{2,}forwarded (?:message|by)|begin forwarded message", re.IGNORECASE)
_DISCLAIMER = re.compile(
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
_SIGNATURE_MARK = re.compile(r"(?:--|—|__+)$|Sent (?:from|via|with) (?:my )?\w+[\w ]{0,30}$|Get Outlook for")
_RULE = re.compile(r"[-_=*]{3,}$")
_FORWARDED_SUBJECT = re.compile(r"^[ \t>*]*subject:[ \t*]*fwd?:", re.IGNORECASE | re.MULTILINE)
_NAME = regex.compile(r"[-–—~]? ?\p{Lu}[\p{L}'’-]*+(?:\.? \p{Lu}[\p{L}'’-]*+){0,2}$")
_ITEM_OR_SENTENCE = re.compile(r"^(?:\d+[.)]|[-*•]) |[?!:]$")
_QUOTE_FOLLOWS = re.compile(r"\s*>")
_POSTSCRIPT = re.compile(r"P\.? ?S\b")
# So many words in lower case, after a sign-off, show that the message goes on.
_FEWEST_WORDS_OF_SENTENCE, _FEWEST_WORDS_OF_PROSE = 2, 5  # with a full stop, and without
_BEFORE_SENTENCE = re.compile(r"[.!?]\s+|\n[ \t>]*(?=[A-Z])")


def _sorted_lines(text: str) -> Iterator[tuple[Kind, list[Span]]]:
    """Gives each run of lines of one kind within a paragraph, without their quote marks."""
    reader = _Reader(text)
    for lines in paragraphs(text):
        run: list[Span] = []
        last = None
        for kind, span in reader.read(lines):
            if run and last and kind != last:
                yield last, run
                run = []
            run.append(span)
            last = kind
        if last:
            yield last, run


class _Reader:
    """Reads a message from the top. What a line is depends on what has come before it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._body = Kind.OWN  # what a line of prose is at this point
        self._has_begun = False  # whether the present message has had prose
        self._in_signature = self._in_forward = False
        self._frame_until = 0
        self._is_forward = bool(_FORWARDED_SUBJECT.search(text))

    def read(self, lines: list[Span]) -> Iterator[tuple[Kind, Span]]:
        """Sorts a paragraph's lines. Each span has its line end, which parts two words."""
        text = self._text
        bare = [(marks.end(), end) for start, end in lines if (marks := _QUOTE_MARKS.match(text, start, end))]
        words = [text[start:end].strip() for start, end in bare]
        has_headers = any(map(_SENDER.match, words)) and sum(bool(_HEADER.match(line)) for line in words) > 1
        has_headers |= not self._has_begun and len(words) > 1 and all(map(_HEADER.match, words[:2]))
        is_unmarked_signature = self._has_begun and not self._in_signature and _is_signature(words)
        disclaimer = _start_of_disclaimer(text, lines[0][0], lines[-1][1])
        in_header = False
        for (start, _), (first, end), line in zip(lines, bare, words, strict=True):
            is_folded = in_header and text[start] in " \t"
            in_header = is_folded or (has_headers and bool(_HEADER.match(line)))
            if in_header:
                self._meet_headers()
            if in_header or first >= disclaimer or is_unmarked_signature:
                yield Kind.FRAME, (first, min(end + 1, len(text)))
            else:
                kind = self._kind_of(line, first, is_quoted=">" in text[start:first])
                yield kind, (first, min(end + 1, disclaimer, len(text)))

    def _meet_headers(self) -> None:
        """Headers after prose open an earlier message, as Outlook quotes it."""
        if self._has_begun and not self._in_forward and not self._is_forward:
            self._body = Kind.QUOTED
        self._has_begun = self._in_signature = self._in_forward = False

    def _kind_of(self, line: str, start: int, is_quoted: bool) -> Kind:
        if start < self._frame_until or not line or _RULE.match(line):
            return Kind.FRAME
        if wrote := _WROTE.match(self._text, start):
            self._frame_until, self._has_begun, self._in_signature = wrote.end(), False, False
            if not _QUOTE_FOLLOWS.match(self._text, wrote.end()):  # or the marks tell what is quoted
                self._body = Kind.QUOTED
            return Kind.FRAME
        if _FORWARDED.match(line) or _EARLIER.match(line):
            self._in_forward = bool(_FORWARDED.match(line))
            self._has_begun = True
            return Kind.FRAME
        if not self._has_begun and (greeting := _GREETING.match(line)) and greeting.end() == len(line):
            return Kind.FRAME
        if _SIGN_OFF.match(line) or _SIGNATURE_MARK.match(line):
            self._in_signature = self._has_begun
            return Kind.FRAME
        if self._has_begun and _NAME.match(line) and is_quoted:
            return Kind.FRAME
        if self._in_signature and not is_quoted and not _is_prose(line):
            return Kind.FRAME
        self._has_begun, self._in_signature = True, False
        return Kind.QUOTED if is_quoted else self._body


def _start_of_disclaimer(text: str, start: int, end: int) -> int:
    """Where a disclaimer's first sentence starts in a paragraph, or else a place beyond the paragraph."""
    paragraph = text[start:end]
    found = _DISCLAIMER.search(paragraph)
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


# Each is looked for only in a text that has its key, since searching is slow.
_EARLIER_MESSAGES = {
    "\n>": _WROTE,
    "wrote:": re.compile(r"^On [^\n]*(?:\d:\d\d|@)[^\n]*\s*wrote:", re.MULTILINE),  # news gives no clock time
    "From:": re.compile(r"^From: .+\r?\n(?:Sent|Date|To): ", re.MULTILINE),
    "Original Message": _EARLIER,
    "orwarded message": _FORWARDED,
}


def is_email(text: str, is_report: bool) -> bool:
    """Headers or a quoted message are proof. So are a greeting, a sign-off or a disclaimer, outside news."""
    opening = text[:_OPENING].lstrip().splitlines()
    if opening and _HEADER.match(opening[0]) and any(map(_HEADER.match, opening[1:])):
        return True
    if has_a_sign(text, _EARLIER_MESSAGES):
        return True
    if opening and _GREETING.match(opening[0]):
        return len(text) <= _LONGEST_BARE_NOTE or _is_signed(text)
    return not is_report and _is_signed(text)


def quotes_a_message(text: str) -> bool:
    """Whether a text has lines that start with ">". That is a reply, unless it is Markdown."""
    return text.startswith("> ") or "\n> " in text


def _is_signed(text: str) -> bool:
    ending = text[-_ENDING:]
    short = [line.strip() for line in ending.splitlines()[1:] if 0 < len(line) < _LONGEST_SIGN_OFF]
    if any(_SIGN_OFF.match(line) or line == "--" or line.startswith("Sent from my") for line in short):
        return True
    return any(key in ending for key in _DISCLAIMER_KEYS) and bool(_DISCLAIMER.search(ending))


def _passages(text: str) -> Iterator[Passage]:
    """Quoted text is told only if the writer has added nothing, and even then after any other message."""
    runs = list(_sorted_lines(text))
    own = " ".join(
        text[start:end].strip() for kind, lines in runs if kind is Kind.OWN for start, end in lines
    )
    says_something = any(map(str.isalnum, _COURTESY.sub("", own)))
    grades = {
        Kind.OWN: None,
        Kind.QUOTED: BOILERPLATE if says_something else HEADING,
        Kind.FRAME: BOILERPLATE,
    }
    return (Passage(lines, grade=grades[kind]) for kind, lines in runs)


def _tidied(sentence: str, language: str) -> str:
    greeting = _GREETING.match(sentence)
    rest = sentence[greeting.end() :] if greeting else ""
    sentence = capitalized(rest) or sentence
    lead_in = sentence.endswith(":") and _LEAD_IN.fullmatch(" ".join(sentence.split()))
    # With its colon it would count as a heading, but in a ticket it often states the problem.
    return with_full_stop(lead_in[1] if lead_in and _PROBLEM.search(sentence) else sentence)


def _graded(sentence: str, words: int, grade: int) -> int:
    """Mail is terse, and often asks."""
    if grade == BOILERPLATE or _COURTESY.fullmatch(sentence) or _DISCLAIMER.search(sentence):
        return BOILERPLATE
    if words > 1 and sentence.istitle():  # such as "Steps To Reproduce"
        return HEADING
    if grade == FRAGMENT or sentence.endswith("?"):
        return STANDS_ALONE if words >= _FEWEST_WORDS else FRAGMENT
    return in_own_voice(sentence, words, grade)


def _weigh(graph: Graph) -> Floats:
    return np.where(matching(graph, _PROBLEM) | matching(graph, _OUTCOME), _CUED, 1.0)


def _must_tell(graph: Graph) -> list[Bools]:
    """In a thread: the first message's problem, and the latest outcome or else the last message."""
    is_prose = graph.grades <= DEPENDENT
    messages = np.unique(graph.doc[is_prose])
    if graph.query_text or len(messages) < 2:
        return []
    first = is_prose & (graph.doc == messages[0])
    problem = first & matching(graph, _PROBLEM)
    problem = problem if problem.any() else first
    later = is_prose & ~first
    news = later & (matching(graph, _OUTCOME) | matching(graph, _PROBLEM))
    latest = graph.doc == graph.doc[news if news.any() else later].max()
    outcome = latest & later & matching(graph, _OUTCOME)
    return [problem, outcome if outcome.any() else latest & later]


_TUNING = DEFAULT_TUNING.changed(gains={"score_power": 1.0})

EMAIL = Genre(
    name="email",
    layout=Layout(_passages, _tidied, _graded),
    weigh=_weigh,
    must_tell=_must_tell,
    tuning=_TUNING,
)
