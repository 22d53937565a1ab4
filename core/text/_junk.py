"""The one answer to why a sentence is no part of its article's story.

What is surely junk was found when the text was read, and has the grade of boilerplate. The rest is likely
junk, by its form or by its neighbours.
"""

import re
from collections.abc import Callable, Iterable

from beamsum.core.text._claim import Claim, gist_of
from beamsum.core.text._grades import DEPENDENT
from beamsum.core.text._junk_rules import Junk, doubtful_forms
from beamsum.core.text._language import ENGLISH
from beamsum.core.text._line import Line, once_per_line

_LONGEST_CAPTION = 3  # sentences before their credit
_LONGER_THAN_GIST = 2  # times, at most, that a sentence is. This spares most sentences their gist

_BYLINE_OF_A_PICTURE = re.compile(r"\(?[A-Z][\w .'-]{3,40}/ ?[A-Z][\w /-]{1,40}\)?")  # "Ada Voss / Agency"
_OPENS_A_QUOTATION = re.compile(r"(?<!\S)['‘]\w")


def why_junk(line: Line, among: Iterable[Junk] = tuple(Junk)) -> Junk | None:
    """Gives the reason for which a sentence is junk, if it is one of these."""
    sure, forms = line.report.article.junk.get(line.index), doubtful_forms(line.lists)
    if sure is not None and sure in among:
        return sure
    for reason in among:
        has_form = reason in forms and forms[reason].search(line.own_voice)
        if has_form or (reason in _BY_CONTEXT and _BY_CONTEXT[reason](line)):
            return reason
    return None


@once_per_line
def is_junk(line: Line) -> bool:
    return why_junk(line) is not None


def _is_a_fragment(line: Line) -> bool:
    if line.grade > DEPENDENT or line.text.endswith(":"):
        return True
    if line.text.endswith((".'", ".’")):  # half of a quotation
        return not _OPENS_A_QUOTATION.search(line.text)
    return not line.own_voice.strip() and line.text.endswith(".")


def _is_a_caption(line: Line) -> bool:
    """Whether it dates a scene, or its paragraph ends a sentence or two later with a picture's credit."""
    if line.place < _LONGEST_CAPTION and line.lists.dated_scene.search(line.text):
        return True
    following = line.after
    if following is not None and not line.place and _BYLINE_OF_A_PICTURE.fullmatch(following.text):
        return True
    for _ in range(_LONGEST_CAPTION):
        if following is None or following.opens_paragraph:
            return False
        if why_junk(following, [Junk.PICTURE_CREDIT]):
            return True
        following = following.after
    return False


def _is_a_picture_credit(line: Line) -> bool:
    patterns = line.lists.picture_credit, ENGLISH.picture_credit
    return line.grade > DEPENDENT and any(pattern.search(line.text) for pattern in patterns)


def _is_a_post(line: Line) -> bool:
    """Whether it is someone's words without quotation marks: a handle follows it, or a colon announces it."""
    before, after = line.before, line.after
    is_signed = after is not None and line.report.article.junk.get(after.index) is Junk.POST
    is_announced = before and before.text.endswith(":") and before.is_tensed and len(before.words) > 1
    return bool(is_signed or is_announced) and not line.names_a_speaker


def _is_on_the_author(line: Line) -> bool:
    """Whether the article opens by describing someone whom its title does not name."""
    described = line.lists.describes_someone.match(line.text)
    if described is None or line.place >= _LONGEST_CAPTION or not line.report.title:
        return False
    return Claim(described[1], line.language).terms.isdisjoint(line.report.headline.terms)


def _is_to_the_reader(line: Line) -> bool:
    return line.is_personal or line.own_voice.rstrip().endswith(("?", "!", "？", "！"))


def _is_its_title(line: Line) -> bool:
    gist = line.report.gist_of_title
    return bool(gist) and len(line.text) < _LONGER_THAN_GIST * len(gist) and gist_of(line.text) == gist


_BY_CONTEXT: dict[Junk, Callable[[Line], bool]] = {
    Junk.FRAGMENT: _is_a_fragment,
    Junk.CAPTION: _is_a_caption,
    Junk.PICTURE_CREDIT: _is_a_picture_credit,
    Junk.POST: _is_a_post,
    Junk.AUTHOR: _is_on_the_author,
    Junk.TO_THE_READER: _is_to_the_reader,
    Junk.TITLE: _is_its_title,
}
