"""Whether a written sentence is borne out by the evidence that it cites. docs/writer.md has the limits."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import regex

from beamsum.core.inputs import normalized, without_accents
from beamsum.core.text import (
    Claim,
    Word,
    detect_language,
    gist_of,
    language_for,
    name_runs,
    number_terms,
    with_full_stop,
    words_of,
)
from beamsum.core.writer._evidence import Assignment, Evidence
from beamsum.schemas import Written, WrittenSentence

_LONGEST = 700  # characters of a sentence, so that all of it is compared
_MARKUP = regex.compile(r"<[\w/!?]|\]\s?[(\[]|\*\*|`|&#?\w+;|[\p{Cc}\u202a-\u202e\u2066-\u2069]")
_LINK = re.compile(
    r"\w:/|\bwww\.|\S@\w|\w\.[a-z]{2,}[/?:]\w|\b(?:mailto|javascript|data|tel):\S", re.IGNORECASE
)
_DOMAIN = re.compile(r"\w[\w-]*(?:\.[\w-]+)*\.[a-z]{2,}\b", re.IGNORECASE)
_QUOTATION = regex.compile(r"""[“"«„]([^“”"«»„]+)[”"»“]|(?<!\w)[‘'](.+?)[’'](?!\w)""")
_DIGITS = re.compile(r"\d+(?:[.,]\d+|\s\d{3}\b)*")
_THREE_PLACES = re.compile(r"(?<![\d.,])\d{1,3}[.,]\d{3}(?![.,]?\d)")
_OF_A_PEOPLE = re.compile(r"(?<=...)(?:ians?|ans?|ese|ish|is?|ia|a|e|y)$")  # so that "Chinese" is of "China"
_SCALES = {
    "k": "thousand",
    "m": "million",
    "mn": "million",
    "b": "billion",
    "bn": "billion",
    "tn": "trillion",
}

_LEAST_SHARED = 0.25  # of a sentence's terms, with the lines that it cites
_REACH = 4  # content words that a negation may govern


class Refused(ValueError):
    """Its message is the reason for which a reply cannot be used."""


def checked(reply: Any, assignment: Assignment, model: str) -> Written:
    """The part of a reply that passes. Raises `Refused` if it has no such form, or if its lead fails."""
    try:
        headline = _spaced(reply["headline"])
        drafts = [
            (with_full_stop(_spaced(each["text"]), language_for(assignment.language)), list(each["evidence"]))
            for each in reply["sentences"]
        ]
    except (TypeError, KeyError, AttributeError):
        raise Refused("malformed") from None
    evidence, language = assignment.evidence, assignment.language
    written, follows_a_gap = Written(None, model, language, []), False
    for text, numbers in drafts:
        is_cited = numbers and all(type(each) is int and 0 < each <= len(evidence) for each in numbers)
        cited = [evidence[number - 1] for number in dict.fromkeys(numbers)] if is_cited else []
        reason = why_refused(text, language, cited, evidence)
        texts = [each.text for each in written.sentences]
        if not reason and follows_a_gap and _leans(text, language):
            reason = "dangling"
        elif not reason and (text in texts or not assignment.fits([*texts, text])):
            reason = "repeat" if text in texts else "length"
        follows_a_gap = bool(reason)
        if reason and not texts:
            raise Refused(reason)
        if reason:
            written.dropped.append(reason)
        else:
            written.sentences.append(WrittenSentence(text, [each.citation for each in cited]))
    if not written.sentences:
        raise Refused("malformed")
    if _is_untranslated(written):
        raise Refused("language")
    written.headline = (
        None if why_refused(headline, language, _nearest(headline, assignment), evidence) else headline
    )
    return written


def _leans(text: str, language: str) -> bool:
    return any(word.text in language_for(language).leaning_openers for word in words_of(text, language)[:1])


def _spaced(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


def _nearest(headline: str, assignment: Assignment) -> list[Evidence]:
    """A headline cites nothing, so it is held against the lines that have a word of it, or else all."""
    terms = Claim(headline, assignment.language).terms
    lines = assignment.evidence
    near = (
        each for each in lines if each.citation.language != assignment.language or terms & _claim(each).terms
    )
    return list(near) or lines


def _is_untranslated(written: Written) -> bool:
    foreign = {source.language for each in written.sentences for source in each.sources} - {written.language}
    return bool(foreign) and detect_language(" ".join(each.text for each in written.sentences)) in foreign


def why_refused(
    text: str, language: str, cited: Sequence[Evidence], others: Sequence[Evidence] = ()
) -> str | None:
    """The first check that a sentence fails. The `others` only show which words are no names."""
    if not cited:
        return "citation"
    if not any(map(str.isalpha, text)) or len(text) > _LONGEST:
        return "length"
    plain = normalized("NFKC", text)
    if _MARKUP.search(plain):
        return "markup"
    # No link is let through even if it is cited, since that is how an article would plant one.
    known = " ".join(f"{each.wording} {each.citation.source or ''}" for each in cited).casefold()
    if _LINK.search(plain) or not set(_DOMAIN.findall(plain.casefold())) <= set(_DOMAIN.findall(known)):
        return "link"
    if any(each.citation.language != language for each in cited):
        return None if _keeps_its_figures(plain, language, cited) else "figure"
    return next(_Check(text, language, cited, others).failures(), None)


def _keeps_its_figures(translation: str, language: str, cited: Sequence[Evidence]) -> bool:
    """A Spanish 2.498 that is copied into English has lost a factor of a thousand."""
    unlike = (each for each in cited if _decimal_mark(each.citation.language) != _decimal_mark(language))
    misread = {figure for each in unlike for figure in _THREE_PLACES.findall(each.wording)}
    has_its_digits = _digits_in(translation) <= _digits_in(" ".join(each.wording for each in cited), language)
    return has_its_digits and misread.isdisjoint(_THREE_PLACES.findall(translation))


@cache
def _decimal_mark(language: str) -> str:
    from icu4py.messageformat import MessageFormat

    return MessageFormat("{half, number}", language).format({"half": 0.5})[1]


def _digits_in(text: str, language: str | None = None) -> set[str]:
    """Figures as they survive translation: 2.500 millones is 2.5 billion."""
    figures = [word.text for word in words_of(text, language) if word.is_figure] if language else []
    found = _DIGITS.findall(" ; ".join([text, *figures]))
    return {"".join(str(int(digit)) for digit in each if digit.isdigit()).strip("0") for each in found}


def _claim(line: Evidence) -> Claim:
    return Claim(f". {line.wording}", line.citation.language)  # so that nothing is taken for a dateline


class _Check:
    """A sentence beside evidence in its own language."""

    def __init__(
        self, text: str, language: str, cited: Sequence[Evidence], others: Sequence[Evidence]
    ) -> None:
        self._text, self._new, self._cited, self._others = text, Claim(f". {text}", language), cited, others
        self._old = list(map(_claim, cited))
        self._old_words = [word for claim in self._old for word in claim.words]
        self._old_terms = {word.term for word in self._old_words}

    def failures(self) -> Iterator[str]:
        new = self._new
        if self._changes_a_figure():
            yield "figure"
        days = {word.text[:3] for word in self._old_words if _is_a_day(word, new)}
        if any(_is_a_day(word, new) and word.text[:3] not in days for word in new.words):
            yield "day"
        if not all(map(self._is_known, filter(self._may_be_a_name, new.words))):
            yield "name"
        gists = [f" {gist_of(each.wording)} " for each in self._cited]
        quotations = (gist_of(first or second) for first, second in _QUOTATION.findall(self._text))
        if not all(any(f" {each} " in gist for gist in gists) for each in quotations if each):
            yield "quotation"
        if self._flips_a_negation():
            yield "negation"
        if len(new.terms & self._old_terms) < _LEAST_SHARED * len(new.terms):
            yield "unsupported"

    def _changes_a_figure(self) -> bool:
        """Whether it has a new figure, or one for something that the evidence counts otherwise."""
        if not set(_amounts(self._new)) <= {
            form for old in self._old for each in _amounts(old) for form in _forms(each)
        }:
            return True
        old = [figure for claim in self._old for figure in claim.figures]
        counted = {word.term for figure, word in pairwise(self._old_words) if figure.is_figure}
        return any(
            not any(word.term in (each.before, each.after) for each in old if each.text == figure.text)
            for figure, word in pairwise(self._new.words)
            if figure.is_figure and word.is_content and word.term in counted
            if any(each.text == figure.text for each in old)
            and word.term not in number_terms(self._new.language)
        )

    def _may_be_a_name(self, word: Word) -> bool:
        """A first word is taken for one too, unless something shows it to be an ordinary word."""
        if not word.is_capital or not word.is_content:
            return False
        if word is not self._new.words[0]:
            return True
        whole_names = {claim.words[run.start].term for claim in self._old for run in name_runs(claim.words)}
        if any(each.term in whole_names for each in self._new.words[1:2]) and not word.marks_after:
            return False  # a role, as in "Skipper Ada Voss"
        lists = self._new.lists
        nouns = lists.general_nouns, lists.collectives, lists.stand_ins, lists.sources
        listed = (*nouns, lists.not_in_phrases, lists.leaning_openers)
        return word.term not in self._ordinary and not any(word.text in each for each in listed)

    @cached_property
    def _ordinary(self) -> set[int]:
        claims = (self._new, *map(_claim, self._others))
        return {word.term for claim in claims for word in claim.words if not word.is_capital}

    def _is_known(self, name: Word) -> bool:
        return name.term in self._old_terms or _root(name.text) in self._roots

    @cached_property
    def _roots(self) -> set[str]:
        """Of the evidence's names, and of its outlets'."""
        outlets = (
            part for each in self._cited for part in re.split(r"\W", (each.citation.source or "").lower())
        )
        return set(map(_root, (*outlets, *(word.text for word in self._old_words if word.is_capital))))

    def _flips_a_negation(self) -> bool:
        new, old = _Negations(self._new), list(map(_Negations, self._old))
        denied = set().union(*(each.governed for each in old))
        for head, governed in new.scopes:
            is_borne_out = head in denied if head in self._old_terms else bool(denied)
            if not is_borne_out and not (governed & denied and governed - denied <= {head}):
                return True
        affirmed = set().union(*(each.affirmed for each in old))
        scopes = (scope for each in old for scope in each.scopes)
        heads = {head for head, governed in scopes if governed.isdisjoint(new.governed)}
        return bool(heads & new.affirmed - affirmed)


class _Negations:
    """`scopes` has the first term after each negation, with all that it may govern.

    `governed` also has those after a "denied" or a "failed", and `affirmed` those that stand anywhere else.
    """

    def __init__(self, claim: Claim) -> None:
        self.scopes: list[tuple[int | None, set[int]]] = []
        self.governed: set[int | None] = set()
        self.affirmed: set[int] = set()
        lists, left = claim.lists, 0
        for place, word in enumerate(claim.words):
            is_negation = word.text in lists.negations or word.text.endswith("n't")
            if is_negation or word.text in lists.denials:
                near = claim.words[:place][::-1] if lists.negates_last else claim.words[place + 1 :]
                terms = [each.term for each in near if each.is_content][:_REACH]
                self.scopes += [(terms[0] if terms else None, set(terms))] * is_negation
                self.governed.update(terms or [None])
                self.affirmed.difference_update(terms[:1] if lists.negates_last else ())
                left = 0 if lists.negates_last else _REACH
            elif word.is_content and left:
                left -= 1
            elif word.is_content:
                self.affirmed.add(word.term)


def _amounts(claim: Claim) -> Iterator[tuple[str, str]]:
    """Each figure with its "million", if any, and each number that is spelled out in another language."""
    numbers = number_terms(claim.language)
    for word, after in zip(claim.words, [*claim.words[1:], None], strict=True):
        scale = _SCALES.get(after.text, after.text if after.term in numbers else "") if after else ""
        if word.is_figure and not (
            word.text == "1" and claim.language == "en" and after and after.text == "of"
        ):
            yield word.text, scale
        elif word.term in numbers and not word.is_figure:
            yield "", word.text


def _forms(amount: tuple[str, str]) -> set[tuple[str, str]]:
    """What an amount bears out: "$5m" also "5 million", and "million" by itself."""
    figure, scale = amount
    return {amount, (regex.sub(r"\p{Sc}", "", figure), scale), ("", scale)}


def _is_a_day(word: Word, claim: Claim) -> bool:
    return word.is_time or word.text in claim.lists.named_days


def _root(name: str) -> str:
    return _OF_A_PEOPLE.sub("", without_accents(name).replace(".", ""))
