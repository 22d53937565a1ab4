"""Whether a sentence adds a fact to the story, and whether it is out of date."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from beamsum.core.summary._briefing_references import leans
from beamsum.core.summary._briefing_story import StoryIndex
from beamsum.core.text import HEADING, Claim, Comparison, Figure, Line, Report, Word, once_per_line

# A sentence retells the briefing if this share of its terms is there already. Another writer uses other
# words for the same fact, so less will do between articles.
_KNOWN_IN_RUN, _KNOWN_ACROSS = 0.6, 0.5
# It also does if it has this share of one chosen sentence's terms,
_ECHO_IN_RUN, _ECHO_ACROSS, _FEWEST_ECHOED = 0.45, 0.4, 3
# if this share of its own is in what other articles of the day wrote for the chosen sentences,
_KNOWN_IN_OTHER_WORDS = 0.7
# or if it has this share, and only figures that were given.
_KNOWN_WITH_FIGURES = 0.3
_SMALL_COUNTS = {"1", "2"}  # they are in too many sentences to mark a fact
_FIRM_LINK = 2  # terms that tie a sentence to a text
_LONGEST_HEADING = 8  # words
_LONGEST_DIGRESSION = 3  # sentences

_DAYS_IN_A_WEEK = 7
_SAME_SUBJECT = 3  # terms
_OPENING = 3  # sentences in which an article gives its main figures


def retells(line: Line, chosen: list[Line], story: StoryIndex) -> bool:
    """Whether it mostly says what the chosen sentences have said."""
    if any(_echoes(line, each) for each in chosen):
        return True
    if any(story.draft.index().rewords(line.row, each.row) for each in chosen):
        return True
    if _gives_only_known_figures(line, chosen) and _share_known(line, chosen) >= _KNOWN_WITH_FIGURES:
        return True
    if line.tells_its_title_again and chosen[0].tells_its_title_again and line.figures <= chosen[0].figures:
        return True
    if all(each.report is line.report for each in chosen):
        # A writer goes on about the same people and things, so those do not count.
        said = {word.term for word in line.claim.content[1:]} - line.claim.names
        new = said.difference(*(each.terms for each in chosen))
        has_new_figure = bool(line.figures.difference(*(each.figures for each in chosen)))
        return not has_new_figure and len(said) - len(new) >= _KNOWN_IN_RUN * len(said)
    rewordings = [
        other
        for each in chosen
        for other in story.witnesses(each)
        if each.report is not line.report and not other.report.is_past_beside(each.report)
    ]
    return (
        _share_known(line, chosen) >= _KNOWN_ACROSS
        or _share_known(line, chosen + rewordings) >= _KNOWN_IN_OTHER_WORDS
    )


def contradicts(line: Line, chosen: list[Line]) -> bool:
    """Whether it gives another figure than a chosen sentence of another article does, for the same thing."""
    return any(
        Comparison(each.claim, line.claim).changes_a_figure
        for each in chosen
        if each.report is not line.report
    )


def belongs(line: Line, chosen: list[Line], story: StoryIndex) -> bool:
    """Whether it is on the story: it connects to what is told, or other articles bear it out."""
    if line.opens_article and chosen[0].is_title and chosen[0].report is line.report:
        return True  # a standfirst need share no word with its title
    subject = line.report.headline.terms.union(*(each.terms for each in chosen))
    links = line.terms & subject
    if _turns_away(line):
        return len(links) >= _FIRM_LINK and bool(line.claim.names & subject)
    if not any(each.report is line.report and each.index + 1 == line.index for each in chosen):
        is_on_the_lead = len(line.report.headline.terms & chosen[0].terms) >= _SAME_SUBJECT
        is_a_main_figure = is_on_the_lead and bool(line.claim.counts) and line.place < _OPENING
        return (
            len(links) >= _FIRM_LINK - is_a_main_figure
            or _has_a_name_of(line, chosen)
            or story.is_borne_out(line)
        )
    if links or leans(line) or _links_to_its_article(line, _FIRM_LINK) or story.is_borne_out(line):
        return True
    brings_in_others = bool(line.claim.names) or line.words[0].text in ("a", "an")
    return line.is_tensed and not brings_in_others


def _turns_away(line: Line) -> bool:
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
    while not first.opens_paragraph and first.before and line.index - first.index < _LONGEST_DIGRESSION:
        first = first.before
    names = first.claim.names | line.claim.names
    return _turns_away(first) and bool(names) and names.isdisjoint(line.report.subject)


def is_on_its_article(line: Line) -> bool:
    """Whether it has a term of its title or of its article's other sentences. A promotion has none."""
    title = line.report.headline.terms
    return not title or bool(line.terms & title) or _links_to_its_article(line, 1)


def _has_a_name_of(line: Line, chosen: list[Line]) -> bool:
    return any(line.terms & each.claim.names for each in chosen)


def _links_to_its_article(line: Line, fewest: int) -> bool:
    """Whether so many of its terms are in the other sentences of its article's top."""
    links: set[int] = set()
    for other in line.report.top():
        if other.row != line.row:
            links |= line.terms & other.terms
        if len(links) >= fewest:
            return True
    return False


def _gives_only_known_figures(line: Line, chosen: list[Line]) -> bool:
    """Whether it has a count, and the reader has had them all. "Of the $5 billion" only points back."""
    counts = {figure.text for figure in line.claim.counts} - _SMALL_COUNTS
    if not counts:
        return False
    counts -= {word.text for before, of, word in _triples(line) if (before.text, of.text) == ("of", "the")}
    return bool(counts) and not counts.difference(*(each.figures for each in chosen))


def _share_known(line: Line, known: list[Line]) -> float:
    """The share of its terms and figures that these sentences have."""
    terms = line.terms.difference(*(each.terms for each in known))
    figures = line.figures.difference(*(each.figures for each in known))
    return 1 - (len(terms) + len(figures)) / max(len(line.terms) + len(line.figures), 1)


def _echoes(line: Line, other: Line) -> bool:
    shared = len(line.terms & other.terms) + len(line.figures & other.figures)
    share = _ECHO_IN_RUN if line.report is other.report else _ECHO_ACROSS
    if shared >= _FEWEST_ECHOED and (_side_phrases(line) - _referred_to(line)) & _side_phrases(other):
        return True
    return shared >= max(_FEWEST_ECHOED, share * (len(other.terms) + len(other.figures)))


@once_per_line
def _side_phrases(line: Line) -> set[tuple[int, int]]:
    """Its pairs of terms that are neither a name nor the subject, which a title shows. They mark one fact."""
    title = line.report.headline.terms
    return {
        (first.term, second.term)
        for first, second in pairwise(line.claim.content)
        if title and not (first.is_capital or second.is_capital) and not {first.term, second.term} <= title
    }


def _referred_to(line: Line) -> set[tuple[int, int]]:
    """The pairs that follow a "the", as in "the rebel group", and so point back without telling again."""
    return {(first.term, second.term) for before, first, second in _triples(line) if before.text == "the"}


def _triples(line: Line) -> Iterator[tuple[Word, Word, Word]]:
    return zip(line.words, line.words[1:], line.words[2:], strict=False)


def is_stale(line: Line, lead: Line, story: StoryIndex) -> bool:
    """Whether a later article replaces it, or its "today" would be taken for another day."""
    written, told, latest = line.report.time, lead.report.time, story.reports[-1].time
    if written and told and misleads(line.claim, written, told):
        return True
    if not written or not latest or written >= latest:
        return False
    return (
        (written.date() != latest.date() and _names_a_relative_day(line.claim))
        or _has_an_old_figure(line, story)
        or story.is_replaced(line)
        or line.report in story.second_hand_and_answered
    )


def misleads(claim: Claim, written: datetime, read: datetime) -> bool:
    """Whether its "yesterday", "on Monday" or "next month" would be taken for another time."""
    if written.date() == read.date():
        return False
    if _names_a_relative_day(claim):
        return True
    if abs((read - written).days) >= _DAYS_IN_A_WEEK and any(
        word.is_time and word.text.endswith("day") for word in claim.words
    ):
        return True
    relative = claim.lists.this_last_next
    if relative.isdisjoint(claim.spellings):
        return False
    words = [word.text for word in claim.words]
    beside = {word for pair in pairwise(words) if not relative.isdisjoint(pair) for word in pair}
    periods = zip(claim.lists.periods, _periods(written), _periods(read), strict=False)
    return any(then != now and not beside.isdisjoint(names) for names, then, now in periods)


def may_be_overtaken(line: Line, lead: Line, story: StoryIndex) -> bool:
    """Whether it previews what the lead tells, or is from an earlier day and may no longer be so.

    What had already happened stays true, but that shows only where the language lists its tenses.
    """
    if line.looks_ahead and line.report.is_older_than(lead.report) and not lead.looks_ahead:
        return True
    if not line.report.is_past_beside(lead.report):
        return False
    voice = {word.text for word in line.own_words}
    if not line.lists.future or not voice.isdisjoint(line.lists.future):
        return True
    is_told_again = any(not each.report.is_past_beside(lead.report) for each in story.witnesses(line))
    return not is_told_again and not voice.isdisjoint(line.lists.present)


def _names_a_relative_day(claim: Claim) -> bool:
    return not claim.lists.relative_days.isdisjoint(claim.spellings)


def _periods(time: datetime) -> tuple[object, ...]:
    """Its day, week, month and year."""
    return time.date(), time.isocalendar()[:2], (time.year, time.month), time.year


def _has_an_old_figure(line: Line, story: StoryIndex) -> bool:
    """Whether a later article opens with another figure in its place, and none since then gives it again."""
    figures = line.claim.counts
    for report in reversed(story.reports):
        if not figures or not line.report.is_older_than(report):
            break
        figures = [figure for figure in figures if figure.text not in report.figures]
        if any(_is_replaced(figure, line, report) for figure in figures):
            return True
    return False


def _is_replaced(old: Figure, line: Line, later: Report) -> bool:
    def new_in(claim: Claim) -> list[Figure]:
        return [figure for figure in claim.counts if figure.text not in line.report.figures]

    # A title has room for the main figure alone, so two titles' figures count the same thing.
    if any(old.text == figure.text for figure in line.report.headline.counts) and new_in(later.headline):
        return True
    return any(
        len(claim.terms & line.terms) >= _SAME_SUBJECT and any(map(old.counts_the_same_as, new_in(claim)))
        for claim in (later.headline, *(each.claim for each in later.top(_OPENING)))
    )
