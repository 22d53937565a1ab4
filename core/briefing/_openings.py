"""The sentence with which one article tells its news, and how well it is put."""

import re

from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._facts import is_on_its_article
from beamsum.core.briefing._junk import is_junk
from beamsum.core.briefing._lines import Line, Report
from beamsum.core.briefing._references import dangles, opens_with_a_known_thing, shortens_a_name_of
from beamsum.core.briefing._stale import is_stale
from beamsum.core.claims import words_of

_DEPTH = 5  # an article has told its news within so many sentences
_NEARLY_AS_APT = 0.6  # of a later sentence's title terms; with so many, an earlier one opens the article
_OF_ITS_TITLE, _FEWEST_OF_TITLE = 0.25, 2  # the share of a title's terms that its news has, and their number

_SETS_A_SCENE = re.compile(r"(?:When|While|If|Although|Though|[A-Z][a-z]+ing (?=[a-z]|\w+['’]s))[^,]*,")


def opening(report: Report, dossier: Dossier) -> Line | None:
    """The first sentence that tells an article's news and needs nothing before it. A teaser does not."""
    lines = list(report.top(_DEPTH))
    first = next(filter(_is_of_the_story, lines), None)

    def can_open(line: Line) -> bool:
        return (
            _is_of_the_story(line)
            and (line is first or not opens_with_a_known_thing(line.without_connective))
            and _can_open(line.without_connective, dossier)
        )

    aptness = {line: shared_with_title(line.without_connective) for line in lines}
    best = next(filter(can_open, sorted(lines, key=lambda line: -aptness[line])), None)
    if best is None:
        return None
    nearly_as_apt = (line for line in lines if aptness[line] >= _NEARLY_AS_APT * aptness[best])
    return next(line for line in nearly_as_apt if line is best or can_open(line)).without_connective


def _is_of_the_story(line: Line) -> bool:
    return not is_junk(line) and is_on_its_article(line)


def best_put(openings: list[Line]) -> list[Line]:
    """Those that read as a lead. A demand that none of them meets is waived."""
    openings = list(filter(_comes_to_the_point, openings)) or openings
    openings = list(filter(_is_as_written, openings)) or openings
    return [line for line in openings if not shortens_a_name_of(line, openings)] or openings


def _comes_to_the_point(line: Line) -> bool:
    """Whether it does more than set a scene, as "Heading into the final, she was tired" does."""
    scene = _SETS_A_SCENE.match(line.text) if line.language == "en" else None
    return not scene or any(word.is_time for word in words_of(line.text[scene.end() :], "en"))


def _is_as_written(line: Line) -> bool:
    """Whether its writer put it first, and did not count on the title to say what "the tanker" is."""
    above = line.above
    is_first = all(map(is_junk, above)) or above[0].text == line.text  # a page may show its lead twice
    return is_first and not opens_with_a_known_thing(line)


def shared_with_title(line: Line) -> int:
    return len(line.terms & line.report.headline.terms)


def tells_its_title(line: Line) -> bool:
    """Whether it has the news that its title names. With no title, only the first sentence is trusted to."""
    title = line.report.headline.terms
    if len(title) < _FEWEST_OF_TITLE:
        return line.opens_article
    return shared_with_title(line) >= max(_OF_ITS_TITLE * len(title), _FEWEST_OF_TITLE)


def _can_open(line: Line, dossier: Dossier) -> bool:
    """Whether it fits, stands alone, still holds and has not been told."""
    draft = dossier.draft
    return (
        line.cost <= draft.room
        and line.is_tensed
        and not dangles(line, [])
        and not draft.was_told(line.row)
        and not is_stale(line, line, dossier)
    )
