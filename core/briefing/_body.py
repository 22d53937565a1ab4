"""What follows the lead: a run of its own article's sentences, and facts that only other articles have."""

from itertools import islice

from beamsum.core.briefing._borrowing import facts_of_others, is_background
from beamsum.core.briefing._dossier import Dossier
from beamsum.core.briefing._facts import belongs, contradicts, retells
from beamsum.core.briefing._junk import is_junk
from beamsum.core.briefing._lines import Line
from beamsum.core.briefing._references import dangles
from beamsum.core.briefing._required import required_beside
from beamsum.core.briefing._stale import is_stale

_LONGEST_GAP = 4  # sentences; after so many that add nothing, the article's news has run out
# Word for word, another article's sentence must be worth this many times the run's next,
_HOME_ADVANTAGE = 2.0
_LEAST_YIELD = 0.2  # and this share of the lead
_AFTER_A_GAP = 2  # witnesses that a sentence needs if the run must leap to it, and has enough already
_ENOUGH = 0.5  # with this share of the budget used, no sentence is sought out only to fill it
_MOST_SENTENCES = 40  # so that the time is bounded for any budget


def compose(lead: Line, dossier: Dossier) -> list[Line]:
    """The briefing that opens with this sentence, and has as many of the required ones as fit."""
    run, borrowed = [lead], []
    room = dossier.draft.room - lead.cost
    for line in map(dossier.line, required_beside(lead, dossier)):
        if line.cost <= room:
            borrowed.append(line)
            room -= line.cost
    others = facts_of_others(lead, dossier)
    while len(chosen := run + borrowed) < _MOST_SENTENCES:
        has_enough = dossier.draft.room - room >= _ENOUGH * dossier.draft.allowed
        own = _next_in_run(run, borrowed, dossier, room, has_enough)
        other = _best_of(others, chosen, dossier, room, has_enough)
        known = dossier.concepts(chosen)
        if other and (
            not own or _yield(other, known, dossier) > _HOME_ADVANTAGE * _yield(own, known, dossier)
        ):
            borrowed.append(other)
            room -= other.cost
        elif own:
            run.append(own)
            room -= own.cost
        else:
            break
    return run + borrowed


def _yield(line: Line, known: frozenset[int], dossier: Dossier) -> float:
    """What a sentence adds to the known concepts, for each of its words."""
    return dossier.gain(line, known) / max(len(line.words), 1)


def _next_in_run(
    run: list[Line], borrowed: list[Line], dossier: Dossier, room: int, has_enough: bool
) -> Line | None:
    """The next sentence of the lead's article that adds something."""
    last = run[-1]
    has_enough = has_enough or (len(dossier.reports) == 1 and len(run) > 1)  # nothing can vouch for a leap
    following = list(islice(last.report.prose(last.index + 1), _LONGEST_GAP))
    for place, line in enumerate(following):
        if line.cost > room or is_junk(line):
            continue
        is_a_leap = not all(map(is_junk, following[:place]))
        if is_a_leap and has_enough and not dossier.is_borne_out(line, _AFTER_A_GAP):
            continue
        if line.index != last.index + 1:
            line = line.without_connective
        if _adds(line, run + borrowed, dossier) and not dangles(line, run):
            return line
    return None


def _best_of(
    lines: list[Line], chosen: list[Line], dossier: Dossier, room: int, has_enough: bool
) -> Line | None:
    """Of other articles' sentences, the one that adds most for its length."""
    fitting = [line for line in lines if line.cost <= room]
    if has_enough:
        fitting = [line for line in fitting if is_background(line, dossier)]
    known, least = dossier.concepts(chosen), _LEAST_YIELD * _yield(chosen[0], frozenset(), dossier)
    yields = {line: _yield(line, known, dossier) for line in fitting}
    fitting = sorted((line for line in fitting if yields[line] >= least), key=lambda line: -yields[line])
    return next(
        (
            line
            for line in fitting
            if _adds(line, chosen, dossier) and not dangles(line, chosen, borrowed=True)
        ),
        None,
    )


def _adds(line: Line, chosen: list[Line], dossier: Dossier) -> bool:
    """Whether it is a fact of the story that still holds, and that the reader has not had."""
    return (
        not retells(line, chosen, dossier)
        and not is_junk(line)
        and belongs(line, chosen, dossier)
        and not contradicts(line, chosen)
        and not dossier.draft.was_told(line.row)
        and not is_stale(line, chosen[0], dossier)
    )
