"""Finds who says what, in a transcript, a chat or subtitles.

Ana: text        [10:02] Ana: text        Ana (00:01:07): text        <ana> text        Ana  10:02
                                                                                        text
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from beamsum.core.genres._genre import between, lazily
from beamsum.core.text import HEADING, Passage, Span, lines_of, paragraphs, word_set

_TIMING = lazily(r"[ \t]*(?:\d+:)?\d\d?:\d\d[.,]\d{1,3}[ \t]+-->[ \t]+\d")
_START = lazily(rf"\W{{0,8}}(?:WEBVTT\b|(?:\d+\s+)?{_TIMING.pattern})")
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
_WORD = r"(?!\d+:\d)[\p{L}\p{M}\d.'’_&/-]{1,30}+"
# In a name of several words, all but a few small ones have capitals. So "He told us: ..." is no label.
_NAME = (
    rf"[#@]?\p{{L}}(?:{_WORD})?#?"
    rf"(?:,? (?:(?:of|the|for|and|de|van|von|der|la) )*+(?=[\p{{Lu}}\d]){_WORD}){{0,6}}"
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


def _is_subtitles(text: str) -> bool:
    return bool(_START.match(text))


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
        if (
            now != speaker
            or voice["change"]
            or _SENTENCE_END.search(previous)
            or length > _LONGEST_UNPUNCTUATED
        ):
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
    if _is_subtitles(text):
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


def turns_in(text: str) -> Iterator[Passage]:
    """Gives each turn without its label. A line with no label goes on with the turn before it."""
    if _is_subtitles(text):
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
