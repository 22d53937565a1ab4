"""Tells an outlet's footer from an update at the end of a text that is otherwise known."""

import numpy as np

from beamsum.core.inputs import outlet_of
from beamsum.core.news._state import lead_of
from beamsum.core.numerics import Bools
from beamsum.core.text import BOILERPLATE, Article, Claim, Junk, Line, Report, gist_of, why_junk

_ON_TOPIC_TERMS, _ON_TOPIC_SHARE = 2, 1 / 3  # either will do, of terms shared with the known text


def footer_of(article: Article, is_known: Bools, endings: list[str], is_edit: Bools) -> list[int]:
    """The places of the footer's sentences, among those after the last known one.

    A sentence is of the footer if it speaks for the outlet. One on another subject is too, unless it reports
    something and nothing beside it speaks for the outlet. `endings` are the known versions' last sentences.
    """
    body: list[int] = is_known.nonzero()[0].tolist()
    following = range(body[-1] + 1, len(article.spans)) if body else ()
    if not following:
        return []
    topic = set(article.terms_in(" ".join([*map(article.sentence, body), *endings])).tolist())
    line = Report(article).line
    for_outlet = {index for index in following if _speaks_for_the_outlet(line(index))}

    def is_aside(index: int) -> bool:
        is_off_topic = not is_edit[index] and not _is_on(topic, article, index)
        return is_off_topic and (bool(for_outlet) or not _reports_something(line(index).claim))

    return [index for index in following if index in for_outlet or is_aside(index)]


def footer_after(article: Article, told: set[str]) -> list[str]:
    """The plain footer of an article whose other sentences were all told. `told` has those sentences' gists.

    A short article with a long footer is no near copy of the same without, so only its story can see this.
    """
    if gist_of(lead_of(article).text) not in told:
        return []
    sentences = [" ".join(sentence.split()) for sentence in article.sentences()]
    is_told = np.array([gist_of(sentence) in told for sentence in sentences])
    footer = footer_of(article, is_told, [], is_edit=np.zeros(len(sentences), dtype=bool))
    is_plain = any(map(_speaks_for_the_outlet, map(Report(article).line, footer)))
    is_all = set(footer).issuperset(index for index in article.prose() if not is_told[index])
    return [sentences[index] for index in footer] if is_plain and is_all else []


def _speaks_for_the_outlet(line: Line) -> bool:
    """Whether a sentence is boilerplate or a credit, names the outlet, or says "we" or "you" unquoted."""
    outlet = outlet_of(line.report.article.document)
    names_outlet = outlet is not None and f" {gist_of(outlet)} " in f" {gist_of(line.text)} "
    return (
        line.grade == BOILERPLATE or line.is_personal or names_outlet or bool(why_junk(line, [Junk.SOURCE]))
    )


def _is_on(topic: set[int], article: Article, index: int) -> bool:
    terms = set(article.terms_in(article.sentence(index)).tolist())
    return len(terms & topic) >= max(min(_ON_TOPIC_TERMS, _ON_TOPIC_SHARE * len(terms)), 1)


def _reports_something(claim: Claim) -> bool:
    return bool(claim.figures or claim.negated or any(word.is_verb for word in claim.content))
