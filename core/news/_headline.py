"""The headline that goes with a summary, and why a story may have nothing more."""

import textwrap
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from beamsum.core.inputs import outlet_of
from beamsum.core.news._kinds import without_label
from beamsum.core.news._quoted_titles import is_only_a_title
from beamsum.core.summary import Ballot, Votes, cosine, dangles, weighed
from beamsum.core.text import (
    NEWS,
    Article,
    Claim,
    Report,
    clean_title,
    gist_of,
    is_a_question,
    is_junk,
    language_for,
)
from beamsum.schemas import Source, Summary

_LONGEST_HEADLINE = 200  # characters
_MOST_TITLES = 50  # of the latest articles, beside the first sentence's own
_FEWEST_TERMS = 4  # a shorter title that shares nothing with its story is the name of a site or a section
_SAME_WORDS = 0.7  # the cosine from which a title is the first sentence again
_ONE_STATE = timedelta(hours=3)  # a title that is no older than this cannot be taken for outdated
_LABEL_PHRASES, _LABEL_WORDS = 3, 6
_SHORTEST_TEXT, _SHORTEST_UNLIKE = 14, 22  # words of a text with a term of its title, and with none
_OTHER_EVENT = 0.3  # the cosine to the lead below which a title may be on one
_MOST_DOUBTED = 10  # articles


class _Signs(NamedTuple):
    """What speaks for and against a title, each with its weight."""

    is_like_the_lead: float = 2.8
    is_the_lead_again: float = -1.2
    share_unseconded: float = -2.9
    share_later: float = -0.7
    facts_missing: float = -0.17
    is_hedged: float = -0.5
    is_the_leads_own: float = 0.2
    is_apart: float = -1.5
    has_a_label: float = -0.6  # such as a column's name
    is_short: float = -0.8
    agreement: float = 2.0
    freshness: float = 1.0


@dataclass
class Headline:
    text: str
    source: Source | None  # whose title it is
    is_first_sentence: bool = False  # which the summary must then do without


def headline_of(row: Summary) -> Headline:
    """The news title that has most votes and names the first sentence's event. With none, keyphrases."""
    first = row.sentences[0]
    own = next(each for each in row.documents if each.id == first.doc_id)
    lead, told = Claim(first.text, row.language), Claim(row.summary, row.language)
    if first.index < 0 and _can_do_without(lead, row):
        return Headline(first.text, own, is_first_sentence=True)
    sources = [each for each in row.documents if each.language in (None, own.language) and each is not own]
    sources = [each for each in sources if each.kind == own.kind or own.kind != NEWS][-_MOST_TITLES:]
    titles = [
        _Title(text, source, row.language)
        for source in (*sources, own)
        if (text := without_label(clean_title(source) or ""))
    ]
    titles = [each for each in titles if not each.is_a_name(told)]
    if len(titles) == 1 and titles[0].may_be_outdated(own, told):
        titles = []
    if not titles:
        return Headline(_shortened(_label(row)), None)
    best, gist = titles[0], gist_of(first.text)
    if len(titles) > 1:
        votes = Votes([each.ballot for each in titles])
        best = max(reversed(titles), key=lambda each: each.standing(votes, own, lead, told, gist))
    return Headline(_shortened(best.text), best.source, gist_of(best.text) == gist)


def _can_do_without(title: Claim, row: Summary) -> bool:
    """Whether what follows a quoted title is a text of its own, as a standfirst is."""
    rest = Claim(" ".join(each.text for each in row.sentences[1:]), row.language)
    if len(rest.words) < (_SHORTEST_TEXT if rest.terms & title.terms else _SHORTEST_UNLIKE):
        return False
    leans = rest.lists.leaning_phrase.match(row.sentences[1].text)
    return not leans and rest.words[0].text not in rest.lists.leaning_openers


class _Title:
    def __init__(self, text: str, source: Source, language: str) -> None:
        self.text, self.source, self.claim = text, source, Claim(text, language)
        self.ballot = Ballot(outlet_of(source), _time_of(source), self.claim)

    def is_a_name(self, told: Claim) -> bool:
        """Whether it is the name of a site or a section, and not that of this story."""
        is_capitalised = not any(word[0].islower() for word in self.text.split()[1:])
        terms = self.claim.terms
        return is_capitalised and len(terms) <= _FEWEST_TERMS and terms.isdisjoint(told.terms)

    def may_be_outdated(self, own: Source, told: Claim, votes: Votes | None = None) -> bool:
        """Whether it is older than the lead, with a word that nothing bears out.

        One word can turn a story around. Where outlets can agree, their votes show that instead.
        """
        time, later, claim = self.ballot.time, _time_of(own), self.claim
        if not time or not later or later - time <= _ONE_STATE:
            return False
        if claim.hedges - told.hedges or bool(claim.negated) != bool(told.negated):
            return True
        unborne = claim.facts - told.facts
        return not votes.can_agree and votes.share_unseconded(unborne) > 0 if votes else bool(unborne)

    def standing(self, votes: Votes, own: Source, lead: Claim, told: Claim, gist: str) -> tuple[float, ...]:
        """What speaks for it, the weightiest first."""
        claim, facts = self.claim, self.claim.facts
        likeness, (label, colon, _) = cosine(facts, lead.facts), self.text.partition(": ")
        signs = _Signs(
            is_like_the_lead=min(likeness, _SAME_WORDS),
            is_the_lead_again=likeness >= _SAME_WORDS,
            share_unseconded=votes.share_unseconded(facts),
            share_later=votes.share_later(self.ballot),
            facts_missing=votes.count_missing(facts),
            is_hedged=bool(claim.hedges),
            is_the_leads_own=self.source is own,
            is_apart=likeness < _OTHER_EVENT and self.source is not own,
            has_a_label=bool(colon) and votes.share_unseconded(Claim(label, claim.language).facts) > 0,
            is_short=len(facts) <= _FEWEST_TERMS,
            agreement=votes.agreement(facts, self.ballot),
            freshness=votes.freshness[self.ballot],
        )
        return (
            not self.may_be_outdated(own, told, votes),
            bool(claim.terms & told.terms),
            not (_counts(claim) - _counts(told) and _counts(lead) - _counts(claim)),
            not self.text.endswith(("...", "…")) and not _is_cut_off(claim, told),
            not is_a_question(self.text, claim.language),
            gist_of(self.text) != gist,
            weighed(signs),
        )


def _time_of(source: Source) -> datetime | None:
    return datetime.fromisoformat(source.published) if source.published else None


def _shortened(headline: str) -> str:
    is_short = len(headline) <= _LONGEST_HEADLINE
    return headline if is_short else textwrap.wrap(headline, _LONGEST_HEADLINE - 1)[0] + "…"


def _is_cut_off(title: Claim, told: Claim) -> bool:
    """Whether its last word is only the start of one that the summary has."""
    return any(
        last.term not in {word.term for word in told.words}
        and any(each.startswith(last.text) for each in told.spellings)
        for last in title.words[-1:]
    )


def _counts(claim: Claim) -> set[str]:
    return {figure.text for figure in claim.counts}


def _label(row: Summary) -> str:
    """The best keyphrases of the summary, in its order. With none, its first words."""
    # Away from its "not", a phrase would say the opposite.
    plain = " ".join(each.text for each in row.sentences if not Claim(each.text, row.language).negated)
    phrases = [phrase.text for phrase in row.keyphrases if phrase.text in plain][:_LABEL_PHRASES]
    label = ", ".join(sorted(phrases, key=plain.index))
    label = label or " ".join(row.summary.split()[:_LABEL_WORDS]).rstrip(".,") + "…"
    return label[:1].upper() + label[1:]


def without_first_sentence(row: Summary) -> Summary:
    """The rest of a summary whose first sentence has become its headline."""
    first, *rest = row.sentences
    text = row.summary.removeprefix(" ".join(first.text.split())).removeprefix(
        language_for(row.language).full_stop
    )
    return replace(row, summary=text.strip() if rest else "", sentences=rest)


def doubts_about(articles: list[Article]) -> list[str]:
    """Why the first sentences of a story's articles were not told. docs/output.md explains each word."""

    def doubt(article: Article) -> str:
        if is_only_a_title(article):
            return "no_text"
        first = next(Report(article).top(1), None)
        if first is None or is_junk(first):
            return "junk"
        return "dangling" if dangles(first, []) else "adds_nothing"

    return sorted(set(map(doubt, articles[-_MOST_DOUBTED:])))
