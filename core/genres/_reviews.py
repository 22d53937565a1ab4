"""Reviews and short posts. In a group, what matters is the points that many make, on both sides."""

import re
from collections.abc import Sequence

import numpy as np

from beamsum.core.genres._email import gives_only_a_contact, what_the_writer_wants, without_address_aside
from beamsum.core.genres._genre import (
    WITHOUT_POSITION,
    Genre,
    capitalized,
    lazily,
    matching,
    with_full_stop,
    without_loose_spaces,
)
from beamsum.core.numerics import Bools, Floats, Ints
from beamsum.core.text import (
    BOILERPLATE,
    ENGLISH,
    FRAGMENT,
    STANDS_ALONE,
    Graph,
    Layout,
    Passage,
    ascii_words,
)

LONGEST_REVIEW = 2000  # characters

_PRAISE = "|".join(sorted(ENGLISH.praise))
_BLAME = "|".join(sorted(ENGLISH.blame)) + r"|stopped working|too \w+"
_JUDGING_WORDS = ENGLISH.praise | ENGLISH.blame | {"too", "stopped"}
_JUDGEMENT = lazily(
    rf"(?P<negation>\b(?:not|no|never|hardly)\b|n['’]t)?(?(negation)(?: \w+){{0,2}}? )"
    rf"\b(?:(?P<praise>{_PRAISE})|{_BLAME})\b",
    re.IGNORECASE,
)
_VERDICT = lazily(
    rf"\b(?:is|are|was|were|['’]s|works?|very|really|so) (?:\w+ )?(?!best)(?:{_PRAISE}"
    rf"|{_BLAME})\s*(?:[.,!]|and\b|but\b|$)"
    rf"|\b[1-5](?:/5| stars?)\b|★"
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b")
_SECOND_PERSON = re.compile(r"\b[Yy]our?\b")
_RUN_UP = re.compile(r"^(?:[\s,.;:]+|(?:and|but|also|so|plus|however)\b,?(?= ))+", re.IGNORECASE)
_TAGS = re.compile(r"(?<!\s)(?:\s++(?:https?://\S++|#\w++)){1,30}$|^(?:RT )?(?:@\w+:?\s+)+")
_FEWEST_WORDS = 3

_SPLIT_FROM = 0.3  # the smaller side's share of the reviews that take one
# Factors for a sentence's score.
_JUDGES = 2.0
_TELLS_A_STORY = 0.3
_CHARACTERS_PER_JUDGEMENT = 250  # at most


def is_review(text: str) -> bool:
    """Whether a short text gives its writer's verdict."""
    if not _is_short_and_unquoted(text):
        return False
    judgements = sum(map(_JUDGING_WORDS.__contains__, ascii_words(text)))  # at most, and quick to count
    if judgements < (fewest := max(1, len(text) / _CHARACTERS_PER_JUDGEMENT)):
        return False
    judgements = len(_JUDGEMENT.findall(text))
    # "Our export fails" is a ticket.
    return judgements >= fewest and bool(
        _VERDICT.search(text) or (judgements > 1 and _FIRST_PERSON.search(text))
    )


def is_personal_post(text: str) -> bool:
    """Whether a text could be a review, in the company of others."""
    return _is_short_and_unquoted(text) and bool(_FIRST_PERSON.search(text) or _SECOND_PERSON.search(text))


def _is_short_and_unquoted(text: str) -> bool:
    """In news, "I" and words of praise stand in a quotation."""
    return len(text) <= LONGEST_REVIEW and not any(mark in text for mark in ('"', "“", "``"))


def _tidied(sentence: str, language: str) -> str:
    text = _TAGS.sub("", without_address_aside(sentence))
    if language != "en":
        return text
    text = _RUN_UP.sub("", without_loose_spaces(" ".join(text.split())))
    return capitalized(with_full_stop(text))


def _graded(sentence: str, words: int, grade: int) -> int:
    """Every review is about the same thing, so "it" leans on nothing."""
    if grade == BOILERPLATE or gives_only_a_contact(sentence):
        return BOILERPLATE
    return FRAGMENT if words < _FEWEST_WORDS or sentence.endswith(("?", ",", "...", "…")) else STANDS_ALONE


def _sides(graph: Graph) -> Ints:
    """Gives each sentence 1 if it praises, -1 if it blames, and 0 if it does both or neither."""

    def side(sentence: str) -> int:
        sides = {bool(word["praise"]) != bool(word["negation"]) for word in _JUDGEMENT.finditer(sentence)}
        return (True in sides) - (False in sides)

    return np.array([side(graph.text(row)) for row in range(len(graph.doc))])


def _weigh(graph: Graph) -> Floats:
    judges = np.where(matching(graph, _JUDGEMENT), _JUDGES, 1.0)
    return judges * np.where(matching(graph, _FIRST_PERSON), _TELLS_A_STORY, 1.0)


def _must_tell(graph: Graph) -> Sequence[Bools | Floats]:
    """One sentence from each side, the larger first, if opinion is split. A lone review may also ask."""
    sides = _sides(graph)
    camps = sorted((sides > 0, sides < 0), key=lambda camp: -len(np.unique(graph.doc[camp])))
    more, fewer = (len(np.unique(graph.doc[camp])) for camp in camps)
    is_split = fewer and fewer >= _SPLIT_FROM * (more + fewer)
    wants = what_the_writer_wants(graph) if len(graph.articles) == 1 and not graph.query_text else []
    return [*wants, *(camps if is_split else ())]


REVIEWS = Genre(
    name="reviews",
    layout=Layout(lambda text: [Passage([(0, len(text))])], _tidied, _graded),
    weigh=_weigh,
    must_tell=_must_tell,
    by_consensus=True,
    tuning=WITHOUT_POSITION.changed(salience={"centrality_power": 0.6}, keyphrases={"depth_power": 0.0}),
)
