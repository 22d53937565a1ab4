"""The order of a night's stories, by a sample sort, so that no worker has a list of them all.

Its steps:

    Sample     a fixed number of standings divide all the others into ranges
    Sizes      the size of each range says at which rank it starts
    ByRange    each range is sorted alone
    ById       each story meets its rank
"""

from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsSingleton

from beamsum.core.news import prominence, stable_hash
from beamsum.schemas import Story
from beamsum.transforms.digest._bins import Exchange
from beamsum.transforms.digest._previous import Night
from beamsum.transforms.plumbing import restored

_RANGES = 1000

Standing = tuple[float, int]  # sorts the most prominent first. Its second part is a hash of the story's id


class RankStories(beam.PTransform):
    """Numbers the stories from 1."""

    def __init__(self, night: AsSingleton) -> None:
        self._night = night

    def expand(self, stories: beam.PCollection[Story]) -> beam.PCollection[Story]:
        standings = stories | "Standings" >> beam.Map(_standing, self._night)
        bounds = standings | "Sample" >> beam.combiners.Top.Of(_RANGES, key=_id_in) | beam.Map(sorted)
        in_ranges = standings | "InRange" >> beam.Map(_in_range, AsSingleton(bounds))
        sizes = in_ranges | "Sizes" >> beam.combiners.Count.PerKey()
        ranks = in_ranges | "ByRange" >> Exchange(_ranks, AsDict(sizes))
        by_id = {"stories": stories | beam.Map(_by_id), "ranks": ranks}
        return by_id | "ById" >> Exchange(_with_rank).with_output_types(Story)


def _standing(story: Story, night: Night) -> Standing:
    return -round(prominence(story, night.time), 12), stable_hash(story.group)


def _id_in(standing: Standing) -> int:
    return standing[1]


def _in_range(standing: Standing, bounds: list[Standing]) -> tuple[int, Standing]:
    return bisect(bounds, standing), standing


def _ranks(number: int, standings: Iterable[Standing], sizes: dict[int, int]) -> Iterator[tuple[int, int]]:
    first = 1 + sum(size for other, size in sizes.items() if other < number)
    return ((_id_in(standing), rank) for rank, standing in enumerate(sorted(standings), first))


def _by_id(story: Story) -> tuple[int, Any]:
    return stable_hash(story.group), restored(story)


def _with_rank(id: int, joined: dict[str, Any]) -> Iterator[Story]:
    return (replace(story, rank=min(joined["ranks"])) for story in joined["stories"])
