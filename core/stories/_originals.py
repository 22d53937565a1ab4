"""Which of a night's near copies say nothing of their own."""

from functools import cached_property

from beamsum.core.claims import gist_of
from beamsum.core.stories._copies import precedence
from beamsum.core.stories._revisions import NearCopy, remember_article
from beamsum.core.stories._state import SeenArticle
from beamsum.core.stories._subjects import own_names, subject_of_article
from beamsum.core.text import Article

_ORIGINALS_COMPARED = 8  # so that a thousand articles of one template take a bounded time each


def true_copies(articles: list[Article]) -> list[list[Article]]:
    """Lists of articles that add nothing to the first of their list."""
    originals: list[_Original] = []
    by_content: dict[tuple[str | None, str], _Original] = {}
    by_lead: dict[str, list[_Original]] = {}
    for article in sorted(articles, key=precedence):
        content = article.document.title, article.document.text
        if content not in by_content:
            candidate = _Original(article)
            same_lead = by_lead.setdefault(gist_of(candidate.subject.lead.text), [])
            nearest = dict.fromkeys([*same_lead[-_ORIGINALS_COMPARED:], *originals[-_ORIGINALS_COMPARED:]])
            by_content[content] = next((each for each in nearest if each.has_all_of(candidate)), candidate)
            if by_content[content] is candidate:
                originals.append(candidate)
                same_lead.append(candidate)
        by_content[content].copies.append(article)
    return [original.copies for original in originals]


class _Original:
    """An article and its copies. What a comparison needs is worked out only if there is one to make."""

    def __init__(self, article: Article) -> None:
        self.article = article
        self.copies: list[Article] = []
        self.subject = subject_of_article(article)
        self.as_copy = NearCopy(article)

    @cached_property
    def memory(self) -> SeenArticle:
        return remember_article(self.article)

    def has_all_of(self, other: "_Original") -> bool:
        return (
            not own_names(self.subject, other.subject) and not other.as_copy.news_beside([self.memory]).any()
        )
