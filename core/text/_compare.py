"""The one comparison of two sentences: a repeat, a correction, or another fact.

Words cannot show that two different verbs mean the same. So only a sentence that adds nothing is a retelling:
between a repeat told and news lost, nothing is lost.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

from beamsum.core.text._claim import Claim, Word, name_runs, number_terms

_ONE_FACT = 0.6  # the share of the longer one's terms that two sentences have in common
_IN_PLACE = 0.5  # the share of the two sentences' words that a frame keeps in order

SMALL_EDIT = 2  # terms that each of two sentences has alone; with more, one is a rewording of the other
_MOST_BETWEEN = 4  # words between two names or figures that change places

_MOST_EDITS = 3  # such as a name, a figure and a day; with more, one sentence is a rewording of the other
_LONGEST_SLOT = 4  # words of a name or a figure, with what goes with it

_reading = attrgetter("words", "place", "language", "unread")  # all that a claim has from its sentence


@dataclass(frozen=True)
class _Edit:
    """The words that are taken out at one place, and those that are put in. Either may be none."""

    old: list[Word]
    new: list[Word]

    @property
    def is_substitution(self) -> bool:
        return bool(self.old and self.new)

    @property
    def swaps_nouns(self) -> bool:
        return any(word.is_noun for word in self.old) and any(word.is_noun for word in self.new)


class Change(Enum):
    NONE = auto()  # a retelling
    CORRECTION = auto()  # both cannot hold: a negation, a figure, a hedge or who did what has changed
    SUBJECT = auto()  # it has other names, or says otherwise of another thing
    WORDING = auto()  # it has other words, which may or may not mean something else


class Comparison:
    """How a new sentence relates to an old one. Callers ask what they need, and each answer is kept.

    Attributes:
        shared: The number of terms that both have.
        lost, gained: The terms that only the old one has, and only the new one.
    """

    def __init__(self, old: Claim, new: Claim) -> None:
        self.old, self.new = old, new
        self.lost, self.gained = old.terms - new.terms, new.terms - old.terms
        self.shared = len(old.terms) - len(self.lost)

    @property
    def is_on_one_fact(self) -> bool:
        """Whether they have most of their terms in common."""
        longer = self.shared + max(len(self.lost), len(self.gained))
        return self.shared > 0 and self.shared >= _ONE_FACT * longer

    @property
    def is_small_edit(self) -> bool:
        """Whether each has only a term or two of its own."""
        return max(len(self.lost), len(self.gained)) <= SMALL_EDIT

    @property
    def swaps_one_term(self) -> bool:
        return len(self.lost) == len(self.gained) == 1

    @cached_property
    def change(self) -> Change:
        """What the new sentence changes, if the two are on one thing."""
        old, new = self.old, self.new
        if _reading(old) == _reading(new):
            return Change.NONE  # as between most sentences of near copies
        has_other_names = bool(old.names & self.lost and new.names & self.gained)
        if has_other_names or _differ(old.place, new.place) or _differ(old.labels, new.labels):
            return Change.SUBJECT
        if self.contradicts:
            return Change.SUBJECT if self._has_another_subject() else Change.CORRECTION
        is_reworded = _adds(old, new) or _alters_a_particle(old, new) or _drops_a_qualifier(old, new)
        return Change.WORDING if is_reworded or self._alters_a_small_word() else Change.NONE

    @property
    def repeats(self) -> bool:
        return not self.gained and self.change is Change.NONE

    @property
    def corrects(self) -> bool:
        """Whether they are on one fact, and cannot both hold."""
        return self.is_on_one_fact and self.change is Change.CORRECTION

    @property
    def amends(self) -> bool:
        """Whether the new one is the old with just one figure, negation or hedge changed."""
        has_its_words = not (self.lost or self.gained) and self.old.times == self.new.times
        return has_its_words and len(self._edits) == 1 and self.change is Change.CORRECTION

    @property
    def contradicts(self) -> bool:
        """Whether a negation, a hedge, a day, a figure, a small word or who did what has changed."""
        old, new = self.old, self.new
        return (
            old.negated != new.negated
            or old.hedges != new.hedges
            or _differ(old.times, new.times)
            or self.changes_a_figure
            or _has_the_opposite(old, new)
            or self._swaps_roles()
        )

    @property
    def changes_a_figure(self) -> bool:
        """Whether they give different figures for the same thing."""
        old, new = self.old.figures, self.new.figures
        kept = {figure.text for figure in old} & {figure.text for figure in new}
        return any(
            before.counts_the_same_as(after)
            for before in old
            for after in new
            if before.text not in kept and after.text not in kept
        )

    @cached_property
    def contrasts(self) -> bool:
        """Whether they say nearly the same words of another figure, name or subject, or one is negated.

        A summary treats such sentences as it does any two that are unlike.
        """
        old, new, has_its_terms = self.old, self.new, not (self.lost or self.gained)
        has_own_particulars = _has_new_particular(old, new) and _has_new_particular(new, old)
        if self.is_small_edit and (has_own_particulars or self.flips_negation):
            return True
        edits = self._edits
        if self._has_few_edits() and all(edit.is_substitution for edit in edits):
            swaps_nouns = (self.is_small_edit or len(edits) == 1) and any(edit.swaps_nouns for edit in edits)
            if has_own_particulars or swaps_nouns:
                return True
        longest = max((max(len(edit.old), len(edit.new)) for edit in edits), default=0)
        if not (has_its_terms or (self._has_few_edits() and longest <= _LONGEST_SLOT)):
            return False
        # Where the terms are the same, what differs is a word such as "he" or "she".
        return has_own_particulars or self.change is Change.CORRECTION or (has_its_terms and not self.repeats)

    @property
    def adds_a_fact(self) -> bool:
        """Whether the new one has a figure, a name, a negation or a subject that the old one lacks.

        In the frame of the old one, any other word that it brings is a fact too.
        """
        old, new = self.old, self.new
        if _has_new_particular(old, new) or self.flips_negation or self.contrasts:
            return True
        if self.is_small_edit and _has_a_noun_among(new, self.gained) and _has_a_noun_among(old, self.lost):
            return True
        return self._has_few_edits() and not self.repeats

    @property
    def flips_negation(self) -> bool:
        """Whether just one of them has a negation."""
        return bool(self.old.negated) != bool(self.new.negated)

    @cached_property
    def _edits(self) -> list[_Edit]:
        """In reading order, or none if the two have no frame in common. Neutral words do not count.

        A rewording moves a sentence's parts about. A writer who leaves most in place means what is changed.
        """
        old, new = self.old.frame, self.new.frame
        if 2 * len(old.bag & new.bag) < _IN_PLACE * (len(old.bag) + len(new.bag)):  # in any order
            return []
        matcher = SequenceMatcher(None, old.keys, new.keys, autojunk=False)
        opcodes = matcher.get_opcodes() if matcher.ratio() >= _IN_PLACE else ()
        return [_Edit(old.words[a:b], new.words[c:d]) for tag, a, b, c, d in opcodes if tag != "equal"]

    def _has_few_edits(self) -> bool:
        return 0 < len(self._edits) <= _MOST_EDITS

    def _has_another_subject(self) -> bool:
        """Whether just one noun is another, as in "for adults" and "for children", and is no figure's own."""
        return self.swaps_one_term and any(
            edit.swaps_nouns
            and not any(word.is_figure for word in edit.old)
            and len(edit.old) == len(edit.new)
            for edit in self._edits
        )

    def _swaps_roles(self) -> bool:
        """Whether two things change sides of the same words: "Rovers beat United", "from 5 to 3"."""
        links = _links(self.old)
        if any((right, between, left) in links for left, between, right in _links(self.new) - links):
            return True
        if self.lost or self.gained:
            return False
        return _exchanges_two_nouns(self.old, self.new) or sum(edit.swaps_nouns for edit in self._edits) > 1

    def _alters_a_small_word(self) -> bool:
        """Whether a word in the same frame has another inflection, or has given way to another.

        This needs no word list, and so finds "fermera" for "a fermé", and "für" for "gegen".
        """
        old, new = self.old, self.new
        put_in = {word.text for edit in self._edits if edit.is_substitution for word in edit.new}
        if put_in - old.spellings:  # the others have only moved
            return True
        if [word.term for word in old.content] != [word.term for word in new.content]:
            return False
        pairs = zip(old.content, new.content, strict=True)
        if any(a.text != b.text and a.text[:2] == b.text[:2] for a, b in pairs):  # a synonym starts otherwise
            return True
        # In English, the words that matter when they are added or dropped are all listed.
        return new.language != "en" and len(old.words) != len(new.words)


def _differ(old: frozenset[int] | frozenset[str], new: frozenset[int] | frozenset[str]) -> bool:
    """Whether each has something that the other lacks."""
    return not (old <= new or new <= old)


def _has_the_opposite(old: Claim, new: Claim) -> bool:
    lost, gained = old.spellings - new.spellings, new.spellings - old.spellings
    return any(pair & lost and pair & gained for pair in new.lists.opposites)


def _exchanges_two_nouns(old: Claim, new: Claim) -> bool:
    """Whether only that differs, as in "the tenant pays the owner". An alignment takes it for one move."""
    if len(old.words) != len(new.words):
        return False
    moved = [place for place, word in enumerate(old.words) if word.term != new.words[place].term]
    if len(moved) != 2 or not all(old.words[place].is_noun for place in moved):
        return False
    between = old.words[moved[0] + 1 : moved[1]]
    return not old.lists.joiners.issuperset(word.text for word in between if not word.is_neutral)


def _links(claim: Claim) -> set[tuple[str, tuple[str, ...], str]]:
    """Each two names or figures that follow one another, with the few words between them."""
    words, links = claim.words, set()
    figures = [range(place, place + 1) for place, word in enumerate(words) if word.is_figure]
    for left, right in pairwise(sorted(name_runs(words) + figures, key=lambda run: run.start)):
        between = tuple(word.text for word in words[left.stop : right.start])
        if len(between) <= _MOST_BETWEEN and not (between and claim.lists.joiners.issuperset(between)):
            links.add((words[left[-1]].text, between, words[right[-1]].text))
    return links


def _adds(old: Claim, new: Claim) -> bool:
    """Whether it has a new term or label, or a figure that the old one does not give for the same thing."""
    if not (new.terms <= old.terms and new.labels <= old.labels and new.unread in old.unread):
        return True
    is_sole = len(old.figures) == 1
    return not all(
        any(one.text == known.text and (is_sole or one.counts_the_same_as(known)) for known in old.figures)
        for one in new.figures
    )


def _alters_a_particle(old: Claim, new: Claim) -> bool:
    """Whether a word that both sentences have is followed by other particles in each."""
    shared = {word.term for word in old.words} & {word.term for word in new.words}

    def particles(claim: Claim) -> set[tuple[int, str]]:
        pairs = ((word.term, after.text) for word, after in pairwise(claim.words))
        return {(term, after) for term, after in pairs if after in claim.lists.particles and term in shared}

    return particles(old) != particles(new)


def _drops_a_qualifier(old: Claim, new: Claim) -> bool:
    """Whether a word that governed one of its words is gone: "refused to resign" and "resigned"."""
    kept = {word.term: word.text for word in new.content}
    for word, following in pairwise(old.content):
        if word.term in kept or following.term not in kept or word.is_capital or following.is_capital:
            continue
        # English tells an adjective that was merely left out: its noun stays as it was.
        if new.language != "en" or word.is_verb or kept[following.term] != following.text:
            return True
    return False


def _has_new_particular(old: Claim, new: Claim) -> bool:
    """Whether the new sentence has a name, a label, a figure or a day that the old one lacks."""
    return bool(
        (new.names | (new.terms & number_terms(new.language))) - old.terms
        or {word.text for word in new.words if word.is_figure} - old.spellings
        or new.labels - old.labels
        or new.times - old.times
    )


def _has_a_noun_among(claim: Claim, terms: frozenset[int]) -> bool:
    return any(word.is_noun and word.term in terms for word in claim.content)
