"""A span of nightly digests as one edition."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict

from beamsum.core.inputs import DataError, from_dict, without_credentials
from beamsum.core.news import RETELLING, Instalment, Interests, Night, interests_from, round_up
from beamsum.core.summary import Options
from beamsum.schemas import Source, Story
from beamsum.transforms.digest._index import has_index, update_index
from beamsum.transforms.digest._previous import EarlierRun, history_of, in_time_order, links_to, way_to
from beamsum.transforms.digest._publish import Layout, Publish, RankStories
from beamsum.transforms.pages import Edition, Envelope, address_on, checked_language
from beamsum.transforms.plumbing import Tally
from beamsum.transforms.stages import REPLIES, RunWriter
from beamsum.transforms.storage import relative, shown
from beamsum.transforms.writing import Contents, Output, OutputFolder, read_shard, write_run

_TIMELESS = Night(None, 0, None)  # so that coverage alone ranks the stories, and freshness does not
_RAISING = ("watch", "outlet_weights")


@dataclass
class Span:
    """The whole nights of a folder from `since` to `until`, oldest first, and what is wrong with others."""

    folder: str
    runs: list[EarlierRun] = field(default_factory=list)
    summaries: list[tuple[str, Night]] = field(default_factory=list)  # the shards
    seen: list[str] = field(default_factory=list)
    sections: dict[str, dict[str, Any]] = field(default_factory=dict)  # by name, the latest night's first
    faults: list[str] = field(default_factory=list)
    stories: int = 0  # the rows in `summaries`
    written: str | None = None  # when the last night was run
    interests: Interests = field(default_factory=Interests)  # what it raised


def span_of(digests: str, since: str | None, until: str | None) -> Span:
    """Finds a roundup's nights. Raises `DataError` if there is none."""
    history = history_of(digests, None, None)
    span = Span(
        history.folder or posixpath.dirname(history.runs[0].path),
        faults=list(map(shown, history.damaged.values())),
    )
    for run in in_time_order(history.runs):
        time, folder = run.night.time, OutputFolder(run.path)
        if time is None and (since or until):
            span.faults.append(f"{shown(run.path)} has no date")
        elif time is None or (since or "") <= time <= (until or time):
            try:
                manifest = folder.manifest()
            except DataError as error:
                span.faults.append(str(error))
                continue
            sections = {each["name"]: each for each in manifest.options.get("sections", ())}
            span.runs.append(run)
            span.written = manifest.started
            span.interests = interests_from(**{name: manifest.options.get(name) for name in _RAISING})
            span.stories += manifest.counts.get("summaries", 0)
            span.summaries += [(path, run.night) for path in folder.paths("summaries")]
            span.seen += folder.paths("seen")
            span.sections = sections | {
                name: one for name, one in span.sections.items() if name not in sections
            }
    if not span.runs:
        times = sorted(filter(None, (run.night.time for run in history.runs)))
        others = f" between these dates; its nights run from {times[0]} to {times[-1]}" if times else ""
        raise DataError("; ".join([f"{digests} has no finished digest{others}", *span.faults[:1]]))
    return span


@dataclass(kw_only=True, eq=False)
class WriteRoundup(beam.PTransform):
    """Reads the rows of a span of nights, joins those of each story, and writes the edition's folder."""

    span: Span
    output: Output
    top: int
    page_title: str
    page_language: str | None
    site_url: str | None  # of the folder of nights
    telling: Options  # the budget, and any writer
    envelope: Envelope
    options: dict[str, Any]  # for the manifest

    def __post_init__(self) -> None:
        path = self.output.folder.path
        self.page_language = checked_language(self.page_language) or self.span.runs[-1].language
        self._address = address_on(self.site_url, way_to(path, self.span.folder))
        self._has_index = has_index(self.span.folder)
        self._writer = RunWriter.of(self.telling, self.output.folder.locate(REPLIES))
        if self._writer:
            self._writer.check()
        for run in self.span.runs:
            if relative(path, run.path) is not None or relative(run.path, path) is not None:
                raise ValueError(f"--output overlaps the digest {shown(run.path)}; choose a separate folder")

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[str]:
        summaries = begin | "StoryShards" >> beam.Create(self.span.summaries).with_output_types(Any)
        seen = begin | "SeenShards" >> beam.Create(self.span.seen).with_output_types(str)
        told, retold = summaries | beam.FlatMapTuple(_instalments), seen | beam.FlatMap(_retellings)
        heirs = AsDict(told | "Merges" >> beam.FlatMap(_merges) | beam.CombinePerKey(max))
        stories = (
            {
                "told": told | "ByStory" >> beam.Map(_under_last_id, heirs),
                "retold": retold | "RetoldByStory" >> beam.Map(_under_last_id, heirs),
            }
            | beam.CoGroupByKey()
            | "RoundUp" >> beam.FlatMap(_round_up, self.telling.max_words)
            | "Rank" >> RankStories(_TIMELESS, self.span.interests)
        )
        edition = begin | "Edition" >> beam.Create([self._edition()])
        published = {"stories": stories, "edition": edition} | Publish(
            top=self.top,
            sections=list(self.span.sections.values()),
            envelope=self.envelope,
            language=self.page_language,
            writer=self._writer,
            options=self.telling,
        )
        warnings = [f"a night is left out: {fault}" for fault in self.span.faults]
        contents = Contents(
            rows=published["stories"],
            row_type=Story,
            command="roundup",
            options=self.options,
            rejects=[],
            files=published["files"],
            tallies=[published["layout"] | "Details" >> beam.Map(_details, warnings)],
        )
        return write_run(contents, self.output)

    def join_index(self) -> list[str]:
        """Adds the finished roundup to its nights' index, if it lies near them. Gives the warnings."""
        if self._has_index and relative(self.output.folder.path, posixpath.dirname(self.span.folder)):
            try:
                update_index(self.output.folder, self.span.folder)
            except DataError as error:  # a roundup needs no more than to read the nights
                return [f"the index of nights does not list this roundup: {error}"]
        return []

    def _edition(self) -> Edition:
        first, last = self.span.runs[0].night, self.span.runs[-1].night
        faults = len(self.span.faults)
        return Edition(
            self.page_title,
            last.time,
            last.number,
            missing=[("Nights", f"{faults:,} could not be used")] if faults else [],
            earlier=links_to(reversed(self.span.runs), self.output.folder.path),
            index=way_to(self.span.folder, self.output.folder.path) if self._has_index else None,
            address=self._address,
            is_roundup=True,
            first_night=first.time,
            input_changed=self.span.written,
        )


def _details(layout: Layout, warnings: list[str]) -> Tally:
    return Tally(details=layout.details, warnings=warnings)


def _instalments(path: str, night: Night) -> Iterator[tuple[str, Any]]:
    for row in map(without_credentials, read_shard(path)):
        yield row["group"], Instalment(night.time, night.number, from_dict(Story, row))


def _retellings(path: str) -> Iterator[tuple[str, Any]]:
    for row in map(without_credentials, read_shard(path)):
        if row["reason"] == RETELLING:
            yield row["story"], Source(row["id"], row["title"], row["url"], row["source"], row["published"])


def _merges(keyed: tuple[str, Any]) -> list[tuple[str, tuple[int, str]]]:
    """For each id that has ended, a night and the story that it was part of then."""
    id, instalment = keyed
    return [(entry.story, (instalment.night, id)) for entry in instalment.row.timeline if entry.story != id]


def _under_last_id(keyed: tuple[str, Any], heirs: dict[str, tuple[int, str]]) -> tuple[str, Any]:
    id, value = keyed
    night = 0
    while id in heirs and heirs[id][0] > night:  # only forwards, lest a night that was run again make a loop
        night, id = heirs[id]
    return id, value


def _round_up(story: tuple[str, dict[str, Iterable[Any]]], max_words: int) -> Iterator[Story]:
    id, parts = story
    if told := list(parts["told"]):
        yield round_up(id, told, list(parts["retold"]), max_words)
