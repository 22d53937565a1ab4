"""Sorts tonight's stories into sections."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import apache_beam as beam

from beamsum.core.models import Encoder, Model
from beamsum.core.news import ActiveStory, Interests, lead_article, meaning_in, place_story, terms_meant
from beamsum.core.summary import Group

Tonight = tuple[ActiveStory, list[Group]]  # a story, with its sets of copies


class PlaceStories(beam.PTransform):
    """Gives each story's id with its `ActiveStory` and its `Placing`."""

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
    active, sets = tonight
    articles = [article for copies in sets for article in copies.articles]
    return active.story.id, (active, place_story(articles, active.story.timeline, interests, meant))


def _placed_by_meaning(stories: Sequence[Tonight], encoder: Encoder, interests: Interests) -> list[Any]:
    subjects = [
        (meaning_in(active.story.embedding), list(map(lead_article, sets))) for active, sets in stories
    ]
    meant = terms_meant(subjects, interests.included_terms(), encoder)
    return [_placed(story, interests, terms) for story, terms in zip(stories, meant, strict=True)]
