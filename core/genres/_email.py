"""E-mail, tickets and reviews of one writer: what is wrong, what the writer wants, and how a thread ended."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from beamsum.core.genres._genre import (
    ADDRESS_PATTERN,
    Genre,
    capitalized,
    in_own_voice,
    lazily,
    matching,
    with_full_stop,
)
from beamsum.core.genres._mail_lines import DISCLAIMER, GREETING, Kind, sorted_lines
from beamsum.core.genres._tuning import DEFAULT_TUNING
from beamsum.core.numerics import Bools, Floats
from beamsum.core.text import BOILERPLATE, DEPENDENT, FRAGMENT, HEADING, STANDS_ALONE, Graph, Layout, Passage

_TAIL = r"(?:(?!\b(?:but|however|because|although|fixing|resolving)\b)[^.!?\d]){0,50}"
_COURTESY = lazily(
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
_FAULT = lazily(
    r"(?i)\b(?:error|fail\w*|cannot|can['’]?t|unable|broken?|crash\w*|down|issue|problem|wrong|missing|stuck"
    r"|twice|stopped|slow|drops|times? out|late|lost|leak\w*|damaged|cracked|faulty|instead of|too \w+|sadly"
    r"|unfortunately|(?:over)?charged|billed|(?:not|never|\w+n['’]t|no longer) (?:\w+ )?"
    r"(?:work|arriv|receiv|authori|open|load|show|c[ao]me|deliver)\w*)\b"
)
_NEGATION = lazily(r"(?i)\b(?:not|never|\w+n['’]t)\b")
_MONEY = lazily(
    r"(?i)(?:[$€£¥₹]|\b(?:usd|eur|gbp)) ?\d|\d ?(?:[$€£円元]|(?:usd|eur|gbp|kr|dollars?|euros?|pounds?)\b)"
)
_REQUEST = lazily(
    r"(?i)\b(?:please|pls|kindly|bitte|por favor|veuillez|merci de|(?:can|could|would|will) (?:you|some\w+)"
    r"|(?:I|we)(?:['’]d| would) (?:\w+ )?(?:like|love|prefer|appreciate|be grateful)"
    r"|(?:I|we) (?:\w+ly |just |still |now )?(?:want|need|expect|demand|request|wish|require|insist)"
    r"|(?:I['’]m|I am|we['’]re|we are) (?:claim|request|ask|writing to)\w*"
    r"|how (?:do|can) (?:I|we)|(?:great|helpful|nice) if|(?:someone|somebody|you) (?:needs? to|must))\b"
    r"|(?:^|[.!?] )(?:either |just )?(?:need|refund|cancel|delete|remove|send|fix|replace|stop|close|reset)"
    r" (?!is\b|was\b|of\b)"
)
_QUESTION = re.compile(r"[?？]$")
_PHONE = r"(?<![\w#])\+?\(?\d{2,5}\)?[ .-]\d{3,4}[\d .-]*\d|\+\d{8}"
_PHONE_OR_ADDRESS = lazily(f"{ADDRESS_PATTERN}|{_PHONE}")
_CONTACT = lazily(
    r"(?i)\b(?:reach(?:ed)?\b|contact(?:ed)?\b|(?:call|ring|e-?mail|write to|reply to|text) (?:me|us)\b"
    r"|registered (?:under|with|to)|(?:e-?mail|address|phone|mobile|tel|my number)(?: number)?(?: is|:))"
    r"|^\W*\S+@\S+$"
)
_CHANGE = lazily(r"(?i)\b(?:chang|updat|new|old|correct)")
_ADDRESS_ASIDE = lazily(rf" ?[(<\[](?:mailto:)?{ADDRESS_PATTERN}[)>\]]")
_FIRST_PERSON = re.compile(r"\b(?:[Ii]|[Mm][ye]|[Ww]e|[Oo]ur)\b")
_ASKS_THE_READER = re.compile(r"\byou\b[^.?]{0,200}\?")
_QUOTATION = re.compile(r"""["“][^"“”]*["”]?|``.*?(?:''|$)""")
_OUTCOME = lazily(
    r"\b(?:fixed|resolved|solved|restored|refunded|replaced|renewed|deployed|rolled back|approved"
    r"|confirmed|agreed"
    r"|cancell?ed|closing|closed|(?:works|working|runs|running|goes through) (?:again|now|fine)|now works"
    r"|caused by|(?:root|the) cause|turned out)\b",
    re.IGNORECASE,
)
# A line that leads in to a log or a list. Its group is what it says itself, in five words or more.
_LEAD_IN = lazily(
    r"(?!(?:here|below|see|steps|how|what)\b)((?:\S+ ){4,}?\S+?)(?:,? (?:(?:with|like) this|as follows))?:",
    re.IGNORECASE,
)
_LONGEST_TICKET = 1500  # characters of a text that only its request shows to be one
_OPENING = 200  # characters in which a ticket's writer speaks of themselves, as no reporter does
_CUED = 3.0  # a factor for the score of a sentence about a problem, a request or an outcome
_FEWEST_WORDS = 3


def is_ticket(text: str) -> bool:
    """Whether a short text asks something of its reader, though it has no greeting."""
    if len(text) > _LONGEST_TICKET or not _FIRST_PERSON.search(_QUOTATION.sub("", text[:_OPENING])):
        return False
    own = _QUOTATION.sub("", text)
    asks = "?" in own and any(cue.search(own) for cue in (_FAULT, _MONEY, _NEGATION, _ASKS_THE_READER))
    return asks or bool(_REQUEST.search(own))


def gives_only_a_contact(sentence: str) -> bool:
    """Tells a sentence such as "You can reach me at …", which a summary must not pass on."""
    if not (("@" in sentence or any(map(str.isdigit, sentence))) and _PHONE_OR_ADDRESS.search(sentence)):
        return False
    return bool(_CONTACT.search(sentence)) and not any(
        cue.search(sentence) for cue in (_FAULT, _MONEY, _CHANGE)
    )


def without_address_aside(sentence: str) -> str:
    return _ADDRESS_ASIDE.sub("", sentence) if "@" in sentence else sentence


def _trouble(graph: Graph) -> Floats:
    """How surely each sentence tells what is wrong. A sum that is disputed counts most."""
    is_negated, is_fault = matching(graph, _NEGATION), matching(graph, _FAULT)
    trouble: Floats = is_negated / 2 + is_fault + matching(graph, _MONEY) * (1.0 + (is_fault | is_negated))
    return trouble


def what_the_writer_wants(graph: Graph) -> list[Floats]:
    """One sentence on what is wrong and one that asks, for a `Genre.must_tell`. A bare "not" comes second."""
    trouble, wish = _trouble(graph), 2.0 * matching(graph, _REQUEST) + matching(graph, _QUESTION)
    trouble = np.where(wish == wish.max(initial=0), trouble / 4, trouble) if wish.any() else trouble
    return [trouble, wish] if trouble.max(initial=0) >= 1 else [wish, trouble * wish.any()]


def _passages(text: str) -> Iterator[Passage]:
    """Quoted text is told only if the writer has added nothing, and even then after any other message."""
    runs = list(sorted_lines(text))
    own = " ".join(
        text[start:end].strip() for kind, lines in runs if kind is Kind.OWN for start, end in lines
    )
    says_something = any(map(str.isalnum, _COURTESY.sub("", own)))
    grades = {Kind.QUOTED: BOILERPLATE if says_something else HEADING, Kind.FRAME: BOILERPLATE}
    return (Passage(lines, grade=grades.get(kind)) for kind, lines in runs)


def _tidied(sentence: str, language: str) -> str:
    sentence = without_address_aside(sentence)
    greeting = GREETING.match(sentence)
    rest = sentence[greeting.end() :] if greeting else ""
    sentence = capitalized(rest) or sentence
    lead_in = sentence.endswith(":") and _LEAD_IN.fullmatch(" ".join(sentence.split()))
    # With its colon it would count as a heading, but in a ticket it often states the problem.
    return with_full_stop(
        lead_in[1] if lead_in and (_FAULT.search(sentence) or _NEGATION.search(sentence)) else sentence
    )


def _graded(sentence: str, words: int, grade: int) -> int:
    """Mail is terse, and often asks."""
    if grade == BOILERPLATE or _COURTESY.fullmatch(sentence) or DISCLAIMER.search(sentence):
        return BOILERPLATE
    if gives_only_a_contact(sentence):
        return BOILERPLATE
    if words > 1 and sentence.istitle():  # such as "Steps To Reproduce"
        return HEADING
    if grade == FRAGMENT or sentence.endswith("?"):
        return STANDS_ALONE if words >= _FEWEST_WORDS else FRAGMENT
    return in_own_voice(sentence, words, grade)


def _weigh(graph: Graph) -> Floats:
    return np.where((_trouble(graph) > 0) | matching(graph, _OUTCOME) | matching(graph, _REQUEST), _CUED, 1.0)


def _must_tell(graph: Graph) -> Sequence[Bools | Floats]:
    """In a thread: the first message's problem, and the latest outcome or else the last message."""
    is_prose = graph.grades <= DEPENDENT
    messages = np.unique(graph.doc[is_prose])
    if graph.query_text or len(messages) < 2:
        return [] if graph.query_text else what_the_writer_wants(graph)
    first = is_prose & (graph.doc == messages[0])
    trouble = _trouble(graph)
    problem = first * trouble if trouble[first].any() else first
    later = is_prose & ~first
    news = later & (matching(graph, _OUTCOME) | (trouble > 0))
    latest = graph.doc == graph.doc[news if news.any() else later].max()
    outcome = latest & later & matching(graph, _OUTCOME)
    return [problem, outcome if outcome.any() else latest & later]


EMAIL = Genre(
    name="email",
    layout=Layout(_passages, _tidied, _graded),
    weigh=_weigh,
    must_tell=_must_tell,
    tuning=DEFAULT_TUNING.changed(gains={"score_power": 1.0}),
)
