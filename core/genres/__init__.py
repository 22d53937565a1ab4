"""Kinds of text. Each is one file here that makes a `Genre`, and one row of `GENRES`."""

from beamsum.core.genres._choose import GENRES, genre_of, genre_of_group, is_group_of_reviews
from beamsum.core.genres._genre import Genre
from beamsum.core.genres._news import NEWS
from beamsum.core.genres._reviews import REVIEWS

__all__ = ["GENRES", "NEWS", "REVIEWS", "Genre", "genre_of", "genre_of_group", "is_group_of_reviews"]
