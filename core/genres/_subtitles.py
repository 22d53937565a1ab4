"""WebVTT and SRT. A sentence may run over several cues, and a cue may have several speakers.

The libraries for these formats do not say where in the file a word stands, which a sentence must know.
"""

import re
from collections.abc import Iterator

import regex

from beamsum.core.genres._genre import between
from beamsum.core.text import Passage, Span, paragraphs

_TIMING = re.compile(r"[ \t]*(?:\d+:)?\d\d?:\d\d[.,]\d{1,3}[ \t]+-->[ \t]+\d")
_START = re.compile(rf"\W{{0,8}}(?:WEBVTT\b|(?:\d+\s+)?{_TIMING.pattern})")
_VOICE = regex.compile(
    r"\s*(?P<change>-|>>|&gt;&gt;)?\s*"
    r"(?:<v(?:\.[\w.-]+)?\s+(?P<name>[^>]+)>"
    r"|(?P<name>\p{Lu}[\p{L}.'’-]*(?: [\p{Lu}\d][\p{L}\d.'’-]*){0,3}):(?!\S))?"
)
_UNNAMED = "?"  # so that a summary does not seem to give these words to the speaker before
_TAG = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_SENTENCE_END = re.compile(r"[.?!。？！][\"”’)]?$")
_LONGEST_UNPUNCTUATED = 200  # characters. Automatic captions have no full stops, so they are cut at a cue


def is_subtitles(text: str) -> bool:
    return bool(_START.match(text))


def cues_in(text: str) -> Iterator[Passage]:
    """Gives the words of the cues, put together into passages that each have one speaker."""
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
