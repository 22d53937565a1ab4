"""Which earlier run a digest goes on from, and what the user must know about that choice."""

import logging
import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from beamsum.core.inputs import DataError
from beamsum.core.news import STATE_VERSION, from_row
from beamsum.transforms.storage import (
    absolute,
    is_file,
    join,
    list_files,
    list_folders,
    relative,
    same_place,
    shown,
)
from beamsum.transforms.writing import MANIFEST, SHARD, STAGING, NewerDataError, OutputFolder, read_shard

_SAME_FOLDER = "--previous is the same folder as --output. Give each night a folder of its own."
# A night that had no --until ends at its newest article, so some hours before the next --since are usual.
_USUAL_LULL = timedelta(days=1)


@dataclass
class Night:
    """Freshness counts from `time`. `number` is 1 more than that of the `previous` run, given by its path."""

    time: str | None
    number: int
    previous: str | None


@dataclass
class EarlierRun:
    """A finished digest. `until` is that of its reader."""

    path: str
    night: Night
    until: str | None = None
    model: str | None = None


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
                warnings += _gap(runs[night.previous], self.since)
                warnings += _other_model(runs[night.previous], self.model)
                break
        for warning in warnings:
            logging.getLogger(__name__).warning(warning)
        return Start(night, warnings)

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
    output = output and absolute(output)
    if previous is None:
        return History([], output, until)
    if output and same_place(previous, output):
        raise ValueError(_SAME_FOLDER)
    folder = OutputFolder(previous)
    if is_file(folder.path):
        raise ValueError(f"--previous takes a folder, and {previous} is a file.")
    if folder.is_finished() or any(
        list_files(folder.locate(name)) for name in (STAGING, "summaries", "state")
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
    for path in (join(folder.path, name) for name in list_folders(folder.path)):
        try:
            if not (output and same_place(path, output)) and (run := open_run(OutputFolder(path))):
                history.runs.append(run)
        except NewerDataError:
            raise
        except DataError as error:
            history.damaged[path] = str(error)
    return history


def in_time_order(runs: list[EarlierRun]) -> list[EarlierRun]:
    """The runs, oldest first."""
    return sorted(runs, key=lambda run: (run.night.time or "", run.night.number, _natural(run.path)))


def _check_apart(previous: str, output: str) -> None:
    if same_place(previous, output):
        raise ValueError(_SAME_FOLDER)
    if relative(absolute(output), previous):
        raise ValueError("--output is inside the run that --previous names, which must not change.")


def open_run(folder: OutputFolder) -> EarlierRun | None:
    """Reads a digest's manifest. Any other folder gives None, as does a night that failed before it wrote."""
    if not folder.is_finished():
        if list_files(folder.locate("state")) and any(map(SHARD.fullmatch, folder.sizes())):
            raise DataError(f"{folder.locate(MANIFEST)} is missing")
        return None
    manifest = folder.read_manifest(MANIFEST)
    if manifest.command != "digest":
        return None
    try:
        if (version := manifest.details["state_version"]) <= STATE_VERSION:
            night, options = Night(**manifest.details["night"]), manifest.options
            run = EarlierRun(folder.path, night, options.get("until"), options.get("model"))
            _check_types(run)
            return run
    except (KeyError, TypeError, ValueError):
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


def _gap(last: EarlierRun, since: str | None) -> list[str]:
    if not (end := start_of_gap(last, since)):
        return []
    return [
        f"there is a gap: the last run, {shown(last.path)}, ends at {end}, and --since is {since}, so this "
        f"digest misses the articles in between; --since {end} takes them in"
    ]


def _other_model(last: EarlierRun, model: str | None) -> list[str]:
    if last.model == model:
        return []
    then, now = (f"the model {name}" if name else "no model" for name in (last.model, model))
    return [f"the last run had {then}, and this one has {now}, so earlier stories go on by their words alone"]


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _shape(path: str) -> str:
    """The same for names that differ only in their numbers, such as dates."""
    return re.sub(r"\d+", "0", _name(path))


def _natural(path: str) -> str:
    """Sorts night-9 before night-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), _name(path))
