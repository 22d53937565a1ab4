"""Sorts tonight's stories into sections."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import apache_beam as beam

from beamsum.core.models import Encoder, Model
from beamsum.core.news import Interests, Telling, lead_article, meaning_in, place_story, terms_meant
from beamsum.core.summary import Group

Tonight = tuple[Telling, list[Group]]  # a story, with its sets of copies


class PlaceStories(beam.PTransform):
    """Gives each story's id with its `Telling` and its `Placing`."""

    def __init__(self, interests: Interests, model: Model | None) -> None:
        self._interests = interests
        self._model = model

    def expand(self, stories: beam.PCollection[Any]) -> beam.PCollection[tuple[str, Any]]:
        if self._model is None or not self._interests.included_terms():
            return stories | beam.Map(_placed, self._interests, frozenset())
        from beamsum.transforms.inference import WithModel

        step = partial(_placed_by_meaning, interests=self._interests)
        return stories | WithModel(step, self._model, tuple[str, Any])


def _placed(tonight: Tonight, interests: Interests, meant: frozenset[str]) -> tuple[str, Any]:
    telling, sets = tonight
    articles = [article for copies in sets for article in copies.articles]
    return telling.story.id, (telling, place_story(articles, telling.story.timeline, interests, meant))


def _placed_by_meaning(stories: Sequence[Tonight], encoder: Encoder, interests: Interests) -> list[Any]:
    subjects = [(meaning_in(telling.story.sense), list(map(lead_article, sets))) for telling, sets in stories]
    meant = terms_meant(subjects, interests.included_terms(), encoder)
    return [_placed(story, interests, terms) for story, terms in zip(stories, meant, strict=True)]
