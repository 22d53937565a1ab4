"""The costly columns of an article's sentences, each filled for one sentence when a rule first asks."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cached_property, wraps
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import regex

from beamsum.core.inputs import time_of
from beamsum.core.numerics import Ints
from beamsum.core.text._article import Article
from beamsum.core.text._claim import Claim, Word, gist_of, words_of
from beamsum.core.text._grades import DEPENDENT, STANDS_ALONE
from beamsum.core.text._heads import clean_title, without_labels
from beamsum.core.text._language import language_for
from beamsum.core.text._tokens import END, NUMBER, PERSONAL, TENSED

_Finding = TypeVar("_Finding")

_TOP = 25  # sentences of prose, in which an article has its main facts
_NEWS_CYCLE = timedelta(days=1)  # articles that are closer in time tell the same state of a story
_QUOTED = regex.compile(
    r'"[^"]*"?|“[^”]*”?|``.*?(?:\'\'|$)|«[^»]*»?|„[^“”]*[“”]?|(?<!\w)[‘\'].*?(?:[’\'](?!\w)|$)'
)
_MOST_OF_A_TITLE, _FEWEST_OF_A_TITLE = 0.6, 3  # a share of its terms, and their number
_TO_THE_VERB = 14  # words, within which a news sentence has its main verb
_SHORTEST_QUOTATION = 4  # words; fewer are a name or a term


class Line:
    """One sentence. `text` starts `skip` characters in, past a dateline, a glued heading or a "But"."""

    def __init__(self, report: "Report", index: int, grade: int) -> None:
        self.report, self.index, self.row, self.grade = report, index, report.first_row + index, grade
        self.language, self.lists = report.article.language, language_for(report.article.language)
        whole = report.article.sentence(index)
        self.place = index - report.article.opens_with_title  # in the article's own text
        self.is_title = self.place < 0
        self.skip = 0 if self.is_title else len(whole) - len(without_labels(whole, report.title))
        self.flags = report.flags[index]  # those that any of its tokens has
        self.text = " ".join(whole[self.skip :].split())
        self.findings: dict[object, Any] = {}  # by function: see `once_per_line`

    @cached_property
    def claim(self) -> Claim:
        return Claim(self.text, self.language)

    @cached_property
    def terms(self) -> frozenset[int]:
        return self.claim.terms

    @property
    def words(self) -> list[Word]:
        return self.claim.words

    @property
    def spellings(self) -> frozenset[str]:
        return self.claim.spellings

    @cached_property
    def figures(self) -> frozenset[str]:
        return frozenset([word.text for word in self.words if word.is_figure] if self.flags & NUMBER else ())

    @cached_property
    def own_voice(self) -> str:
        """The text without its quotations."""
        return _QUOTED.sub(" ", self.text)

    @cached_property
    def own_words(self) -> list[Word]:
        return self.words if self.own_voice == self.text else words_of(self.own_voice, self.language)

    @property
    def has_quotation(self) -> bool:
        return len(self.text.split()) - len(self.own_voice.split()) >= _SHORTEST_QUOTATION

    @cached_property
    def names_a_speaker(self) -> bool:
        return bool(self.spellings & self.lists.speech_verbs)

    @cached_property
    def looks_ahead(self) -> bool:
        """Whether its main clause tells what is yet to come."""
        lists = self.lists
        future = lists.future or frozenset().union(*lists.hedges[:1])
        words = (word.text for word in self.own_words[:_TO_THE_VERB] if not word.is_capital)
        return any(word in future or word.endswith(lists.future_endings) for word in words)

    @cached_property
    def is_personal(self) -> bool:
        """Whether it says "we" or "you", and not as someone's words."""
        words = self.own_words if self.flags & PERSONAL else ()
        return any(word.token & PERSONAL for word in words) and not self.names_a_speaker

    @cached_property
    def is_tensed(self) -> bool:
        """Whether it has a verb that reports. A language that lists none passes."""
        return not self.lists.tensed or bool(self.flags & TENSED)

    @property
    def before(self) -> "Line | None":
        return self.report.line(self.index - 1) if self.place > 0 else None

    @property
    def after(self) -> "Line | None":
        return self.report.line(self.index + 1) if self.index + 1 < self.report.length else None

    @property
    def opens_article(self) -> bool:
        """Whether it is the first sentence of prose."""
        return self.report.top_indices[:1] == [self.index]

    @property
    def above(self) -> "list[Line]":
        """The sentences of its article's top that come before it."""
        return [self.report.line(index) for index in self.report.top_indices if index < self.index]

    @property
    def tells_its_title_again(self) -> bool:
        """Whether it has so much of its article's title that it tells the same event."""
        title = self.report.headline.terms
        return len(self.terms & title) >= max(_MOST_OF_A_TITLE * len(title), _FEWEST_OF_A_TITLE)

    @cached_property
    def opens_paragraph(self) -> bool:
        spans, text = self.report.article.spans, self.report.article.document.text
        return not self.index or "\n" in text[spans[self.index - 1, 1] : spans[self.index, 0]]

    @cached_property
    def without_connective(self) -> "Line":
        """The same sentence from after its "But" or "Notably,", if a capital follows that, or else itself."""
        connectives = self.lists.connectives
        for connective in connectives if self.text.startswith(connectives) else ():
            rest = self.text.removeprefix(connective + " ")
            if rest != self.text and rest[0].isupper():
                line = Line(self.report, self.index, min(self.grade, STANDS_ALONE))
                whole = self.report.article.sentence(self.index)
                line.skip = len(whole) - len(whole[self.skip :].split(maxsplit=len(connective.split()))[-1])
                line.text = rest
                return line
        return self


def once_per_line(find: Callable[[Line], _Finding]) -> Callable[[Line], _Finding]:
    """Keeps the result of a function of one line with that line, since many rules and leads ask the same."""

    @wraps(find)
    def find_once(line: Line) -> _Finding:
        if find not in line.findings:
            line.findings[find] = find(line)
        finding: _Finding = line.findings[find]
        return finding

    return find_once


class Report:
    """One article. Its sentences are read only when they are asked for.

    In a group, `first_row` is that of its first sentence, and `grades` are the group's for its sentences.
    """

    def __init__(self, article: Article, first_row: int = 0, grades: Ints | None = None) -> None:
        self.article, self.first_row, self.length = article, first_row, len(article.spans)
        self.title = clean_title(article.document)
        time = time_of(article.document)
        self.time = datetime.fromisoformat(time) if time else None
        self._grades: list[int] = (article.grades if grades is None else grades).tolist()
        firsts = np.concatenate(([0], (article.tokens[:-1] == END).nonzero()[0] + 1))
        self.flags: list[int] = np.bitwise_or.reduceat(article.tokens, firsts).tolist()
        self._lines: dict[int, Line] = {}
        self.top_indices = list(islice(self._prose_indices(0), _TOP))

    def line(self, index: int) -> Line:
        if index not in self._lines:
            self._lines[index] = Line(self, index, self._grades[index])
        return self._lines[index]

    def prose(self, start: int = 0) -> Iterator[Line]:
        """Its whole sentences, from this index on."""
        return map(self.line, self._prose_indices(start))

    def _prose_indices(self, start: int) -> Iterator[int]:
        return (index for index in range(start, self.length) if self._grades[index] <= DEPENDENT)

    def top(self, most: int = _TOP) -> Iterator[Line]:
        """Its first sentences of prose, which have its main facts."""
        return map(self.line, self.top_indices[:most])

    @cached_property
    def headline(self) -> Claim:
        return Claim(self.title or "", self.article.language)

    @cached_property
    def subject(self) -> frozenset[int]:
        """The terms of its title and its first sentence."""
        return self.headline.terms.union(*(line.terms for line in self.top(1)))

    @cached_property
    def gist_of_title(self) -> str:
        return gist_of(self.title or "")

    @cached_property
    def figures(self) -> frozenset[str]:
        """Those of its title and its top."""
        lines = (self.line(index) for index in self.top_indices if self.flags[index] & NUMBER)
        return frozenset(each.text for each in self.headline.figures).union(*(line.figures for line in lines))

    def is_older_than(self, other: "Report") -> bool:
        return self.time is not None and other.time is not None and self.time < other.time

    def is_past_beside(self, other: "Report") -> bool:
        """Whether it is older by a day or more, so that events may have overtaken it."""
        return self.time is not None and other.time is not None and other.time - self.time >= _NEWS_CYCLE
