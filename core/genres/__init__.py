"""Kinds of text. Each is one file here that makes a `Genre`, and one row of `GENRES`."""

from beamsum.core.genres._choose import GENRES, genre_of, genre_of_group, genre_of_pages, is_group_of_reviews
from beamsum.core.genres._genre import NEWS, Genre
from beamsum.core.genres._reviews import REVIEWS
from beamsum.core.genres._tuning import (
    DEFAULT_TUNING,
    ConceptTuning,
    CutTuning,
    KeyphraseTuning,
    MergeTuning,
    PhraseShapeTuning,
    RepeatTuning,
    SearchTuning,
    Tuning,
)
