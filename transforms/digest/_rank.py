"""The order of a night's stories."""

from dataclasses import replace

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsSingleton

from beamsum.core.stories import Table, prominence, stable_hash
from beamsum.schemas import Story
from beamsum.transforms.digest._pairs import as_table
from beamsum.transforms.digest._previous import Night
from beamsum.transforms.plumbing import restored


class RankStories(beam.PTransform):
    """Numbers the stories from 1. One worker sorts their scores, and sees no text."""

    def __init__(self, night: AsSingleton) -> None:
        self._night = night

    def expand(self, stories: beam.PCollection[Story]) -> beam.PCollection[Story]:
        ranks = stories | beam.Map(_standing, self._night) | beam.combiners.ToList() | beam.Map(_ranks)
        return stories | beam.Map(_with_rank, as_table(ranks))


def _standing(story: Story, night: Night) -> tuple[float, int]:
    return -round(prominence(story, night.time), 12), stable_hash(story.group)


def _ranks(standings: list[tuple[float, int]]) -> Table:
    by_rank = np.array([key for _, key in sorted(standings)], dtype=np.int64)
    return Table(np.sort(by_rank), by_rank.argsort() + 1)


def _with_rank(story: Story, ranks: Table) -> Story:
    row: Story = restored(story)
    return replace(row, rank=ranks.get(stable_hash(story.group)) or 0)
