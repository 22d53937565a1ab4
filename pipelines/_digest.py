"""The digest's pipeline, between reading and writing."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, AsSingleton
from apache_beam.transforms.error_handling import ErrorHandler

from beamsum.core.stories import STATE_VERSION
from beamsum.pipelines._previous import history_of
from beamsum.schemas import Document, Story
from beamsum.transforms.digest import Night, TellStories
from beamsum.transforms.pages import Edition, digest_files
from beamsum.transforms.stages import SplitSentences
from beamsum.transforms.writing import Extras, OutputFolder, read_shard


def build_digest(
    args: argparse.Namespace,
    documents: beam.PCollection[Any],
    error_handler: ErrorHandler,
    options: dict[str, Any],
) -> tuple[beam.PCollection[Any], Extras]:
    history = history_of(args.previous, args.output, args.until)
    night = documents | beam.Map(_published) | beam.CombineGlobally(_latest) | beam.Map(history.tonight)
    state = night | beam.FlatMap(_state_shards) | "SpreadState" >> beam.Reshuffle() | beam.FlatMap(read_shard)
    articles = documents | SplitSentences(error_handler=error_handler, **options)
    told = {"articles": articles, "state": state, "night": night} | TellStories(
        remember=args.remember, error_handler=error_handler
    )

    stories = told["stories"]
    top = stories | beam.Filter(_is_among, args.top)
    totals = stories | beam.Map(_sizes) | beam.CombineGlobally(beam.combiners.TupleCombineFn(sum, sum))
    return stories, Extras(
        counts=told["seen"] | beam.Map(_as_seen),
        tables={"state": told["state"]},
        files=night | beam.FlatMap(_pages, AsList(top), AsSingleton(totals), args.page_title),
        routine_rejects=("duplicate_id",),  # a feed that is saved every hour repeats its entries
        details=night | beam.FlatMap(_details),
    )


def _published(document: Document) -> str:
    return document.published or ""


def _latest(dates: Iterable[str]) -> str:
    return max(dates, default="")


def _state_shards(night: Night) -> list[str]:
    return OutputFolder(night.previous).paths("state") if night.previous else []


def _is_among(story: Story, top: int) -> bool:
    return story.rank <= top


def _sizes(story: Story) -> tuple[int, int]:
    return 1, len(story.documents)


def _as_seen(count: int) -> tuple[str, int]:
    return "seen", count


def _pages(night: Night, top: list[Story], totals: tuple[int, int], title: str) -> list[tuple[str, bytes]]:
    return digest_files(top, Edition(title, night.time, night.number, *totals))


def _details(night: Night) -> Iterator[tuple[str, Any]]:
    yield "night", asdict(night)
    yield "state_version", STATE_VERSION
