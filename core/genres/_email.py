"""E-mail and tickets. What matters is the problem at the start of a thread, and how it ended."""

import re
from collections.abc import Iterator

import numpy as np

from beamsum.core.genres._genre import Genre, capitalized, has_a_sign, in_own_voice, matching, with_full_stop
from beamsum.core.genres._mail_lines import (
    DISCLAIMER,
    EARLIER,
    FORWARDED,
    GREETING,
    HEADER,
    SIGN_OFF,
    WROTE,
    Kind,
    sorted_lines,
)
from beamsum.core.genres._tuning import DEFAULT_TUNING
from beamsum.core.numerics import Bools, Floats
from beamsum.core.text import BOILERPLATE, DEPENDENT, FRAGMENT, HEADING, STANDS_ALONE, Graph, Layout, Passage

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
# Each is looked for only in a text that has its key, since searching is slow.
_EARLIER_MESSAGES = {
    "\n>": WROTE,
    "wrote:": re.compile(r"^On [^\n]*(?:\d:\d\d|@)[^\n]*\s*wrote:", re.MULTILINE),  # news gives no clock time
    "From:": re.compile(r"^From: .+\r?\n(?:Sent|Date|To): ", re.MULTILINE),
    "Original Message": EARLIER,
    "orwarded message": FORWARDED,
}
_DISCLAIMER_KEYS = ("ecipient", "in error", "ddressee", "onfidential", "rivileged", "the sender")
_FEWEST_WORDS = 3


def is_email(text: str, is_report: bool) -> bool:
    """Headers or a quoted message are proof. So are a greeting, a sign-off or a disclaimer, outside news."""
    opening = text[:_OPENING].lstrip().splitlines()
    if opening and HEADER.match(opening[0]) and any(map(HEADER.match, opening[1:])):
        return True
    if has_a_sign(text, _EARLIER_MESSAGES):
        return True
    if opening and GREETING.match(opening[0]):
        return len(text) <= _LONGEST_BARE_NOTE or _is_signed(text)
    return not is_report and _is_signed(text)


def quotes_a_message(text: str) -> bool:
    """Whether a text has lines that start with ">". That is a reply, unless it is Markdown."""
    return text.startswith("> ") or "\n> " in text


def _is_signed(text: str) -> bool:
    ending = text[-_ENDING:]
    short = [line.strip() for line in ending.splitlines()[1:] if 0 < len(line) < _LONGEST_SIGN_OFF]
    if any(SIGN_OFF.match(line) or line == "--" or line.startswith("Sent from my") for line in short):
        return True
    return any(key in ending for key in _DISCLAIMER_KEYS) and bool(DISCLAIMER.search(ending))


def _passages(text: str) -> Iterator[Passage]:
    """Quoted text is told only if the writer has added nothing, and even then after any other message."""
    runs = list(sorted_lines(text))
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
    greeting = GREETING.match(sentence)
    rest = sentence[greeting.end() :] if greeting else ""
    sentence = capitalized(rest) or sentence
    lead_in = sentence.endswith(":") and _LEAD_IN.fullmatch(" ".join(sentence.split()))
    # With its colon it would count as a heading, but in a ticket it often states the problem.
    return with_full_stop(lead_in[1] if lead_in and _PROBLEM.search(sentence) else sentence)


def _graded(sentence: str, words: int, grade: int) -> int:
    """Mail is terse, and often asks."""
    if grade == BOILERPLATE or _COURTESY.fullmatch(sentence) or DISCLAIMER.search(sentence):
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
