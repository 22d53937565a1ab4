"""Meetings, chats and subtitles, without their fillers. What counts is discussed at length, or decided.

Ana: text        [10:02] Ana: text        Ana (00:01:07): text        <ana> text        Ana  10:02
                                                                                        text
"""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from itertools import islice

import numpy as np

from beamsum.core.genres._genre import (
    WITHOUT_POSITION,
    Genre,
    between,
    capitalized,
    lazily,
    matching,
    with_full_stop,
    without_loose_spaces,
)
from beamsum.core.numerics import Bools, Floats, scaled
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
    fold_word,
    lines_of,
    paragraphs,
    word_set,
)

# Who says what.

_TIMING = lazily(r"[ \t]*(?:\d+:)?\d\d?:\d\d[.,]\d{1,3}[ \t]+-->[ \t]+\d")
_SUBTITLES = lazily(rf"\W{{0,8}}(?:WEBVTT\b|(?:\d+\s+)?{_TIMING.pattern})")
_VOICE = lazily(
    r"\s*(?P<change>-|>>|&gt;&gt;)?\s*"
    r"(?:<v(?:\.[\w.-]+)?\s+(?P<name>[^>]+)>"
    r"|(?P<name>\p{Lu}[\p{L}.'’-]*(?: [\p{Lu}\d][\p{L}\d.'’-]*){0,3}):(?!\S))?"
)
_UNNAMED = "?"  # so that a summary does not seem to give these words to the speaker before
_TAG = lazily(r"<[^<>]*>|\{\\[^{}]*\}")
_SENTENCE_END = lazily(r"[.?!。？！][\"”’)]?$")
_LONGEST_UNPUNCTUATED = 200  # characters. Automatic captions have no full stops, so they are cut at a cue

_HALF_OF_DAY = r"(?:[AaPp]\.?\s?[Mm]\.?|vorm\.|nachm\.|[fe]m|[صم]|上午|下午|晚上|午前|午後|오전|오후)"
_CLOCK = rf"(?:{_HALF_OF_DAY}\s?)?\d{{1,2}}:\d\d(?::\d\d)?(?:[.,]\d{{1,3}})?(?:\s?{_HALF_OF_DAY}(?!\w))?"
_DAY = r"\d{1,4}\u200f?[/.-] ?\d\d?\u200f?[/.-] ?\d{1,4}\.?"
_TIME = rf"[\[(]?(?:{_DAY},?[ T])?{_CLOCK}Z?(?: ?[-–] ?{_CLOCK})?[\])]?"
# A messenger's export dates each line, in its user's locale. The name may be anything, such as a number.
_UNSEEN = "\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069"
_MOMENT = r"[^\[\]\n\d]{0,12}\d\d?[:.]\d\d(?:[:.]\d\d)?[^\[\]\n\d:]{0,16}?"
_EXPORTED = lazily(
    rf"[{_UNSEEN}]*(?:\[[{_UNSEEN}]*{_DAY}{_MOMENT}\]|{_DAY}{_MOMENT} [-–]) "
    rf"(?:[~\s{_UNSEEN}]*(?P<name>[^:\n\"“]{{1,40}}?)[{_UNSEEN}]*:(?: |$))?"
)
# What stands for a picture or a deleted message. Phones of Apple put a mark of direction before it.
_PLACEHOLDER = lazily(
    r"(?i)(?:[^\n\u200e]{1,100}\.\w{3,4}[^\n\u200e]{0,40})?\u200e[^\n]*"
    r"|(?:<[^<>\n]{1,60}>|null|\S+\.\w{3,4} \([^()]{1,30}\)|(?:image|video|audio|sticker|gif) omitted"
    r"|this message was deleted|you deleted this message|missed (?:voice|video) call)\.?"
)
_EDITED = lazily(r"\s*\u200e?<[\w ]+ [\w .]+>\s*$")  # such as <This message was edited>
_NAME_WORD = r"(?!\d+:\d)[\p{L}\p{M}\d.'’_&/-]{1,30}+"
# In a name of several words, all but a few small ones have capitals. So "He told us: ..." is no label.
_NAME = (
    rf"[#@]?\p{{L}}(?:{_NAME_WORD})?#?"
    rf"(?:,? (?:(?:of|the|for|and|de|van|von|der|la) )*+(?=[\p{{Lu}}\d]){_NAME_WORD}){{0,6}}"
)
_ROLE = r"(?: ?\((?:[^()\n]|\([^()\n]{1,60}\)){1,120}+\))?"
_BOLD = r"[*_]{0,2}"
_FORMS = (
    rf"{_BOLD}(?P<name>{_NAME}){_ROLE}(?: {_TIME})?{_BOLD}(?: ?:{_BOLD}(?!\S)|：)",
    r"<(?P<name>[\p{L}\d_|-]{1,30})> ",
    rf"\[(?P<name>{_NAME})\]:? ",
    rf"(?P<name>{_NAME}),?[ \t]+{_TIME}[ \t]*$",
)
_LABEL = lazily(rf"[ \t{_UNSEEN}]*(?:[-*] |>> ?)?(?:{_TIME}[ \t]*(?:[-–|:][ \t]*)?)?(?:{'|'.join(_FORMS)})")
_LABEL_MARKS = ":：<["  # every form has one
_ANY_LABEL = lazily(r"(?P<name>[^:\s][^:]{0,79}): ")
_BARE_TIME = lazily(rf"[ \t]*(?:{_TIME}[ \t]*$|(?=\[){_TIME})")
_LINES_LOOKED_AT = 40
_LONGEST_PREAMBLE_LINE = 12  # words. A longer line before the first turn is an article's introduction
_MOST_PREAMBLE_LINES = 8
_LINES_PER_TURN = 4  # at most, on average
_LABEL_CHARACTERS = 200
# Forms and notes label their lines too.
_FIELDS = word_set("""
    agenda aim aims attendees author background bcc caption cc conclusion conclusions cons date debug
    description error example from http https image info location method methods name note notes objective
    objectives participants photo place present price pros purpose rating re read related results sent
    source sources status step subject summary time tip title to update updated venue video warning watch
""")
_END_MARK = lazily(r"[.?!。？！]\W*$")


def _cues_in(text: str) -> Iterator[Passage]:
    """Gives the words of the cues, put together into passages that each have one speaker.

    The libraries for WebVTT and SRT do not say where in the file a word stands, which a sentence must know.
    """
    spans: list[Span] = []
    speaker, previous, length = None, "", 0
    for start, end in _spoken_lines(text):
        line = _TAG.sub("", text[start:end]).strip()
        if line == previous:  # automatic captions show each line twice
            continue
        voice = _VOICE.match(text, start, end)
        assert voice
        now = voice["name"] or (speaker and _UNNAMED if voice["change"] else speaker)
        is_complete = _SENTENCE_END.search(previous) or length > _LONGEST_UNPUNCTUATED
        if now != speaker or voice["change"] or is_complete:
            yield Passage(spans, speaker, is_one_block=True)
            spans, length = [], 0
        spans += between(_TAG, text, voice.end(), end)
        spans.append((end, min(end + 1, len(text))))  # the line end, which parts two words
        speaker, previous, length = now, line, length + len(line)
    yield Passage(spans, speaker, is_one_block=True)


def _spoken_lines(text: str) -> Iterator[Span]:
    """Leaves out the header, notes and styles, and each cue's number and times."""
    for lines in paragraphs(text):
        timings = [place for place, (start, end) in enumerate(lines) if _TIMING.match(text, start, end)]
        for place in range(timings[0] + 1, len(lines)) if timings else ():
            is_number = place + 1 in timings and text[slice(*lines[place])].strip().isdigit()
            if place not in timings and not is_number:
                yield lines[place]


def is_conversation(text: str) -> bool:
    """Whether a text is turns from its start. An article with an interview in it opens with prose."""
    if _SUBTITLES.match(text):
        return True
    if not any(map(text.__contains__, _LABEL_MARKS)):
        return False
    speakers: list[str] = []
    lines = finished = 0
    for start, end in islice(lines_of(text), _LINES_LOOKED_AT):
        if label := _label_at(text, start, end):
            speakers.append(label["name"])
            finished += bool(_END_MARK.search(text, max(start, end - 4), end))
        elif _dated(text, start, end):
            continue
        elif not speakers and (lines >= _MOST_PREAMBLE_LINES or _is_prose(text[start:end])):
            return False
        lines += 1
    turns = Counter(speakers)
    if len(turns) < 2 or lines > _LINES_PER_TURN * len(speakers) + _MOST_PREAMBLE_LINES:
        return False
    speak_again = len(speakers) - len(turns)
    return 4 * speak_again >= len(speakers) or finished == len(speakers) == lines <= _MOST_PREAMBLE_LINES


def _turns_in(text: str) -> Iterator[Passage]:
    """Gives each turn without its label. A line with no label goes on with the turn before it."""
    if _SUBTITLES.match(text):
        yield from _cues_in(text)
        return
    speaker, opening = None, 0
    lines = list(lines_of(text))
    any_labels = [_ANY_LABEL.match(text, start, end) for start, end in lines]
    all_have_labels = all(any_labels)  # so whatever stands before a colon is a speaker
    for (start, end), any_label in zip(lines, any_labels, strict=True):
        label = _label_at(text, start, end)
        notice = not label and _dated(text, start, end)  # such as that somebody has joined
        label = label or (any_label if all_have_labels and not notice else None)
        if label or notice:
            yield _turn(text, opening, start, speaker, None if speaker else HEADING)  # a title, or who came
        if label:
            speaker, opening = label["name"].strip("#@") or label["name"], label.end()
            opening = end if _PLACEHOLDER.fullmatch(text[opening:end].rstrip()) else opening
        elif notice:
            opening = end
        elif time := _BARE_TIME.match(text, start, end):
            yield _turn(text, opening, start, speaker)
            opening = time.end()
    yield _turn(text, opening, len(text), speaker)


def _turn(text: str, start: int, end: int, speaker: str | None, grade: int | None = None) -> Passage:
    edited = _EDITED.search(text, max(start, end - _LABEL_CHARACTERS), end)
    return Passage([(start, edited.start() if edited else end)], speaker, grade)


def _dated(text: str, start: int, end: int) -> re.Match[str] | None:
    may_be = text[start : start + 4].lstrip("[\ufeff\u200e\u200f")[:1].isdigit()
    return _EXPORTED.match(text, start, end) if may_be else None


def _label_at(text: str, start: int, end: int) -> re.Match[str] | None:
    head = text[start : min(end, start + _LABEL_CHARACTERS)]
    if dated := _dated(text, start, end):
        return dated if dated["name"] and dated["name"].lower() not in _FIELDS else None
    if not (":" in head or "：" in head or head.lstrip()[:1] in "<["):  # as most lines of prose have none
        return None
    label = _LABEL.match(text, start, end)
    return label if label and label["name"].lower().split()[-1] not in _FIELDS else None


def _is_prose(line: str) -> bool:
    return len(line.split(maxsplit=_LONGEST_PREAMBLE_LINE)) > _LONGEST_PREAMBLE_LINE and ":" not in line[:20]


# How speech is tidied, graded and weighed.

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


CONVERSATION = Genre(
    name="conversation",
    layout=Layout(_turns_in, _tidied, _graded, stop_words=tuple(_SAYS_NOTHING.split())),
    weigh=_weigh,
    must_tell=_must_tell,
    tuning=WITHOUT_POSITION.changed(
        concepts={"pair_with_stop_word": 1.0, "query_half_ceiling_at": 0.02},
        gains={"score_power": 0.25, "aside_density": 0.6},
        keyphrases={"depth_power": 0.0},
    ),
)
