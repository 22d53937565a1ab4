"""The rules by which one sentence's own words show it to be junk. Each language's file has their patterns.

News uses the same words as credits and notices do ("Getty Images sued", "the bank uses cookies"), so a word
alone proves nothing. It is only a cue to try a rule, and a rule says what else it needs:

    sure          nothing: news never has this form
    no_speaker    that the sentence quotes no one
    no_verb       that too, and that it has no verb which reports, so that it is a label
    site_speaks   that it quotes no one, and speaks to the reader

A pattern is tried on the sentence in lower case, unless it has a capital itself.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from beamsum.core.text._language import ENGLISH, Language, verbose


class Junk(StrEnum):
    """Why a sentence is no part of its article's story."""

    FRAGMENT = auto()  # it is no whole sentence
    CAPTION = auto()
    PICTURE_CREDIT = auto()
    CREDIT = auto()  # for the text
    SOURCE = auto()  # it says where the text first appeared
    POST = auto()  # from social media
    AUTHOR = auto()  # a byline, or a note on the author
    NAVIGATION = auto()  # a link, a button or a call to action
    SITE = auto()  # the site speaks of itself or of the page
    TO_THE_READER = auto()
    NO_COMMENT = auto()
    TITLE = auto()  # it only repeats the title
    FURNITURE = auto()  # its outlet has it in unrelated articles too


class Rule(NamedTuple):
    reason: Junk
    pattern: re.Pattern[str]
    has_capitals: bool
    evidence: Callable[[str, Language], bool]
    language: Language


_CAPITAL = re.compile(r"(?<!\\)[A-Z]")
_WORD = re.compile(r"\w+")
_LOWER_CASE_WORD = re.compile(r"(?<!\S)(?!left[,)])[a-z']+(?=[,.;:!?]?(?!\S))")  # ", left," is a caption's


def quotes_someone(text: str, language: Language) -> bool:
    return not language.attributions.isdisjoint(_WORD.findall(text.lower()))


def _is_a_label(text: str, language: Language) -> bool:
    """Looks for a verb that reports, outside the names and the addresses."""
    words = set(_LOWER_CASE_WORD.findall(text)) - language.false_verbs - language.no_verbs
    has_a_verb = any(word in language.tensed or word.endswith("ed") for word in words)
    return not has_a_verb and not quotes_someone(text, language)


def _is_the_sites(text: str, language: Language) -> bool:
    return bool(language.site_speaks.search(text.lower())) and not quotes_someone(text, language)


_EVIDENCE: dict[str, Callable[[str, Language], bool]] = {
    "sure": lambda text, language: True,
    "no_speaker": lambda text, language: not quotes_someone(text, language),
    "no_verb": _is_a_label,
    "site_speaks": _is_the_sites,
}


@cache
def rules_by_cue(language: Language) -> dict[str, list[Rule]]:
    """A language's own rules, and the English ones, whose forms the sites of every language have."""
    found = defaultdict(list)
    for owner in dict.fromkeys((language, ENGLISH)):
        for evidence, by_reason in owner.junk.items():
            for reason, patterns in by_reason.items():
                for cues, pattern in patterns.items():
                    has_capitals = bool(_CAPITAL.search(pattern))
                    rule = Rule(Junk(reason), verbose(pattern), has_capitals, _EVIDENCE[evidence], owner)
                    for cue in cues.split():
                        found[cue].append(rule)
    return dict(found)


def reason_among(rules: list[Rule], text: str) -> Junk | None:
    """That of the first rule which holds for a sentence."""
    lower = text.lower()
    for reason, pattern, has_capitals, evidence, language in rules:
        if pattern.search(text if has_capitals else lower) and evidence(text, language):
            return reason
    return None


@cache
def doubtful_forms(language: Language) -> dict[Junk, re.Pattern[str]]:
    """For each reason, the forms that are too unsure to keep a sentence out of every summary."""
    forms = defaultdict(list)
    for owner in dict.fromkeys((language, ENGLISH)):
        for reason, pattern in owner.doubtful.items():
            forms[Junk(reason)].append(pattern)
    return {reason: verbose("|".join(patterns)) for reason, patterns in forms.items()}
