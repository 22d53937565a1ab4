"""The night's pages, and the state once readers have had them."""

from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton

from beamsum.core.stories import Excerpt, after_showing, unshown_in
from beamsum.schemas import Story
from beamsum.transforms.digest._previous import Night
from beamsum.transforms.pages import Edition, digest_files
from beamsum.transforms.plumbing import Reading, WithSeveralCollections, merge_tallies


class Publish(WithSeveralCollections):
    """Makes the `pages`, and the `state` to store once they are shown.

    Takes the `stories`, the `state` rows, the `night`, and any notice that the input was `blocked`.
    """

    def __init__(self, top: int, title: str, readings: tuple[Reading, ...]) -> None:
        self._top = top
        self._title = title
        self._readings = readings

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, Any]:
        stories, state = inputs["stories"], inputs["state"]
        top = stories | "Top" >> beam.combiners.Top.Smallest(self._top, key=_rank)
        shown = AsSingleton(top | "Ids" >> beam.Map(_ids))
        totals = stories | beam.Map(_sizes) | beam.CombineGlobally(beam.combiners.TupleCombineFn(sum, sum))
        unshown = state | "Unshown" >> beam.FlatMap(_unshown, shown)
        pages = inputs["night"] | "Pages" >> beam.FlatMap(
            _pages,
            self._title,
            AsSingleton(top),
            AsSingleton(totals),
            AsDict(unshown),
            AsList(inputs["blocked"]),
            *(AsSingleton(reading.tally) for reading in self._readings),
        )
        return {"pages": pages, "state": state | "Shown" >> beam.Map(after_showing, shown)}


def _rank(story: Story) -> int:
    return story.rank


def _ids(top: list[Story]) -> set[str]:
    return {story.group for story in top}


def _sizes(story: Story) -> tuple[int, int]:
    return 1, len(story.documents)


def _unshown(row: dict[str, Any], shown: set[str]) -> list[tuple[str, list[Excerpt]]]:
    return [(row["id"], unshown_in(row))] if row.get("id") in shown else []


def _pages(
    night: Night,
    title: str,
    top: list[Story],
    totals: tuple[int, int],
    unshown: dict[str, list[Excerpt]],
    blocked: list[str],
    *tallies: Any,  # of the readers. Beam misreads any other annotation here
) -> list[tuple[str, bytes]]:
    read = merge_tallies(tallies)
    missing = [(_last_steps(each.name), each.cause) for each in read.missing]
    unlisted = read.missing_total - len(missing)
    missing += [("Articles", notice) for notice in blocked]
    edition = Edition(title, night.time, night.number, *totals, missing, unlisted)
    return digest_files(top, edition, unshown)


def _last_steps(path: str) -> str:
    """A file with its folder, which tells apart feeds of one name. Readers need not see the whole path."""
    return "/".join(path.rstrip("/").split("/")[-2:])
