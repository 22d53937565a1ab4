"""Where the stages meet the genres."""

from collections.abc import Sequence
from dataclasses import replace

from beamsum.core.genres import GENRES, NEWS, REVIEWS, Genre, genre_of, genre_of_group, is_group_of_reviews
from beamsum.core.matrices import Graph
from beamsum.core.methods import METHODS, Options
from beamsum.core.records import BadRecord, attempt
from beamsum.core.settings import Knobs
from beamsum.core.text import Article, Split, read_articles, split_text
from beamsum.schemas import Document


def read_in_genre(
    documents: Sequence[Document | BadRecord], options: Options, genre: Genre | None = None
) -> list[Article | BadRecord]:
    """Reads each document in the genre that is given, or asked for, or else in the one that it shows."""
    splits = [
        each if isinstance(each, BadRecord) else attempt(_split, each, options, genre) for each in documents
    ]
    articles = iter(
        read_articles([each for each in splits if isinstance(each, Split)], options.knobs.stemmer)
    )
    return [next(articles) if isinstance(each, Split) else each for each in splits]


def _split(document: Document, options: Options, genre: Genre | None) -> Split:
    is_cut_by_caller = bool(document.sentences) or options.knobs.unit == "paragraph"
    genre = genre or _genre_for(document, options, is_cut_by_caller)
    layout = None if is_cut_by_caller else genre.layout
    return split_text(document, options.language, options.knobs.unit, genre.name, layout)


def with_reviews_alike(articles: list[Article], options: Options) -> list[Article]:
    """Reads again, as reviews, the plain texts that only their company shows to be such."""
    if options.genre != "auto" or METHODS[options.method].composes or not is_group_of_reviews(articles):
        return articles
    plain = [each for each in articles if each.genre == NEWS.name and not each.document.sentences]
    again = zip(plain, read_in_genre([each.document for each in plain], options, REVIEWS), strict=True)
    reviews = {
        old: replace(new, duplicate_of=old.duplicate_of) for old, new in again if isinstance(new, Article)
    }
    return [reviews.get(each, each) for each in articles]


def knobs_for(graph: Graph, options: Options) -> Knobs:
    """The options' knobs, with the tuning of the group's genre."""
    tuning = genre_of_group(graph.articles).tuning
    return replace(options.knobs, tuning=tuning) if tuning else options.knobs


def _genre_for(document: Document, options: Options, is_cut_by_caller: bool) -> Genre:
    if options.genre != "auto":
        return GENRES[options.genre]
    if is_cut_by_caller or METHODS[options.method].composes or not isinstance(document.text, str):
        return NEWS
    return GENRES.get(document.genre or "") or genre_of(document.text)
