"""The place, the date and the agency with which a report may open.

How sure a caller must be depends on what a mistake costs. A sure dateline is cut from the text, and so from
every summary. A likely one is skipped by a briefing. A label is only left out of a comparison.
"""

import re

import regex

_NAME = r"\p{Lu}[\p{L}\p{M}.'’-]*"
_PLACE = rf"(?:{_NAME}|\d\d?)"
_AGENCY = r"\((?P<agency>\p{Lu}{2,8}\w{0,6}|Reuters)\)"
_SURE_FORMS = (
    rf"[^()\n!?]{{0,60}}?\({_NAME}(?:[ /]{_NAME}){{0,3}}\)\s*(?:[-–—_]{{1,3}}|:)",  # Oslo (AP) -
    rf"(?:\p{{Lu}}[\p{{Lu}}\p{{M}} .,'’/-]{{2,40}})?{_AGENCY}(?=\s*[\"“]?\p{{Lu}})",  # OSLO (CNN)
    r"\p{Lu}[\p{Lu}\p{M}.'’/ -]{3,30}?"  # OSLO, Norway —
    rf"(?:, ?{_PLACE}(?: {_PLACE}){{0,2}}){{0,2}}(?:\s*(?:[–—]|--+)|\s+[-_](?=\s))",
    r"\p{Lu}\p{Ll}+day, \p{Lu}\p{Ll}+ \d\d?, \d{4}(?= ?\p{Lu}[\p{Ll} ])",  # Monday, May 4, 2020
)
_LIKELY_FORMS = (
    rf"(?P<words>(?:{_NAME},? ){{1,5}}){_AGENCY}",  # Marlow, Ohio (CNN)
    rf"(?:{_NAME},? ){{1,5}}(?:--|—)(?= \p{{Lu}}\w* \p{{Ll}})",  # Ohio, USA --
    r"\p{Lu}\w+, \p{Lu}\w+ [-–](?= )",  # Marlow, Ohio -
    r"\p{L}{4,},? \d\d?\.? \p{L}+ \d{4}(?= \p{Lu}\p{Ll}* \p{Ll})",  # Lundi 2 mars 2026
)
_SURE = regex.compile(rf"(?:{'|'.join(_SURE_FORMS)})\s*(?=[\"“‘'`]*[\p{{Lu}}\d])")
_LIKELY = regex.compile(rf"(?:{'|'.join(_LIKELY_FORMS)})\s*(?=\p{{Lu}})")
# Such as "PORT AVERLY (Wire) - " or "UPDATE: ". The digest's state holds hashes of what follows these.
_LABEL = regex.compile(
    r"""(?: (?P<place>\p{Lu}[\p{Lu}.'’\s]{2,30})(?:,[\w.,'’\s]{2,30})?
            (?:\([^()]{2,30}\))?\s*(?:[-–—]+\s|[–—:])
          | (?P<place>\p{Lu}[\w.,'’\s]{1,40})?\([^()]{2,30}\)\s*[-–—]+
          | \(\p{Lu}\w{1,20}\)
        )\s*(?=[\p{Lu}\p{N}"“'‘])""",
    regex.VERBOSE,
)
# Quick tests, for most texts. Each opens with a set of rare characters, and only then looks around.
_MARK_OF_SURE, _LONGEST_SURE = re.compile(r"[)–—_,-](?:(?<=[)–—_])|(?<=-)-|(?<= -) |(?<=day,) )"), 80
_MARK_OF_LABEL, _LONGEST_LABEL = re.compile(r"[(:–—-](?:(?<!-)| )"), 100


def sure_dateline(text: str, start: int, end: int) -> regex.Match[str] | None:
    """The dateline with which a block of text opens."""
    if not _MARK_OF_SURE.search(text, start, start + _LONGEST_SURE):
        return None
    return _SURE.match(text, end - len(text[start:end].lstrip()), end)


def after_likely_dateline(sentence: str) -> str:
    """A sentence without its dateline or label. A body's own initials are no agency: "Port Board (PB)"."""
    found = _LIKELY.match(sentence)
    if found and not (found["words"] and _initials(found["words"]).endswith(found["agency"])):
        sentence = sentence[found.end() :]
    return split_dateline(sentence)[1]


def split_dateline(text: str) -> tuple[str, str]:
    """The place that a dateline or a label names, which may be empty, and the text after it."""
    label = _MARK_OF_LABEL.search(text, 0, _LONGEST_LABEL) and _LABEL.match(text)
    return (label["place"] or "", text[label.end() :]) if label else ("", text)


def _initials(words: str) -> str:
    return "".join(word[0] for word in words.split())
