"""Sentences that stand in an article but are no part of its story."""

import re

from beamsum.core.summary._briefing_lines import Line, once_per_line
from beamsum.core.text import DEPENDENT, HEADING, Claim, gist_of

_LONGEST_CAPTION = 3  # sentences before their credit
_LONGEST_HEADING = 8  # words

_CREDIT = re.compile(r"^\(.*(?:/|\bvia\b|[Pp]hoto).*\)\W*$|\b(?:[Pp]hoto|[Ii]mage|[Cc]redit|Getty)\b")
_BYLINE_OF_A_PICTURE = re.compile(r"\(?[A-Z][\w .'-]{3,40}/ ?[A-Z][\w /-]{1,40}\)?")  # "Ada Voss / Agency"
# A caption says what its picture shows, in the present tense, and when and where it was taken.
_SHOWN = re.compile(
    r"\b(?:is|are) (?:seen|shown|pictured) (?:in|at|on|near|outside|during|\w+ing)\b"
    r"|\b(?:left|right|center|centre)\)"
)
_SHIRT_NUMBER = re.compile(r"[A-Z][a-z]+ \(\d\d?\) [a-z]")
_FULL_DATE = re.compile(
    r"(?:day,? |, )(?:[A-Z][a-z]+\.? \d\d?,|\d\d? [A-Z][a-z]+) \d{4}(?:,? (?:in|at|near) [^.]{2,60})?\.?$"
)
_PAST_OR_FUTURE = re.compile(r"\b(?:was|were|has|have|had|will|said|says)\b")
_HANDLE = re.compile(r"\(@\w+\)|pic\.twitter|://t\.co/|A post shared by")
_SIGNATURE = re.compile(rf"(?:[—–-] ?[^()]{{0,50}})?(?:{_HANDLE.pattern})")
_OPENS_A_QUOTATION = re.compile(r"(?<!\S)['‘]\w")
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|us|[Yy]ou|[Yy]our)\b")
_ABOUT_THE_PAGE = re.compile(
    r"\b(?:originally (?:appeared|published)|appeared first on|[Tt]his (?:article|story|post|page)"
    r"|(?i:see|watch|read|check|listen)\b.*\b(?:above|below|here)[.:]$"
    r"|(?:video|photo|image|picture|chart|map|tweet)s? (?:above|below))"
)
_DESCRIBES_SOMEONE = re.compile(r"(?!The )((?:[A-Z][\w.'’-]+ ){2,3})is (?:an?|\w+['’]s) ")
_NO_COMMENT = re.compile(r"(?:\bnot|n['’]t) (?:\w+ ){0,3}(?:re(?:ply|spond|turn)|reached)\b.*\bcomment\b")


@once_per_line
def is_junk(line: Line) -> bool:
    """Whether a sentence is a caption, an embedded post, the page's own talk, or no whole sentence."""
    return (
        line.grade > DEPENDENT
        or _is_caption(line)
        or _is_embedded_post(line)
        or _is_on_the_author(line)
        or _speaks_to_the_reader(line)
        or bool(_NO_COMMENT.search(line.text))
        or line.text.endswith(":")
        or _is_half_a_quotation(line)
        or gist_of(line.text) == line.report.gist_of_title
    )


def turns_away(line: Line) -> bool:
    """Whether the article may leave its story here: with an "In other news", or under a heading."""
    before = line.before
    under_heading = (
        before is not None
        and before.grade == HEADING
        and len(before.text.split()) <= _LONGEST_HEADING
        and not line.opens_article
    )
    return under_heading or line.text.startswith(line.lists.digressions)


def is_in_a_digression(line: Line) -> bool:
    """Whether its paragraph turns away, and has no name of the article's title or first sentence."""
    first = line
    while not first.opens_paragraph and first.before and line.index - first.index < _LONGEST_CAPTION:
        first = first.before
    names = first.claim.names | line.claim.names
    return turns_away(first) and bool(names) and names.isdisjoint(line.report.subject)


def _is_caption(line: Line) -> bool:
    text = line.text
    if _SHOWN.search(text) or _SHIRT_NUMBER.search(text):
        return True
    if _FULL_DATE.search(text) and not _PAST_OR_FUTURE.search(text) and line.index < _LONGEST_CAPTION:
        return True
    return _precedes_a_credit(line)


def _precedes_a_credit(line: Line) -> bool:
    """Whether its paragraph ends, a sentence or two later, by saying who took a picture."""
    following = line.after
    if following is not None and not line.index and _BYLINE_OF_A_PICTURE.fullmatch(following.text):
        return True
    for _ in range(_LONGEST_CAPTION):
        if following is None or following.opens_paragraph:
            return False
        if following.grade > DEPENDENT and _CREDIT.search(following.text):
            return True
        following = following.after
    return False


def _is_embedded_post(line: Line) -> bool:
    """Whether it is someone's words without quotation marks: a handle follows it, or a colon announces it."""
    before, after = line.before, line.after
    is_signed = after is not None and after.grade > DEPENDENT and bool(_SIGNATURE.match(after.text))
    is_announced = (
        before is not None and before.text.endswith(":") and before.is_tensed and len(before.words) > 1
    )
    return (is_signed or is_announced or bool(_HANDLE.search(line.text))) and not line.names_a_speaker


def _is_half_a_quotation(line: Line) -> bool:
    if line.text.endswith((".'", ".’")):
        return not _OPENS_A_QUOTATION.search(line.text)
    return not line.own_voice.strip() and line.text.endswith(".")


def _is_on_the_author(line: Line) -> bool:
    """Whether the article opens by describing someone whom its title does not name."""
    described = _DESCRIBES_SOMEONE.match(line.text)
    if described is None or line.index >= _LONGEST_CAPTION or not line.report.title:
        return False
    return Claim(described[1], line.language).terms.isdisjoint(line.report.headline.terms)


def _speaks_to_the_reader(line: Line) -> bool:
    own_words = line.own_voice
    is_personal = line.language == "en" and bool(_PERSONAL.search(own_words)) and not line.names_a_speaker
    return (
        is_personal
        or own_words.rstrip().endswith(("?", "!", "？", "！"))
        or bool(_ABOUT_THE_PAGE.search(own_words))
    )
