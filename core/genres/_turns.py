"""Finds who says what, in a transcript or a chat.

Ana: text        [10:02] Ana: text        Ana (00:01:07): text        <ana> text        Ana  10:02
                                                                                        text
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import regex

from beamsum.core.genres._subtitles import cues_in, is_subtitles
from beamsum.core.text import HEADING, Passage, lines_of

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?[Mm]\.?)?"
_TIME = rf"[\[(]?(?:\d{{1,4}}[/.-]\d\d?[/.-]\d{{1,4}},?[ T])?{_CLOCK}Z?(?: ?[-–] ?{_CLOCK})?[\])]?"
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
_LABEL = regex.compile(rf"[ \t]*(?:[-*] |>> ?)?(?:{_TIME}[ \t]*(?:[-–|:][ \t]*)?)?(?:{'|'.join(_FORMS)})")
_LABEL_MARKS = ":：<["  # every form has one
_ANY_LABEL = regex.compile(r"(?P<name>[^:\s][^:]{0,79}): ")
_BARE_TIME = re.compile(rf"[ \t]*(?:{_TIME}[ \t]*$|(?=\[){_TIME})")
_LINES_LOOKED_AT = 40
_LONGEST_PREAMBLE_LINE = 12  # words. A longer line before the first turn is an article's introduction
_MOST_PREAMBLE_LINES = 8
_LINES_PER_TURN = 4  # at most, on average
_LABEL_CHARACTERS = 200
# Forms and notes label their lines too.
_FIELDS = frozenset(
    [
        "from",
        "to",
        "cc",
        "bcc",
        "subject",
        "date",
        "sent",
        "re",
        "title",
        "name",
        "time",
        "location",
        "venue",
        "place",
        "attendees",
        "participants",
        "present",
        "agenda",
        "note",
        "notes",
        "update",
        "updated",
        "source",
        "sources",
        "photo",
        "image",
        "caption",
        "video",
        "watch",
        "read",
        "related",
        "example",
        "warning",
        "error",
        "info",
        "debug",
        "tip",
        "step",
        "pros",
        "cons",
        "price",
        "rating",
        "status",
        "summary",
        "description",
        "author",
        "http",
        "https",
        "background",
        "methods",
        "method",
        "results",
        "conclusion",
        "conclusions",
        "objective",
        "objectives",
        "aim",
        "aims",
        "purpose",
    ]
)
_END_MARK = re.compile(r"[.?!。？！]\W*$")


def is_conversation(text: str) -> bool:
    """Whether a text is turns from its start. An article with an interview in it opens with prose."""
    if is_subtitles(text):
        return True
    if not any(map(text.__contains__, _LABEL_MARKS)):
        return False
    speakers: list[str] = []
    lines = finished = 0
    for start, end in islice(lines_of(text), _LINES_LOOKED_AT):
        if label := _label_at(text, start, end):
            speakers.append(label["name"])
            finished += bool(_END_MARK.search(text, max(start, end - 4), end))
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
    if is_subtitles(text):
        yield from cues_in(text)
        return
    speaker, opening = None, 0
    lines = list(lines_of(text))
    any_labels = [_ANY_LABEL.match(text, start, end) for start, end in lines]
    all_have_labels = all(any_labels)  # so whatever stands before a colon is a speaker
    for (start, end), any_label in zip(lines, any_labels, strict=True):
        if label := _label_at(text, start, end) or (any_label if all_have_labels else None):
            yield Passage([(opening, start)], speaker, None if speaker else HEADING)  # a title, or who came
            speaker, opening = label["name"].strip("#@") or label["name"], label.end()
        elif time := _BARE_TIME.match(text, start, end):
            yield Passage([(opening, start)], speaker)
            opening = time.end()
    yield Passage([(opening, len(text))], speaker)


def _label_at(text: str, start: int, end: int) -> regex.Match[str] | None:
    head = text[start : min(end, start + _LABEL_CHARACTERS)]
    if not (":" in head or "：" in head or head.lstrip()[:1] in "<["):  # as most lines of prose have none
        return None
    label = _LABEL.match(text, start, end)
    return label if label and label["name"].lower().split()[-1] not in _FIELDS else None


def _is_prose(line: str) -> bool:
    return len(line.split(maxsplit=_LONGEST_PREAMBLE_LINE)) > _LONGEST_PREAMBLE_LINE and ":" not in line[:20]
