"""Which earlier run a digest goes on from."""

import re
from dataclasses import dataclass

from beamsum.core.records import DataError
from beamsum.core.stories import STATE_VERSION
from beamsum.transforms.storage import absolute, is_file, list_files, relative, same_place
from beamsum.transforms.writing import MANIFEST, STAGING, OutputFolder, finished_folders

_SAME_FOLDER = "--previous is the same folder as --output. Give each night a folder of its own."


@dataclass
class Night:
    """Freshness counts from `time`. `number` is 1 more than that of the `previous` run, given by its path."""

    time: str | None
    number: int
    previous: str | None


@dataclass
class EarlierRun:
    """A finished digest."""

    path: str
    night: Night


@dataclass
class History:
    """The runs to choose from. The choice may have to wait for the date of tonight's newest article."""

    runs: list[EarlierRun]
    output: str | None  # tonight's folder, if it is known
    until: str | None
    named: bool = False  # --previous is the run itself

    def tonight(self, newest: str) -> Night:
        """The night, given the date of its newest article, which is empty if none has a date."""
        time = self.until or newest or None
        before = self.runs if self.named else self._before(time)
        if not before:
            return Night(time, 1, None)
        continued = {_name(run.night.previous) for run in before if run.night.previous}
        ends = [run for run in before if _name(run.path) not in continued] or before
        last = max(ends, key=lambda run: (run.night.time or "", run.night.number, _natural(run.path)))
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


def history_of(previous: str | None, output: str | None, until: str | None) -> History:
    """The runs at `previous`, which is one run or a folder of runs."""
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
        if (run := _open(folder)) is None:
            raise DataError(
                f"{previous} was not written by beamsum digest, so it has no stories to continue."
            )
        return History([run], output, until, named=True)
    others = [each for each in finished_folders(previous) if not (output and same_place(each.path, output))]
    runs = [_open(each) for each in others]
    return History([run for run in runs if run], output, until)


def _check_apart(previous: str, output: str) -> None:
    if same_place(previous, output):
        raise ValueError(_SAME_FOLDER)
    if relative(absolute(output), previous):
        raise ValueError("--output is inside the run that --previous names, which must not change.")


def _open(folder: OutputFolder) -> EarlierRun | None:
    manifest = folder.read_manifest(MANIFEST)
    if manifest.command != "digest":
        return None
    if manifest.details["state_version"] > STATE_VERSION:
        raise DataError(
            f"{folder.path} has digest state of version {manifest.details['state_version']}, "
            f"and this release reads up to {STATE_VERSION}. Upgrade beamsum."
        )
    return EarlierRun(folder.path, Night(**manifest.details["night"]))


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _shape(path: str) -> str:
    """The same for names that differ only in their numbers, such as dates."""
    return re.sub(r"\d+", "0", _name(path))


def _natural(path: str) -> str:
    """Sorts night-9 before night-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), _name(path))
