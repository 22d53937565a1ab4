"""From the clusters of a night to its stories' rows, and to what the next night must know of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from beamsum.core.models import Encoder
from beamsum.core.news._copies import lead_article
from beamsum.core.news._headline import doubts_about, headline_of, without_first_sentence
from beamsum.core.news._interests import Interests, names_of_story
from beamsum.core.news._kinds import kind_of_story, with_kinds
from beamsum.core.news._memory import (
    ActiveStory,
    continue_story,
    knowing_what_was_told,
    sort_out_returns,
    story_id,
)
from beamsum.core.news._merging import PackedArticle, merge_story, unpack, with_more_sources, without_tokens
from beamsum.core.news._quoted_titles import with_titles, without_titles
from beamsum.core.news._revisions import MUTED, RETELLING, Seen
from beamsum.core.news._sections import place_story, terms_meant, without_muted
from beamsum.core.news._state import Told, ToldStory
from beamsum.core.news._stubs import no_story
from beamsum.core.news._subjects import stories_in
from beamsum.core.news._survey import Habits, Night, without_dates_ahead, without_furniture
from beamsum.core.news._tables import uid_of
from beamsum.core.news._vectors import meaning_in, vectors_alone
from beamsum.core.summary import Group, Options, embed_groups, source_of, summarize_groups
from beamsum.core.writer import Evidence, evidence_of_story
from beamsum.schemas import Reject, Source, Story, Summary

# Of a larger cluster, so many of the latest articles are opened, and so many of the others.
_LATEST_OPENED, _OTHERS_OPENED = 500, 500


@dataclass
class Cluster:
    """What has one label, in a set order. `vectors` are those of the articles."""

    label: int
    articles: list[PackedArticle]
    vectors: list[bytes]
    earlier: list[ToldStory]


@dataclass
class StoryEvidence:
    """A story's lines and, in a digest, what its state is to keep of each one that is cited."""

    id: str
    lines: list[Evidence]
    as_told: list[Told]


@dataclass
class _Untold:
    """A story that has articles tonight."""

    active: ActiveStory
    group: Group
    unopened: list[list[Source]]  # each original with its copies
    night: Night
    meant: frozenset[str] = frozenset()  # the terms that a model finds it to be about


def groups_in(cluster: Cluster) -> Iterator[Group | Reject]:
    """Each story of a cluster as one group, where nothing is remembered."""
    stories = stories_in(list(map(unpack, cluster.articles)), [])
    for sets, _ in stories:
        label = cluster.label if len(stories) == 1 else uid_of(lead_article(sets[0]).document)
        yield from merge_story(story_id(label, night=1), sets)


def open_cluster(
    cluster: Cluster, night: Night, habits: Habits, options: Options, interests: Interests
) -> Iterator[_Untold | Seen | ToldStory | Reject]:
    """Gives each story of a cluster, and what is left out. One with no article tonight stays quiet."""
    stories, unopened = _stories_of(cluster, night)
    tonight = sum(len(found) for found, _ in stories)
    others = [with_kinds(without_dates_ahead(without_tokens(each), night.time), habits) for each in unopened]
    others, muted = without_muted(others, interests)
    yield from muted
    for found, remembered in stories:
        wanted, muted = without_muted([with_kinds(each, habits) for each in found], interests)
        sets, earlier, seen = sort_out_returns(wanted, remembered)
        yield from (*muted, *seen)
        if not sets:
            yield from earlier
            continue
        leads, is_whole = list(map(lead_article, sets)), len(found) == tonight
        vectors = cluster.vectors if is_whole else vectors_alone(leads, cluster.vectors)
        new_id = story_id(cluster.label if is_whole else uid_of(leads[0].document), night.number)
        story = continue_story(new_id, vectors, leads, earlier, options, night.time)
        active, group = ActiveStory.of(story, leads), None
        for result in _as_group(story, sets, habits):
            if isinstance(result, Reject):
                yield result
            else:
                group = with_titles(result.with_parts(options=options))
        if group is not None:
            sources = [[source_of(one, options.keep_text) for one in each.articles] for each in others]
            yield _Untold(active, group, sources, night)
            continue
        yield from (no_story(each) for copies in others for each in copies.articles)
        if story.told:
            yield active.story


def _stories_of(
    cluster: Cluster, night: Night
) -> tuple[list[tuple[list[Group], list[ToldStory]]], list[PackedArticle]]:
    """Gives the stories that a cluster holds, and those of its articles that were not opened to find them.

    A briefing reads only a few dozen. But if a sample holds several stories, as the articles of one template
    do, then any other article may be a story too, and all are opened.
    """

    def stories_among(articles: list[PackedArticle]) -> list[tuple[list[Group], list[ToldStory]]]:
        opened = [without_dates_ahead(unpack(packed), night.time) for packed in articles]
        return stories_in(opened, cluster.earlier)

    if len(cluster.articles) > _LATEST_OPENED + _OTHERS_OPENED:
        by_time = sorted(cluster.articles, key=lambda packed: packed.time)
        others = sorted(by_time[:-_LATEST_OPENED], key=lambda packed: packed.uid)  # a fair sample
        stories = stories_among(others[:_OTHERS_OPENED] + by_time[-_LATEST_OPENED:])
        if len(stories) == 1 and any(group.copy_of is None for group in stories[0][0]):
            return stories, others[_OTHERS_OPENED:]
    return stories_among(cluster.articles), []


def _as_group(story: ToldStory, sets: list[Group], habits: Habits) -> Iterator[Group | Reject]:
    """The story's articles as one group, which knows what the story has told."""
    for result in merge_story(story.id, sets):
        if isinstance(result, Reject):
            yield result
        else:
            yield from without_furniture(knowing_what_was_told(result, story), habits)


def with_embeddings(stories: Sequence[_Untold], encoder: Encoder, interests: Interests) -> list[_Untold]:
    groups, meant = embed_groups([each.group for each in stories], encoder), [each.meant for each in stories]
    if terms := interests.included_terms():
        subjects = [
            (meaning_in(each.active.story.embedding), each.group.distinct_articles()) for each in stories
        ]
        meant = terms_meant(subjects, terms, encoder)
    return [
        replace(each, group=group, meant=own) for each, group, own in zip(stories, groups, meant, strict=True)
    ]


def tell_stories(stories: list[_Untold], interests: Interests) -> list[list[Any]]:
    summaries = summarize_groups([each.group for each in stories])
    return [list(_tell(each, row, interests)) for each, row in zip(stories, summaries, strict=True)]


def _tell(untold: _Untold, summary: Summary, interests: Interests) -> Iterator[Any]:
    """The story's row, or else its articles as seen or muted, and what the next night must know of it."""
    active, story, group = untold.active, untold.active.story, untold.group
    summary = without_titles(summary, group.articles)
    headline = headline_of(summary) if summary.sentences else None
    opening = [headline.text, summary.sentences[0].text] if headline else []
    placing = place_story(group.articles, opening, summary.language, story.timeline, interests, untold.meant)
    sources = with_more_sources(summary.documents, untold.unopened)
    if headline and not placing.is_muted:
        summary = without_first_sentence(summary) if headline.is_first_sentence else summary
        kind, languages = kind_of_story(summary.documents), group.options.summary_language
        row = Story(
            **vars(replace(summary, documents=sources)),
            rank=0,
            headline=headline.text,
            status="continuing" if story.told else "new",
            sections=placing.sections,
            matches=placing.matches,
            first_seen=story.first_seen,
            timeline=active.timeline_before(summary, kind),
            untranslated=bool(languages) and summary.language not in languages,
            kind=kind,
            headline_doc_id=headline.source.id if headline.source else None,
            doubts=[] if summary.sentences else doubts_about(group.originals()),
        )
        story = active.after(row, untold.night.number, untold.night.time)
        if names_of_story(interests.drop, story.id, (each.url for each in sources)):
            story = replace(story, timeline=row.timeline)  # it is told, but there is no page to link to
            yield from (Seen.of(source, MUTED, None, story.id) for source in sources)
        else:
            yield row
            if group.options.writing:
                lines = evidence_of_story(group.distinct_articles(), group.told)
                yield StoryEvidence(story.id, lines, [active.as_told(each.citation) for each in lines])
    else:
        reason, repeats = (MUTED, None) if placing.is_muted else (RETELLING, story.lead)
        yield from (Seen.of(source, reason, repeats, story.id) for source in sources)
    if story.told:
        yield story
