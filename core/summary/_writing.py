"""From groups and their rows to a writer's assignments, and from its outcomes back to the rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from beamsum.core.summary._budget import Budget, tokens_over
from beamsum.core.summary._group import Group
from beamsum.core.summary._methods import METHODS
from beamsum.core.summary._options import Options
from beamsum.core.summary._stages import extracts
from beamsum.core.text import words_of
from beamsum.core.writer import (
    EVIDENCE_WORDS,
    Assignment,
    Evidence,
    Outcome,
    Writer,
    evidence_of_extract,
    evidence_of_story,
)
from beamsum.schemas import Summary

_Row = TypeVar("_Row", bound=Summary)

# What a budget in other units comes to, so that the writer can be told a number of words.
_WORDS_OF_A_SENTENCE, _BYTES_OF_A_WORD, _TOKENS_OF_A_WORD = 25, 7, 1.5
_FEWEST_WORDS = 25  # under a ratio, which still gives one whole sentence


def write_rows(groups: Sequence[Group], rows: Sequence[Summary], writer: Writer) -> list[Summary]:
    """The rows of these ranked groups, each with `written` or `unwritten`."""
    assignments = [
        assignment_for(row, evidence, group.options, group.query_text())
        for group, row, evidence in zip(groups, rows, evidence_of(groups), strict=True)
    ]
    return list(map(with_outcome, rows, writer.write(assignments)))


def evidence_of(groups: Sequence[Group]) -> list[list[Evidence]]:
    """A briefing stops when its news runs out, so its evidence is the articles' openings and no extract."""
    if groups and METHODS[groups[0].options.method].composes:
        return [evidence_of_story(group.distinct_articles(), group.told) for group in groups]
    return list(map(evidence_of_extract, extracts(groups, Budget(words=EVIDENCE_WORDS))))


def assignment_for(row: Summary, evidence: list[Evidence], options: Options, query: str | None) -> Assignment:
    language, budget = next(iter(options.summary_language), row.language), options.budget
    if budget.ratio:
        budget = Budget(words=max(len(row.summary.split()), _FEWEST_WORDS))
    words = budget.words or (
        (budget.sentences or 0) * _WORDS_OF_A_SENTENCE
        + (budget.bytes or 0) / _BYTES_OF_A_WORD
        + (budget.tokens or 0) / _TOKENS_OF_A_WORD
    )
    return Assignment(
        evidence, language, row.genre, query, max(int(words), 1), partial(_fits, budget, language)
    )


def _fits(budget: Budget, language: str, sentences: list[str]) -> bool:
    text = " ".join(sentences)
    if budget.words:
        is_spaced = len(text.split()) * _BYTES_OF_A_WORD * 2 > len(text)
        words = (
            text.split() if is_spaced else [word for each in sentences for word in words_of(each, language)]
        )
        return len(words) <= budget.words
    if budget.sentences:
        return len(sentences) <= budget.sentences
    return len(text.encode()) <= budget.bytes if budget.bytes else not tokens_over(text, budget)


def with_outcome(row: _Row, outcome: Outcome) -> _Row:
    return replace(row, unwritten=outcome) if isinstance(outcome, str) else replace(row, written=outcome)
