"""A digest's earlier runs: which it goes on from, how its pages link to them, and keeping rivals out."""

import json
import logging
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from urllib.parse import quote

from beamsum.core.inputs import BusyDataError, DataError
from beamsum.core.news import STATE_VERSION, Night, from_row
from beamsum.transforms import storage
from beamsum.transforms.pages import EarlierNight
from beamsum.transforms.storage import same_place, shown
from beamsum.transforms.writing import MANIFEST, SHARD, STAGING, NewerDataError, OutputFolder, read_shard

_SAME_FOLDER = "--previous is the same folder as --output. Give each night a folder of its own."
# A night that had no --until ends at its newest article, so some hours before the next --since are usual.
_USUAL_LULL = timedelta(days=1)

PLACES = "_places.json"  # the page of each of an edition's stories
_MOST_LINKED = 90  # nights back; each costs the reading of a manifest
_CLAIM = "_beamsum_claim"  # not in the staging folder, which would make a folder of runs look like one run


@dataclass
class EarlierRun:
    """A finished digest. `until` is that of its reader."""

    path: str
    night: Night
    until: str | None = None
    model: str | None = None
    language: str | None = None  # of its pages


@dataclass
class Start:
    """The night, and the warnings about its dates and the runs before it. `notices` are for readers too."""

    night: Night
    warnings: list[str]
    notices: list[str] = field(default_factory=list)


@dataclass
class History:
    """The runs to choose from. The choice may have to wait for the date of tonight's newest article."""

    runs: list[EarlierRun]
    output: str | None  # tonight's folder, if it is known
    until: str | None
    named: bool = False  # --previous is the run itself
    since: str | None = None
    folder: str | None = None  # of runs, unless --previous is the run itself
    model: str | None = None  # tonight's, by its name
    damaged: dict[str, str] = field(default_factory=dict)  # the folders that could not be opened, and why

    def start(self, newest: str, is_whole: bool = False) -> Start:
        """Chooses as `tonight` does, but passes over each run that is damaged.

        It reads the chosen run's state to find that out, unless the caller has, and says that it `is_whole`.
        """
        runs = {run.path: run for run in self.runs}
        warnings = [_passed_over(path, cause) for path, cause in self.damaged.items()]
        while (night := replace(self, runs=list(runs.values())).tonight(newest)).previous:
            try:
                for path in [] if is_whole else state_shards(night):
                    check_shard(path)
            except DataError as error:
                if self.named:
                    raise
                warnings.append(_passed_over(runs.pop(night.previous).path, str(error)))
            else:
                warnings += self._warnings_about(runs[night.previous])
                break
        for warning in warnings:
            logging.getLogger(__name__).warning(warning)
        return Start(night, warnings)

    def _warnings_about(self, last: EarlierRun) -> Iterator[str]:
        if end := start_of_gap(last, self.since):
            yield (
                f"there is a gap: the last run, {shown(last.path)}, ends at {end}, and --since is "
                f"{self.since}, so this digest misses the articles in between; --since {end} takes them in"
            )
        if last.model != self.model:
            then, now = (f"the model {name}" if name else "no model" for name in (last.model, self.model))
            both = f"the last run had {then}, and this one has {now}"
            yield f"{both}, so earlier stories go on by their words alone"

    def tonight(self, newest: str) -> Night:
        """The night, given the date of its newest article, which is empty if none has a date."""
        time = self.until or newest or None
        before = self.runs if self.named else self._before(time)
        if not before:
            return Night(time, 1, None)
        continued = {_name(run.night.previous) for run in before if run.night.previous}
        ends = [run for run in before if _name(run.path) not in continued] or before
        last = in_time_order(ends)[-1]
        return Night(time or last.night.time, last.night.number + 1, last.path)

    def refuse_as_output(self, path: str) -> None:
        """Refuses to write where the night may have taken its memory from."""
        if self.output is not None and not same_place(self.output, path):
            raise ValueError(f"Digest was given output={self.output!r}, but WriteDigest writes to {path}.")
        if self.named:
            _check_apart(self.runs[0].path, path)
        elif any(
            same_place(run.path, path) for run in (self._before(self.until) if self.until else self.runs)
        ):
            raise ValueError(
                f"{path} is one of the runs that this digest may go on from. "
                "To run that night again, give Digest the same folder as output=."
            )

    def _before(self, time: str | None) -> list[EarlierRun]:
        followers = self._followers()

        def is_before(run: EarlierRun) -> bool:
            if time and run.night.time and (self.until or run.night.time < time):
                return run.night.time < time
            # The newest article is a weak clock: a feed may be stale or undated, or dated in the future.
            if _name(run.path) in followers:
                return False
            if self.output and _shape(run.path) == _shape(self.output):
                return _natural(run.path) < _natural(self.output)
            return not time or (run.night.time or "") <= time

        return list(filter(is_before, self.runs))

    def _followers(self) -> set[str]:
        """The runs that went on, directly or not, from an earlier version of this one."""
        found = {_name(self.output)} if self.output else set()
        for run in sorted(self.runs, key=lambda run: run.night.number):
            if run.night.previous and _name(run.night.previous) in found:
                found.add(_name(run.path))
        return found


def history_of(
    previous: str | None, output: str | None, until: str | None, since: str | None = None
) -> History:
    """The runs at `previous`, which is one run or a folder of runs."""
    output = output and storage.absolute(output)
    if previous is None:
        return History([], output, until)
    if output and same_place(previous, output):
        raise ValueError(_SAME_FOLDER)
    folder = OutputFolder(previous)
    if storage.is_file(folder.path):
        raise ValueError(f"--previous takes a folder, and {previous} is a file.")
    if folder.is_finished() or any(
        storage.list_files(folder.locate(name)) for name in (STAGING, "summaries", "state")
    ):
        folder.manifest()  # refuses a run that is not whole
        if output:
            _check_apart(folder.path, output)
        if (run := open_run(folder)) is None:
            raise DataError(
                f"{previous} was not written by beamsum digest, so it has no stories to continue."
            )
        return History([run], output, until, named=True, since=since)
    history = History([], output, until, since=since, folder=folder.path)
    for path in (storage.join(folder.path, name) for name in storage.list_folders(folder.path)):
        try:
            if not (output and same_place(path, output)) and (run := open_run(OutputFolder(path))):
                history.runs.append(run)
        except NewerDataError:
            raise
        except DataError as error:
            history.damaged[path] = str(error)
    return history


def time_order(time: str | None, number: int, path: str) -> tuple[str, int, str]:
    """Sorts editions, oldest first."""
    return time or "", number, _natural(path)


def in_time_order(runs: list[EarlierRun]) -> list[EarlierRun]:
    return sorted(runs, key=lambda run: time_order(run.night.time, run.night.number, run.path))


def _check_apart(previous: str, output: str) -> None:
    if same_place(previous, output):
        raise ValueError(_SAME_FOLDER)
    if storage.relative(storage.absolute(output), previous):
        raise ValueError("--output is inside the run that --previous names, which must not change.")


def open_run(folder: OutputFolder) -> EarlierRun | None:
    """Reads a digest's manifest. Any other folder gives None, as does a night that failed before it wrote."""
    if not folder.is_finished():
        if storage.list_files(folder.locate("state")) and any(map(SHARD.fullmatch, folder.sizes())):
            raise DataError(f"{folder.locate(MANIFEST)} is missing")
        return None
    manifest = folder.read_manifest(MANIFEST)
    if manifest.command != "digest":
        return None
    try:
        if (version := manifest.details["state_version"]) <= STATE_VERSION:
            night, options = Night(**manifest.details["night"]), manifest.options
            language = manifest.details.get("edition", {}).get("language")
            run = EarlierRun(folder.path, night, options.get("until"), options.get("model"), language)
            _check_types(run)
            return run
    except (AttributeError, KeyError, TypeError, ValueError):
        raise DataError(f"{folder.locate(MANIFEST)} is damaged: it does not describe its night") from None
    raise NewerDataError(
        f"{folder.path} has digest state of version {version}, "
        f"and this release reads up to {STATE_VERSION}. Upgrade beamsum."
    )


def _check_types(run: EarlierRun) -> None:
    if type(run.night.number) is not int or not isinstance(run.night.previous, str | None):
        raise TypeError
    if any(
        time is not None and not datetime.fromisoformat(time).tzinfo for time in (run.night.time, run.until)
    ):
        raise ValueError


def state_shards(night: Night) -> list[str]:
    """The files of the state that a night goes on from. Raises `DataError` unless each has its size."""
    return OutputFolder(night.previous).paths("state") if night.previous else []


def check_shard(path: str) -> None:
    """Raises `DataError` unless every row is one of the state."""
    for row in read_shard(path):
        try:
            from_row(row)
        except (KeyError, TypeError, ValueError):
            raise DataError(f"{path} is damaged: it has a row that is not digest state") from None


def _passed_over(path: str, cause: str) -> str:
    return shown(f"passed over the damaged run {path}, so its news may be told again: {cause}")


def start_of_gap(last: EarlierRun, since: str | None) -> str | None:
    """When the dates of the last run ended, if tonight's start after that."""
    end = last.until or last.night.time
    if not end or not since:
        return None
    allowed = timedelta() if last.until else _USUAL_LULL
    return end if datetime.fromisoformat(since) - datetime.fromisoformat(end) > allowed else None


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _shape(path: str) -> str:
    """The same for names that differ only in their numbers, such as dates."""
    return re.sub(r"\d+", "0", _name(path))


def _natural(path: str) -> str:
    """Sorts night-9 before night-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), _name(path))


def runs_before(night: Night) -> Iterator[EarlierRun]:
    """The runs that a night goes on from, latest first, as far back as they are still there."""
    path = night.previous
    for _ in range(_MOST_LINKED):
        try:
            if path is None or (run := open_run(OutputFolder(path))) is None:
                return
        except DataError:  # a damaged night only ends the links
            return
        yield run
        path = run.night.previous
        # A folder of runs may have been moved since a manifest named one of them.
        beside = path and storage.join(posixpath.dirname(run.path), posixpath.basename(path))
        if path and beside and beside not in (path, run.path) and not OutputFolder(path).is_finished():
            path = beside


def links_to(runs: Iterable[EarlierRun], output: str) -> list[EarlierNight]:
    """Relative links, so that a folder of runs can be served from anywhere. Other stores get none."""
    ways = ((run, way_to(run.path, output)) for run in runs)
    return [EarlierNight(run.night.number, run.night.time, run.path, way) for run, way in ways if way]


def way_to(folder: str, start: str) -> str | None:
    """A folder's address relative to another, unless they are on different stores."""
    way = posixpath.relpath(f"/{folder}", f"/{start}")
    return quote(way, errors="surrogateescape") if _root(folder) == _root(start) else None


def with_pages(nights: list[EarlierNight], wanted: set[tuple[int, str]]) -> list[EarlierNight]:
    """Looks up the page of each `wanted` story, which is given by its night's number and its id."""

    def pages_in(night: EarlierNight) -> dict[str, int]:
        ids, pages = [id for number, id in wanted if number == night.number], dict[str, int]()
        with suppress(DataError, ValueError):  # an earlier release has none, so its front page must do
            pages = json.loads(storage.read_bytes(storage.join(night.path, PLACES))) if ids else {}
        return {id: pages.get(id, 0) for id in ids}

    return [replace(night, pages=pages_in(night)) for night in nights]


def _root(path: str) -> list[str]:
    """The drive, or the file system and its bucket."""
    return path.split("/")[: 1 if storage.is_local(path) else 3]


@contextmanager
def as_only_night(history: History, output: str) -> Iterator[None]:
    """Holds the folder of runs that a night both goes on from and adds to, or raises `BusyDataError`.

    A night chooses its earlier runs when its pipeline is built, which may be long before it runs. So this
    also checks that no night has finished there since.
    """
    if history.folder is None or not same_place(history.folder, posixpath.dirname(output)):
        yield
        return
    with OutputFolder(history.folder).claimed(_CLAIM):
        _check_unchanged(history, history.folder, output)
        yield


def check_still_first(history: History, output: str) -> None:
    """Raises if `previous` was empty only because it is last night's folder, and that night ran late."""
    if history.folder and not history.runs and same_place(*map(posixpath.dirname, (history.folder, output))):
        _check_unchanged(history, history.folder, output)


def _check_unchanged(history: History, folder: str, output: str) -> None:
    if any(run not in history.runs for run in history_of(folder, output, None).runs):
        raise BusyDataError(f"another run has written to {folder} since this one began; run this night again")
