"""Spoken sentences as a reader wants them: without fillers, stammers and the transcriber's marks."""

import re
from html import unescape

from beamsum.core.genres._genre import capitalized, with_full_stop, without_loose_spaces
from beamsum.core.text import BOILERPLATE, DEPENDENT, FRAGMENT, STANDS_ALONE

_NOISES = (
    "inaudible|unintelligible|indistinct|crosstalk|cross-talk|overlapping|laugh|chuckl|cough|sigh|pause|silence"
    "|noise|music|applause|clears throat|background|interruption|phonetic|beep"
)
_MARK = re.compile(
    rf"\{{[a-z_ ]+\}}|[\[(<](?:[a-z]+ )?(?:{_NOISES})[^\[\]()<>]{{0,30}}[\])>]|\[[\d:.]+\]|[♪@]+(?!\w)",
    re.IGNORECASE,
)
_SPELLED_OUT = re.compile(r"\b(?:[A-Z]_)+")  # T_V_
_HESITATION = r"h+m+|mm+(?: ?- ?hmm+)?|mhm|äh+m?|euh+|eh+m+"
_ENGLISH_HESITATION = r"uh(?: ?- ?huh)?|u+h+m*|u+m+|erm?|ah+|eh|o+h+|huh"  # some are words in other languages
_FILLER, _ENGLISH_FILLER = (
    re.compile(rf"(?:, ?)?(?<![\w'’-])(?<!\d )(?:{sounds})(?![\w'’-]),?")
    for sounds in (
        f"(?!HMM?|MM)(?i:{_HESITATION})",
        f"(?!HMM?|MM|UM|ER|OH|AH)(?i:{_HESITATION}|{_ENGLISH_HESITATION})",
    )
)
_ASIDE = re.compile(
    r"(?:^|, ?)(?:you know|I mean|like|you see|sort of|kind of)(?:,|(?=[.?!]$))", re.IGNORECASE
)
_RUN_UP = re.compile(
    r"^(?:[\s,.;-]|(?:so|and|but|yeah|yep|okay|ok|alright|anyway|I mean)\b(?![-'’]| (?:far|that|much|many)\b)"
    r"|(?:well|right|now|all right|look|sure|hi|hello|hey),)+(?=\w)",
    re.IGNORECASE,
)
_BROKEN_OFF = re.compile(r"(?<!\S)(?:[b-hj-z]|th|wh|\w{1,4}-)(?= \w)")  # "the p- the price"
_STAMMER = re.compile(r"\b((?:[^\W\d][\w'’]*,? ){1,3})(?:\1)+", re.IGNORECASE)
_DOUBLE_COMMA = re.compile(r",(?=\s*[,.?!])")

_WORD = re.compile(r"[^\W\d]+(?:['’]\w+)?")
# A sentence with no other words only keeps the talk going.
_SMALL_TALK = frozenset(
    [
        "yeah",
        "yep",
        "yes",
        "yup",
        "no",
        "nope",
        "okay",
        "ok",
        "kay",
        "alright",
        "all",
        "right",
        "sure",
        "well",
        "so",
        "and",
        "but",
        "oh",
        "wow",
        "cool",
        "great",
        "good",
        "fine",
        "nice",
        "perfect",
        "exactly",
        "true",
        "absolutely",
        "definitely",
        "indeed",
        "course",
        "of",
        "i",
        "see",
        "know",
        "mean",
        "think",
        "guess",
        "that",
        "that's",
        "it",
        "it's",
        "is",
        "you",
        "thank",
        "thanks",
        "very",
        "much",
        "a",
        "lot",
        "sorry",
        "excuse",
        "me",
        "please",
        "hello",
        "hi",
        "hey",
        "bye",
        "goodbye",
        "morning",
        "afternoon",
        "evening",
        "everyone",
        "everybody",
        "there",
        "welcome",
        "you're",
        "problem",
        "worries",
        "how",
        "are",
        "have",
        "day",
        "too",
        "got",
        "sounds",
        "lol",
        "haha",
        "can",
        "help",
        "today",
        "anything",
        "else",
        "with",
        "for",
        "calling",
        "do",
        "what",
        "to",
        "meet",
    ]
)
_LEANS = re.compile(r"(?:he|she|it|they|that|this|those|these|because|cause|cuz|which|or)\b", re.IGNORECASE)
_ENDS_IN_THE_AIR = re.compile(
    r"(?:,|--|—|\.\.\.|…|\b(?:the|a|an|and|or|but|of|to|that|is|we|I|if|because|so|with|for|in|like|it's))$"
)
_FEWEST_WORDS = 4


def tidied(sentence: str, language: str) -> str:
    """Keeps every word that carries meaning, "no" and "not" above all."""
    text = _MARK.sub(" ", unescape(sentence) if "&" in sentence else sentence)
    text = _SPELLED_OUT.sub(lambda letters: letters[0].replace("_", ""), text)
    text = without_loose_spaces(" ".join(text.split()))
    text = (_ENGLISH_FILLER if language == "en" else _FILLER).sub(" ", text)
    if language == "en":
        text = _BROKEN_OFF.sub("", _ASIDE.sub(" ", " ".join(text.split())))
        text = _RUN_UP.sub("", _STAMMER.sub(r"\1", " ".join(text.split())))
    text = _DOUBLE_COMMA.sub("", without_loose_spaces(" ".join(text.split()))).lstrip(",. ")
    return capitalized(text if _ENDS_IN_THE_AIR.search(text) else with_full_stop(text))


def graded(sentence: str, words: int, grade: int) -> int:
    """Speech has no headings, and need not end in a full stop."""
    if _SMALL_TALK.issuperset(_WORD.findall(sentence.lower())) and not any(map(str.isdigit, sentence)):
        return BOILERPLATE
    if words < _FEWEST_WORDS or _ENDS_IN_THE_AIR.search(sentence):
        return FRAGMENT
    return DEPENDENT if _LEANS.match(sentence) else STANDS_ALONE
