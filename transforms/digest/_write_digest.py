"""The `WriteDigest` transform."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import apache_beam as beam

from beamsum.core.stories import STATE_VERSION, Seen
from beamsum.schemas import Reject, Story
from beamsum.transforms.digest._digest import ROUTINE_REJECTS
from beamsum.transforms.digest._previous import Night
from beamsum.transforms.digest._publish import Publish
from beamsum.transforms.plumbing import account_of
from beamsum.transforms.storage import PathLike
from beamsum.transforms.writing import Contents, Output, recorded_options, write_run


class WriteDigest(beam.PTransform):
    """Writes the rows of `Digest` to an output folder, with the pages and the state for the next night.

    It gives the manifest's path. Steps of your own, such as a `Map` or a `Filter`, may stand between the two
    if they keep the `Story` rows and are chained with `|`.

    Args:
        path: The folder, on any Beam file system.
        top: How many stories the pages show. The rows have them all.
        page_title: Heads the pages, and gives the Atom feed its id.
        format: Of the rows: "jsonl" or "parquet".
        overwrite: Whether to replace a finished run. It stays whole until the new one is written in full.
        rejects: The `Reject` rows to write and count. By default, those of `ReadDocuments` and `Digest`.
        max_rejects: The run fails, with no manifest, if more than this share of the records is rejected.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        top: int = 20,
        page_title: str = "News digest",
        format: str = "jsonl",
        overwrite: bool = False,
        rejects: beam.PCollection[Reject] | None = None,
        max_rejects: float = 0.5,
    ) -> None:
        if type(top) is not int or top < 1:
            raise ValueError(f"top must be a whole number of at least 1, not {top!r}")
        if not isinstance(page_title, str):
            raise ValueError(f"page_title must be a string, not {page_title!r}")
        self._output = Output(path, format, overwrite, max_rejects)
        self._top = top
        self._page_title = page_title
        self._rejects = rejects

    def expand(self, stories: beam.PCollection[Story]) -> beam.PCollection[str]:
        account = account_of(stories)
        if len(account.digests) != 1:
            raise ValueError(
                "WriteDigest also stores the night's state, so it must follow one Digest, with only steps "
                "chained by | between them. Pass other collections to those steps as side inputs."
            )
        (digest,) = account.digests
        digest.refuse_as_output(self._output.folder.path)

        inputs = {"stories": stories, "state": digest.state, "night": digest.night, "blocked": digest.blocked}
        published = inputs | Publish(self._top, self._page_title, account.readings)
        rejects = [source for reading in account.readings for source in reading.rejects] + digest.rejects
        options = {
            **(account.readings[0].arguments if len(account.readings) == 1 else {}),
            **recorded_options(account.options),
            **digest.arguments,
            "top": self._top,
            "page_title": self._page_title,
        }
        contents = Contents(
            rows=stories,
            row_type=Story,
            command="digest",
            options=options,
            rejects=rejects if self._rejects is None else [self._rejects],
            routine_rejects=ROUTINE_REJECTS,
            is_whole=account.is_whole and self._rejects is None,
            counts=digest.seen | beam.Map(_as_seen),
            tables={"state": published["state"], "seen": digest.seen},
            files=published["pages"],
            details=digest.night | beam.FlatMap(_details),
            warnings=digest.warnings,
        )
        return write_run(contents, self._output)


def _as_seen(row: Seen) -> tuple[str, int]:
    return "seen", 1


def _details(night: Night) -> Iterator[tuple[str, Any]]:
    yield "night", asdict(night)
    yield "state_version", STATE_VERSION
