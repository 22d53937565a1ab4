"""Where the stages meet the genres."""

from dataclasses import replace

from beamsum.core.genres import GENRES, NEWS, REVIEWS, Genre, genre_of, genre_of_group, is_group_of_reviews
from beamsum.core.matrices import Graph
from beamsum.core.methods import METHODS, Options
from beamsum.core.settings import Knobs
from beamsum.core.text import Article, read_article
from beamsum.schemas import Document


def read_in_genre(document: Document, options: Options, genre: Genre | None = None) -> Article:
    """Reads a document in the genre that is given, or asked for, or else in the one that it shows."""
    knobs = options.knobs
    is_cut_by_caller = bool(document.sentences) or knobs.unit == "paragraph"
    genre = genre or _genre_for(document, options, is_cut_by_caller)
    layout = None if is_cut_by_caller else genre.layout
    article = read_article(
        document, language=options.language, stemmer=knobs.stemmer, unit=knobs.unit, layout=layout
    )
    article.genre = genre.name
    return article


def with_reviews_alike(articles: list[Article], options: Options) -> list[Article]:
    """Reads again, as reviews, the plain texts that only their company shows to be such."""
    if options.genre != "auto" or METHODS[options.method].composes or not is_group_of_reviews(articles):
        return articles
    return [
        replace(read_in_genre(each.document, options, REVIEWS), duplicate_of=each.duplicate_of)
        if each.genre == NEWS.name and not each.document.sentences
        else each
        for each in articles
    ]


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
