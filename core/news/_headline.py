"""The headline that goes with a summary."""

import textwrap

from beamsum.core.text import Claim, clean_title, gist_of
from beamsum.schemas import Source, Summary

_LONGEST_HEADLINE = 200  # characters
_MOST_TITLES = 50  # of the latest articles, beside the first sentence's own
_FEWEST_TERMS = 4  # a shorter title that shares nothing with its story is the name of a site or a section
_SHORT_TITLE = 5  # in terms; shorter ones gain nothing more by their brevity
_OWN_TITLE = 2  # how much better another article's title must fit than that of the first sentence's own
_LABEL_PHRASES, _LABEL_WORDS = 3, 6


def headline_of(row: Summary) -> str:
    """The title that best names the event of the first sentence. With none fit, a label of keyphrases."""
    first = row.sentences[0]
    lead, told = Claim(first.text, row.language), Claim(row.summary, row.language)
    own = next(each for each in row.documents if each.id == first.doc_id)
    in_its_language = [each for each in row.documents if each.language in (None, own.language)]
    titles = {
        title: source for source in [*in_its_language[-_MOST_TITLES:], own] if (title := clean_title(source))
    }
    claims, gist = {title: Claim(title, row.language) for title in titles}, gist_of(first.text)
    standings = {
        title: _standing(title, claims[title], source is own, lead, told)
        for title, source in titles.items()
        if not _is_older(source, own) or _still_holds(claims[title], told)
        if gist_of(title) != gist and not _is_a_name(title, claims[title].terms, told)
    }
    headline = max(standings, key=lambda title: standings[title]) if standings else _label(row)
    is_short = len(headline) <= _LONGEST_HEADLINE
    return headline if is_short else textwrap.wrap(headline, _LONGEST_HEADLINE - 1)[0] + "…"


def _is_a_name(title: str, terms: frozenset[int], told: Claim) -> bool:
    """Whether a title is the name of a site or a section, and not that of this story."""
    is_capitalised = not any(word[0].islower() for word in title.split()[1:])
    return is_capitalised and len(terms) <= _FEWEST_TERMS and terms.isdisjoint(told.terms)


def _is_older(source: Source, other: Source) -> bool:
    return bool(source.published and other.published and source.published < other.published)


def _still_holds(title: Claim, told: Claim) -> bool:
    """Whether an earlier title says nothing but what the summary does. One other word can turn it around."""
    is_plain = not (title.negated or title.hedges or told.negated)
    return is_plain and title.terms <= told.terms and _counts(title) <= _counts(told)


def _standing(
    title: str, claim: Claim, is_own: bool, lead: Claim, told: Claim
) -> tuple[bool, bool, bool, float]:
    """What speaks for a title, the weightiest first."""
    shared = len(claim.terms & lead.terms) + len(claim.terms & told.terms) / 2
    return (
        bool(claim.terms & told.terms),
        not (_counts(claim) - _counts(told) and _counts(lead) - _counts(claim)),
        not title.endswith(("...", "…", "?")) and not _is_cut_off(claim, told),
        shared / max(len(claim.terms), _SHORT_TITLE) * (_OWN_TITLE if is_own else 1),
    )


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
