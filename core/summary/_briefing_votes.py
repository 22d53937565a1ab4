"""What a story's outlets agree on. Each votes, through its titles and leads, for terms and figures.

The rules that choose by these votes add up signs, each with a weight. The weights were fitted by logistic
regression to model-labelled stories, and then rounded and mended by reading: see docs/measurements.md.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import mul
from statistics import fmean
from typing import NamedTuple

from beamsum.core.numerics import DIGITS
from beamsum.core.text import Claim

Fact = int | str  # a term or a figure

_IN_LEAD = 0.7  # of the vote that a title gives
_HALF_AS_FRESH = timedelta(hours=36)
_BEFORE_A_TURN, _MOST_TURNS = 0.6, 2  # what an article counts for after each turn, and how many count
# A word marks a turn if so many outlets take it up, these shares of all and of those that have written since.
_TO_TURN, _OF_ALL, _OF_LATER = 2, 0.25, 0.5
_FEWEST_TO_AGREE, _SECONDED = 3, 2  # outlets
_OF_THE_FIRST = 0.7  # the share of its weight that the first title loses beside the last
_MOST = 0.6  # of the outlets


def weighed(signs: tuple[float, ...]) -> float:
    """The sum of a named tuple's values, each times its field's default."""
    return round(math.fsum(map(mul, signs, type(signs)())), DIGITS)


def cosine(one: Set[Fact], other: Set[Fact]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other) or 1)


@dataclass(eq=False)
class Ballot:
    """One article's. `outlet` may be unknown, and `lead` has the facts of its first sentences."""

    outlet: str | None
    time: datetime | None
    title: Claim
    lead: frozenset[Fact] = frozenset()


class _Turn(NamedTuple):
    """From this time on, most titles have a word that none had before: "passes", after "to vote"."""

    time: datetime
    word: str
    share: float  # of all the outlets


class Votes:
    """An outlet has one vote for each fact, so that its ten articles are not taken for ten witnesses.

    The vote is less for an old article, and for one from before the story turned, as a preview is. Where
    there is only one outlet, each article votes.
    """

    def __init__(self, ballots: Sequence[Ballot]) -> None:
        has_several = len({ballot.outlet for ballot in ballots}) > 1
        self._voters = {each: each.outlet if has_several and each.outlet else each for each in ballots}
        self.voters = len(set(self._voters.values()))
        self.can_agree = self.voters >= _FEWEST_TO_AGREE
        dated = sorted(((each.time, each) for each in ballots if each.time), key=lambda pair: pair[0])
        self._turns = self._turns_in(dated)
        self.freshness = dict.fromkeys(ballots, 1.0) | self._freshness(dated)
        self._votes: defaultdict[Fact, dict[object, float]] = defaultdict(dict)
        for ballot in ballots if len(ballots) > 1 else ():
            voter, weight = self._voters[ballot], self.freshness[ballot]
            for facts, vote in ((ballot.lead, _IN_LEAD * weight), (ballot.title.facts, weight)):
                for fact in facts:
                    self._votes[fact][voter] = max(self._votes[fact].get(voter, 0), vote)
        self._totals = {fact: math.fsum(votes.values()) for fact, votes in self._votes.items()}
        self._agreed = {fact for fact, votes in self._votes.items() if len(votes) >= _MOST * self.voters}
        self._times = [time for time, _ in dated]
        self._recency = {
            each: self.freshness[each] * (1 - _OF_THE_FIRST * self.share_later(each)) for each in ballots
        }

    def support(self, facts: Iterable[Fact], own: Ballot) -> float:
        """For each of these facts the share of the other outlets that vote for it, added up."""
        voter, totals = self._voters[own], self._totals
        total = math.fsum(totals[fact] - self._votes[fact].get(voter, 0) for fact in facts if fact in totals)
        return total / max(self.voters - 1, 1)

    def agreement(self, facts: Set[Fact], own: Ballot) -> float:
        """How like the other outlets' titles these facts are: the mean cosine to each one's nearest.

        A later title weighs more, since it knows how things turned out.
        """
        nearest: dict[object, tuple[float, float]] = {}
        for ballot, voter in self._voters.items():
            if voter != self._voters[own]:
                near = cosine(facts, ballot.title.facts), self._recency[ballot]
                nearest[voter] = max(nearest.get(voter, near), near)
        return fmean(*zip(*nearest.values(), strict=True)) if nearest else 0

    def share_unseconded(self, facts: Set[Fact]) -> float:
        """Of these facts, those that only one outlet has."""
        return sum(len(self._votes.get(fact, ())) < _SECONDED for fact in facts) / (len(facts) + 1)

    def share_later(self, own: Ballot) -> float:
        """Of the articles, those that came after this one."""
        return (len(self._times) - bisect(self._times, own.time)) / len(self._voters) if own.time else 0

    def count_missing(self, facts: Set[Fact]) -> int:
        """How many of the facts that most outlets have are not among these."""
        return len(self._agreed - facts)

    def share_turned(self, claim: Claim, own: Ballot) -> float:
        """Of the outlets, those that have since taken up a word which this sentence lacks."""
        later = (each for each in self._turns if own.time and own.time < each.time)
        return max((each.share for each in later if each.word not in claim.spellings), default=0)

    def _freshness(self, dated: list[tuple[datetime, Ballot]]) -> dict[Ballot, float]:
        turns = {each.time for each in self._turns}
        return {
            each: _BEFORE_A_TURN ** min(sum(time < turn for turn in turns), _MOST_TURNS)
            / (1 + (dated[-1][0] - time) / _HALF_AS_FRESH)
            for time, each in dated
        }

    def _turns_in(self, dated: list[tuple[datetime, Ballot]]) -> list[_Turn]:
        firsts: dict[str, datetime] = {}
        users, latest = defaultdict(set), {}
        for time, ballot in dated:
            latest[self._voters[ballot]] = time
            for word in ballot.title.words:
                if word.is_content or word.is_figure:
                    firsts.setdefault(word.text, time)
                    users[word.text].add(self._voters[ballot])
        return [
            _Turn(time, word, len(users[word]) / self.voters)
            for word, time in firsts.items()
            if len(users[word]) >= max(_TO_TURN, _OF_ALL * self.voters) and time > dated[0][0]
            if len(users[word]) >= _OF_LATER * sum(last >= time for last in latest.values())
        ]
