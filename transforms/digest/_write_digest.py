"""The `WriteDigest` transform."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, asdict, dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from beamsum.core.inputs import iso_date
from beamsum.core.news import MUTED, RETELLING, STATE_VERSION, Seen
from beamsum.schemas import Reject, Story
from beamsum.transforms.digest._digest import ROUTINE_REJECTS
from beamsum.transforms.digest._index import check_index, update_index
from beamsum.transforms.digest._previous import (
    History,
    Start,
    as_only_night,
    check_still_first,
    links_to,
    runs_before,
    start_of_gap,
    way_to,
)
from beamsum.transforms.digest._publish import Layout, Publish
from beamsum.transforms.pages import LISTED, PAGE_LANGUAGES, Edition, Envelope, address_on, checked_language
from beamsum.transforms.plumbing import Tally, account_of, merge_tallies, side_copy
from beamsum.transforms.stages import REPLIES, RunWriter
from beamsum.transforms.storage import PathLike, times_changed
from beamsum.transforms.writing import Contents, Output, OutputFolder, recorded_options, write_run


@dataclass(eq=False, repr=False)
class WriteDigest(beam.PTransform):
    """Writes the rows of `Digest` to an output folder, with the pages and the state for the next night.

    It gives the manifest's path. Steps of your own, such as a `Map` or a `Filter`, may stand between the two
    if they keep the `Story` rows.

    Args:
        path: The folder, on any Beam file system.
        top: How many stories the front page shows in full, and each section that has no `top` of its own.
        page_title: Heads the pages, and gives the Atom feed its id.
        page_language: Of the pages' own words: ar, de, en, es or fr. By default it is the first of these in
            `summary_language`, or else that of most stories.
        index: Whether to keep an index of nights, with search and feeds, in the folder above `path`.
        site_url: The web address of the folder above `path`, so that the mail can link to the pages.
        mail_from, mail_to: The sender and the recipients that `digest.eml` names.
        format: Of the rows: "jsonl" or "parquet".
        overwrite: Whether to replace a finished run. It stays whole until the new one is written in full.
        rejects: The `Reject` rows to write and count. By default, those of `ReadDocuments` and `Digest`.
        max_rejects: The run fails, with no manifest, if more than this share of the records is rejected.
    """

    path: PathLike
    _: KW_ONLY
    top: int = 20
    page_title: str = "News digest"
    page_language: str | None = None
    index: bool = False
    site_url: str | None = None
    mail_from: str | None = None
    mail_to: str | Sequence[str] = ()
    format: str = "jsonl"
    overwrite: bool = False
    rejects: beam.PCollection[Reject] | None = None
    max_rejects: float = 0.5

    def __post_init__(self) -> None:
        if type(self.top) is not int or self.top < 1:
            raise ValueError(f"top must be a whole number of at least 1, not {self.top!r}")
        if not isinstance(self.page_title, str):
            raise ValueError(f"page_title must be a string, not {self.page_title!r}")
        self.output = Output(self.path, self.format, self.overwrite, self.max_rejects)
        self.page_language = checked_language(self.page_language)
        self._nights = posixpath.dirname(self.output.folder.path)
        self._address = address_on(self.site_url, way_to(self.output.folder.path, self._nights))
        recipients = (self.mail_to,) if isinstance(self.mail_to, str) else tuple(self.mail_to)
        self._envelope = Envelope(self.mail_from, recipients)

    def expand(self, stories: beam.PCollection[Story]) -> beam.PCollection[str]:
        account = account_of(stories)
        if len(account.digests) != 1:
            raise ValueError(
                "WriteDigest also stores the night's state, so its rows must come from one Digest. "
                "Rows that reach it only as a side input do not count."
            )
        (digest,), folder, telling = account.digests, self.output.folder, account.options[0]
        digest.history.refuse_as_output(folder.path)
        sections = digest.arguments["sections"]
        if self.index:
            check_index(self._nights, [each["name"] for each in sections])

        holds_back = telling.model is not None and telling.knobs.rewordings == "skip"
        edition = digest.start | "Edition" >> beam.Map(
            _edition,
            Edition(self.page_title, None, 0, index=".." if self.index else None, address=self._address),
            folder.path,
            digest.history.since,
            [file.path for reading in account.readings for file in reading.files],
            AsSingleton(_retellings(digest.seen)) if holds_back else [],
            *(AsSingleton(reading.tally) for reading in account.readings),
        )
        readers = (code for code in telling.summary_language or () if code in PAGE_LANGUAGES)
        state, evidence = digest.story_state, digest.evidence
        published = {"stories": stories, "edition": edition, "state": state, "evidence": evidence} | Publish(
            top=self.top,
            sections=sections,
            envelope=self._envelope,
            language=self.page_language or next(readers, None),
            writer=RunWriter.of(telling, folder.locate(REPLIES)),
            options=telling,
        )
        start = AsSingleton(side_copy(digest.start, "Start"))
        details = published["layout"] | "Details" >> beam.Map(_details, start, digest.history, folder.path)
        rejects = [source for reading in account.readings for source in reading.rejects] + digest.rejects
        options = {
            **(account.readings[0].arguments if len(account.readings) == 1 else {}),
            **recorded_options(account.options),
            **digest.arguments,
            "top": self.top,
            "page_title": self.page_title,
        }
        contents = Contents(
            rows=published["stories"],
            row_type=Story,
            command="digest",
            options=options,
            rejects=rejects if self.rejects is None else [self.rejects],
            routine_rejects=ROUTINE_REJECTS,
            is_whole=account.is_whole and self.rejects is None,
            tallies=[details, *digest.tallies, digest.seen | "CountSeen" >> beam.Map(_as_seen)],
            # Apart, so that the articles' rows, which are most, are written at once and wait for no page.
            tables={"state": [digest.article_state, published["state"]], "seen": [digest.seen]},
            files=published["files"],
        )
        self.output.guards = [partial(as_only_night, digest.history, folder.path)]
        manifest = write_run(contents, self.output)
        return manifest | "Index" >> beam.Map(_with_index, folder) if self.index else manifest


def _with_index(manifest_path: str, night: OutputFolder) -> str:
    update_index(night)
    return manifest_path


def _retellings(seen: beam.PCollection[Seen]) -> beam.PCollection[Any]:
    """The latest articles that had nothing new. A model can be wrong about that, so the page names them."""
    retellings = seen | "Retellings" >> beam.Filter(lambda row: row.reason == RETELLING)
    return retellings | beam.combiners.Top.Of(LISTED, key=lambda row: (row.published or "", repr(row)))


def _edition(
    start: Start,
    blank: Edition,
    output: str,
    since: str | None,
    inputs: list[str],
    held_back: list[Any],
    *tallies: Any,  # of the readers. Beam misreads any other annotation here
) -> Edition:
    night, blocked, read = start.night, start.notices, merge_tallies(tallies)
    missing = [(_last_steps(each.name), each.cause) for each in read.missing]
    earlier = list(runs_before(night))
    if earlier and (end := start_of_gap(earlier[0], since)):
        blocked = [*blocked, f"no night has read those from {end} to {since}"]
    return replace(
        blank,
        night=night.time,
        number=night.number,
        missing=missing + [("Articles", notice) for notice in blocked],
        more_missing=read.missing_total - len(missing),
        held_back=held_back,
        earlier=links_to(earlier, output),
        earlier_language=earlier[0].language if earlier else None,
        input_changed=None if night.time else _last_change(inputs),
    )


def _last_change(paths: list[str]) -> str | None:
    by_store = groupby(sorted(paths), lambda path: path.rpartition("://")[0])
    times = (time for _, alike in by_store for time in times_changed(list(alike)).values())
    return iso_date(max(times, default=None))


def _last_steps(path: str) -> str:
    """A file with its folder, which tells apart feeds of one name. Readers need not see the whole path."""
    return "/".join(path.rstrip("/").split("/")[-2:])


def _as_seen(row: Seen) -> Tally:
    return Tally(counts=Counter(["filtered" if row.reason == MUTED else "seen"]))


def _details(layout: Layout, start: Start, history: History, output: str) -> Tally:
    check_still_first(history, output)  # here, since this is among the last steps before the commit
    details = {"night": asdict(start.night), "state_version": STATE_VERSION}
    return Tally(details=details | layout.details, warnings=start.warnings + start.notices)
