"""Meetings, calls and chats. What matters is what is discussed at length, and what is decided."""

import re

import numpy as np

from beamsum.core.genres._genre import WITHOUT_POSITION, Genre, matching
from beamsum.core.genres._speech import graded, tidied
from beamsum.core.genres._turns import turns_in
from beamsum.core.matrices import Graph
from beamsum.core.numerics import Bools, Floats, scaled
from beamsum.core.text import Layout, fold_word

_SAYS_NOTHING = """
    yeah yep okay ok alright right oh gonna wanna gotta kinda sorta dunno cuz cause know think thought mean
    guess suppose thing stuff kind sort bit lot actually basically probably obviously definitely anyway sure
    thank please sorry hello hi good great nice want need look see make let come try take put way people
    little point
"""
_DECIDES = re.compile(
    r"\b(?:decided?|decision|agreed|concluded?|settled on|action item|(?:go|going|went) (?:with|for)"
    r"|(?:we|I)(?:'ll| will| are going to|'re going to| should| need to| have to| propose| suggest)|let's)\b",
    re.IGNORECASE,
)
_HAS_DECIDED = re.compile(
    r"\b(?:(?:we(?:'ve| have)?|it(?:'s| is| was)) (?:all |now )?(?:decided|agreed) (?:on|to|that)"
    r"|(?:we'll|we will|let's) go (?:with|for)|(?:the|our) decision is)\b",
    re.IGNORECASE,
)
_ASKS = re.compile(r"\?$")
_IS_PERSONAL = re.compile(r"\b(?:I|[Yy]ou|my|me)\b")

# Factors for a sentence's score.
_DECISION = 1.5
_QUESTION = 0.5
_PERSONAL = 0.7
_BROKEN_OFF = 0.3
_RAMBLING, _LONGEST_CLEAR = 0.3, 45  # for a sentence of more words than that
_ASKED_ABOUT = 2.0  # its speaker is named in the query
# An answer stands among the sentences that have the query's words, and need not have them itself.
_NEIGHBOURS = 15  # sentences on each side
_NEARNESS_FLOOR = 0.01


def _weigh(graph: Graph) -> Floats:
    weights: Floats = (
        np.where(matching(graph, _DECIDES), _DECISION, 1.0)
        * np.where(matching(graph, _ASKS), _QUESTION, 1.0)
        * np.where(matching(graph, _IS_PERSONAL), _PERSONAL, 1.0)
        * np.where(_is_finished(graph), 1.0, _BROKEN_OFF)
        * np.where(graph.words > _LONGEST_CLEAR, _RAMBLING, 1.0)
    )
    if graph.query_text:
        weights *= np.where(_is_asked_about(graph, graph.query_text), _ASKED_ABOUT, 1.0)
    if (relevance := graph.relevance()) is not None:
        fading = np.bartlett(2 * _NEIGHBOURS + 3)[1:-1]
        around = np.convolve(relevance, fading)[_NEIGHBOURS : _NEIGHBOURS + len(relevance)]
        weights *= scaled(around) + _NEARNESS_FLOOR
    return weights


def _is_finished(graph: Graph) -> Bools:
    """Says which sentences the source ends with a mark. `tidied` may have added one."""
    ends = [(each.document.text, end) for each in graph.articles for end in each.spans[:, 1].tolist()]
    return np.array([text[end - 1] in ".?!。？！" for text, end in ends])


def _is_asked_about(graph: Graph, query: str) -> Bools:
    speakers = [graph.speaker(row) for row in range(len(graph.doc))]
    asked = fold_word(query)
    named = {
        name for name in set(speakers) if name and re.search(rf"\b{re.escape(fold_word(name))}\b", asked)
    }
    return np.array([speaker in named for speaker in speakers])


def _must_tell(graph: Graph) -> list[Bools]:
    return [] if graph.query_text else [matching(graph, _HAS_DECIDED) & ~matching(graph, _ASKS)]


_TUNING = WITHOUT_POSITION.changed(
    concepts={"pair_with_stop_word": 1.0, "query_half_ceiling_at": 0.02},
    gains={"score_power": 0.25, "aside_density": 0.6},
    keyphrases={"depth_power": 0.0},
)

CONVERSATION = Genre(
    name="conversation",
    layout=Layout(turns_in, tidied, graded, stop_words=tuple(_SAYS_NOTHING.split())),
    weigh=_weigh,
    must_tell=_must_tell,
    tuning=_TUNING,
)
