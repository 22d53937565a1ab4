"""Which genre a text is. When in doubt it is news, whose rules suit any plain prose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from beamsum.core.genres._conversation import CONVERSATION, is_conversation
from beamsum.core.genres._email import EMAIL, is_ticket
from beamsum.core.genres._genre import NEWS, Genre, reports
from beamsum.core.genres._mail_lines import is_email
from beamsum.core.genres._markdown import MARKDOWN, MARKDOWN_LAYOUT, is_markdown
from beamsum.core.genres._paper import DOCUMENT, PAPER, is_paper
from beamsum.core.genres._reviews import LONGEST_REVIEW, REVIEWS, is_personal_post, is_review
from beamsum.core.text import Article

GENRES = {genre.name: genre for genre in (NEWS, CONVERSATION, EMAIL, MARKDOWN, PAPER, DOCUMENT, REVIEWS)}

_NEWS_IN_MARKDOWN = replace(NEWS, layout=replace(MARKDOWN_LAYOUT, has_site_furniture=True))
_SHARE_OF_MAIL = 0.2  # of a thread's messages, that must show what they are
_LONGEST_LETTER = 8000  # characters, or about three pages
_FEWEST_REVIEWS = 3
_SHARE_OF_REVIEWS = 0.2  # most short reviews have nothing that tells them from other short texts


def genre_of(text: str) -> Genre:
    """Decides by the text's layout first, and then by its wording."""
    if is_conversation(text):
        return CONVERSATION
    is_report = reports(text)
    if is_email(text, is_report):
        return EMAIL
    if is_markdown(text):
        return _NEWS_IN_MARKDOWN if is_report else MARKDOWN
    if is_report:  # a complaint, too, tells what people said
        return EMAIL if is_ticket(text) else NEWS
    if text.startswith("> ") or "\n> " in text:  # it quotes a message, since it is no Markdown
        return EMAIL
    return PAPER if is_paper(text) else REVIEWS if is_review(text) else EMAIL if is_ticket(text) else NEWS


def genre_of_pages(text: str) -> str:
    """For a PDF or a Word file, in which Markdown and mail are only examples."""
    genre = genre_of(text)
    may_be_a_letter = genre.layout is not MARKDOWN_LAYOUT and len(text) <= _LONGEST_LETTER
    if genre in (CONVERSATION, PAPER) or may_be_a_letter:
        return genre.name
    return (NEWS if reports(text) else PAPER if is_paper(text) else DOCUMENT).name


def genre_of_group(articles: Sequence[Article]) -> Genre:
    """The genre of most of a group's text. A thread is e-mail, though a bare reply shows no sign of it."""
    if len(articles) == 1:
        return GENRES[articles[0].genre]
    sizes: Counter[str] = Counter()
    for article in articles:
        sizes[article.genre] += len(article.tokens)
    return EMAIL if _is_thread(articles) else GENRES[max(GENRES, key=sizes.__getitem__)]


def is_group_of_reviews(articles: Sequence[Article]) -> bool:
    """Whether enough of a group's documents are plainly reviews for the other short ones to be so too."""
    if len(articles) < _FEWEST_REVIEWS:
        return False
    others = [article.document.text for article in articles if article.genre != REVIEWS.name]
    short = [text for text in others if len(text) <= LONGEST_REVIEW and not reports(text)]
    reviews = len(articles) - len(others) + sum(map(is_personal_post, short))
    are_enough = reviews >= _SHARE_OF_REVIEWS * len(articles) and reviews > max(len(others) - len(short), 1)
    return are_enough and not _is_thread(articles)


def _is_thread(articles: Sequence[Article]) -> bool:
    if sum(article.genre == EMAIL.name for article in articles) < _SHARE_OF_MAIL * len(articles):
        return False
    texts = (article.document.text for article in articles)
    return not any(len(text) > LONGEST_REVIEW and reports(text) for text in texts)
