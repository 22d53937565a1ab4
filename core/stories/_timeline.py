"""A story's earlier nights."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from beamsum.core.stories._excerpts import excerpt_of, shortened
from beamsum.core.stories._state import ToldStory
from beamsum.schemas import Story, TimelineEntry

_MOST_NIGHTS = 30  # that a timeline keeps: the first, and the latest


def entry_of(row: Story, night: int, date: str | None) -> TimelineEntry:
    """What a story's row leaves for its timeline."""
    first = row.sentences[0]
    source = next(each for each in row.documents if each.id == first.doc_id)
    lead = excerpt_of(source, first.text, row.language)
    return TimelineEntry(
        date=date,
        night=night,
        story=row.group,
        headline=shortened(row.headline),
        lead=lead.text,
        doc_id=lead.id,
        url=lead.url,
        source=lead.outlet,
        language=row.language,
    )


def joined(timelines: Iterable[list[TimelineEntry]]) -> list[TimelineEntry]:
    """Timelines as one, oldest first. Of two entries for one story and night, the later given is kept."""
    entries = {(each.date or "", each.night, each.story): each for timeline in timelines for each in timeline}
    ordered = sorted(entries.values(), key=lambda each: (each.night, each.date or "", each.story))
    return ordered[:1] + ordered[1:][1 - _MOST_NIGHTS :]


def marked_outdated(timeline: list[TimelineEntry], leads: set[str]) -> list[TimelineEntry]:
    """The timeline with a mark on each entry that has one of these leads."""
    return [replace(entry, outdated=True) if entry.lead in leads else entry for entry in timeline]


def first_seen_of(earlier: list[ToldStory], night: str | None) -> str | None:
    """When the oldest of the stories that go on as one was first told, which for a new one is tonight."""
    return min(filter(None, (*map(_first_seen, earlier), night)), default=None)


def _first_seen(story: ToldStory) -> str | None:
    """State before version 3 has no such time, so the earliest date that it does have stands for it."""
    if story.first_seen or story.timeline:
        return story.first_seen
    dates = [each.time for each in story.told if each.time]
    if story.day is not None:
        day = datetime.fromtimestamp(0, UTC) + timedelta(days=story.day)
        dates = dates or [f"{day.date().isoformat()}T00:00:00Z"]
    return min(dates, default=None)
