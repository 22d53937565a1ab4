"""Meetings, calls and chats, without their fillers. What counts is discussed at length, or decided."""

import re
from html import unescape

import numpy as np

from beamsum.core.genres._genre import (
    WITHOUT_POSITION,
    Genre,
    capitalized,
    lazily,
    matching,
    with_full_stop,
    without_loose_spaces,
)
from beamsum.core.genres._turns import turns_in
from beamsum.core.numerics import Bools, Floats, scaled
from beamsum.core.text import (
    BOILERPLATE,
    DEPENDENT,
    FRAGMENT,
    STANDS_ALONE,
    Graph,
    Layout,
    fold_word,
    word_set,
)

_NOISES = (
    "inaudible|unintelligible|indistinct|crosstalk|cross-talk|overlapping|laugh|chuckl|cough|sigh|pause|silence"
    "|noise|music|applause|clears throat|background|interruption|phonetic|beep"
)
_MARK = lazily(
    rf"\{{[a-z_ ]+\}}|[\[(<](?:[a-z]+ )?(?:{_NOISES})[^\[\]()<>]{{0,30}}[\])>]|\[[\d:.]+\]|[♪@]+(?!\w)",
    re.IGNORECASE,
)
_SPELLED_OUT = lazily(r"\b(?:[A-Z]_)+")  # T_V_
_HESITATION = r"h+m+|mm+(?: ?- ?hmm+)?|mhm|äh+m?|euh+|eh+m+"
_ENGLISH_HESITATION = r"uh(?: ?- ?huh)?|u+h+m*|u+m+|erm?|ah+|eh|o+h+|huh"  # some are words in other languages
_FILLER, _ENGLISH_FILLER = (
    lazily(rf"(?:, ?)?(?<![\w'’-])(?<!\d )(?:{sounds})(?![\w'’-]),?")
    for sounds in (
        f"(?!HMM?|MM)(?i:{_HESITATION})",
        f"(?!HMM?|MM|UM|ER|OH|AH)(?i:{_HESITATION}|{_ENGLISH_HESITATION})",
    )
)
_ASIDE = lazily(r"(?:^|, ?)(?:you know|I mean|like|you see|sort of|kind of)(?:,|(?=[.?!]$))", re.IGNORECASE)
_RUN_UP = lazily(
    r"^(?:[\s,.;-]|(?:so|and|but|yeah|yep|okay|ok|alright|anyway|I mean)\b(?![-'’]| (?:far|that|much|many)\b)"
    r"|(?:well|right|now|all right|look|sure|hi|hello|hey),)+(?=\w)",
    re.IGNORECASE,
)
_BROKEN_OFF = lazily(r"(?<!\S)(?:[b-hj-z]|th|wh|\w{1,4}-)(?= \w)")  # "the p- the price"
_STAMMER = lazily(r"\b((?:[^\W\d][\w'’]*,? ){1,3})(?:\1)+", re.IGNORECASE)
_DOUBLE_COMMA = lazily(r",(?=\s*[,.?!])")

_WORD = lazily(r"[^\W\d]+(?:['’]\w+)?")
# A sentence with no other words only keeps the talk going.
_SMALL_TALK = word_set("""
    yeah yep yes yup no nope okay ok kay alright all right sure well so and but oh wow cool great good fine
    nice perfect exactly true absolutely definitely indeed course of i see know mean think guess that that's
    it it's is you thank thanks very much a lot sorry excuse me please hello hi hey bye goodbye morning
    afternoon evening everyone everybody there welcome you're problem worries how are have day too got
    sounds lol haha can help today anything else with for calling do what to meet
""")
_LEANS = lazily(r"(?:he|she|it|they|that|this|those|these|because|cause|cuz|which|or)\b", re.IGNORECASE)
_ENDS_IN_THE_AIR = lazily(
    r"(?:,|--|—|\.\.\.|…|\b(?:the|a|an|and|or|but|of|to|that|is|we|I|if|because|so|with|for|in|like|it's))$"
)
_FEWEST_WORDS = 4

_SAYS_NOTHING = """
    yeah yep okay ok alright right oh gonna wanna gotta kinda sorta dunno cuz cause know think thought mean
    guess suppose thing stuff kind sort bit lot actually basically probably obviously definitely anyway sure
    thank please sorry hello hi good great nice want need look see make let come try take put way people
    little point
"""
_DECIDES = lazily(
    r"\b(?:decided?|decision|agreed|concluded?|settled on|action item|(?:go|going|went) (?:with|for)"
    r"|(?:we|I)(?:'ll| will| are going to|'re going to| should| need to| have to| propose| suggest)|let's)\b",
    re.IGNORECASE,
)
_HAS_DECIDED = lazily(
    r"\b(?:(?:we(?:'ve| have)?|it(?:'s| is| was)) (?:all |now )?(?:decided|agreed) (?:on|to|that)"
    r"|(?:we'll|we will|let's) go (?:with|for)|(?:the|our) decision is)\b",
    re.IGNORECASE,
)
_ASKS = lazily(r"\?$")
_IS_PERSONAL = lazily(r"\b(?:I|[Yy]ou|my|me)\b")

# Factors for a sentence's score.
_DECISION = 1.5
_QUESTION = 0.5
_PERSONAL = 0.7
_UNFINISHED = 0.3
_RAMBLING, _LONGEST_CLEAR = 0.3, 45  # for a sentence of more words than that
_ASKED_ABOUT = 2.0  # its speaker is named in the query
# An answer stands among the sentences that have the query's words, and need not have them itself.
_NEIGHBOURS = 15  # sentences on each side
_NEARNESS_FLOOR = 0.01


def _tidied(sentence: str, language: str) -> str:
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


def _graded(sentence: str, words: int, grade: int) -> int:
    """Speech has no headings, and need not end in a full stop."""
    if _SMALL_TALK.issuperset(_WORD.findall(sentence.lower())) and not any(map(str.isdigit, sentence)):
        return BOILERPLATE
    if words < _FEWEST_WORDS or _ENDS_IN_THE_AIR.search(sentence):
        return FRAGMENT
    return DEPENDENT if _LEANS.match(sentence) else STANDS_ALONE


def _weigh(graph: Graph) -> Floats:
    weights: Floats = (
        np.where(matching(graph, _DECIDES), _DECISION, 1.0)
        * np.where(matching(graph, _ASKS), _QUESTION, 1.0)
        * np.where(matching(graph, _IS_PERSONAL), _PERSONAL, 1.0)
        * np.where(_is_finished(graph), 1.0, _UNFINISHED)
        * np.where(graph.words > _LONGEST_CLEAR, _RAMBLING, 1.0)
    )
    if graph.query_text:
        weights *= np.where(_is_asked_about(graph, graph.query_text), _ASKED_ABOUT, 1.0)
    if (relevance := graph.relevance()) is not None:
        fading = np.bartlett(2 * _NEIGHBOURS + 3)[1:-1]
        around = np.convolve(relevance, fading)[_NEIGHBOURS : _NEIGHBOURS + len(relevance)]
        weights *= scaled(around) + _NEARNESS_FLOOR
    return weights


def _is_finished(graph: Graph) -> Bools:
    """Says which sentences the source ends with a mark. `_tidied` may have added one."""
    ends = [(each.document.text, end) for each in graph.articles for end in each.spans[:, 1].tolist()]
    return np.array([text[end - 1] in ".?!。？！" for text, end in ends])


def _is_asked_about(graph: Graph, query: str) -> Bools:
    speakers = [graph.speaker(row) for row in range(len(graph.doc))]
    asked = fold_word(query)
    named = {
        name for name in set(speakers) if name and re.search(rf"\b{re.escape(fold_word(name))}\b", asked)
    }
    return np.array([speaker in named for speaker in speakers])


def _must_tell(graph: Graph) -> list[Bools]:
    return [] if graph.query_text else [matching(graph, _HAS_DECIDED) & ~matching(graph, _ASKS)]


_TUNING = WITHOUT_POSITION.changed(
    concepts={"pair_with_stop_word": 1.0, "query_half_ceiling_at": 0.02},
    gains={"score_power": 0.25, "aside_density": 0.6},
    keyphrases={"depth_power": 0.0},
)

CONVERSATION = Genre(
    name="conversation",
    layout=Layout(turns_in, _tidied, _graded, stop_words=tuple(_SAYS_NOTHING.split())),
    weigh=_weigh,
    must_tell=_must_tell,
    tuning=_TUNING,
)
