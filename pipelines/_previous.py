"""Which earlier run a digest goes on from."""

import re
from dataclasses import dataclass

from beamsum.core.records import DataError
from beamsum.core.stories._state import STATE_VERSION
from beamsum.pipelines._errors import UsageError
from beamsum.transforms._storage import absolute, is_file, list_files, relative, same_place
from beamsum.transforms.digest._night import Night
from beamsum.transforms.writing import OutputFolder, finished_folders
from beamsum.transforms.writing._folder import MANIFEST, STAGING


@dataclass
class Run:
    """A finished digest."""

    path: str
    night: Night


@dataclass
class History:
    """The runs to choose from. The choice may have to wait for the date of tonight's newest article."""

    runs: list[Run]
    output: str
    until: str | None
    named: bool = False  # --previous is the run itself

    def tonight(self, newest: str) -> Night:
        time = self.until or newest or None
        before = [run for run in self.runs if self.named or self._is_before(run, time)]
        if not before:
            return Night(time, 1, None)
        last = max(before, key=lambda run: (run.night.time or "", run.night.number, _natural(run.path)))
        return Night(time or last.night.time, last.night.number + 1, last.path)

    def _is_before(self, run: Run, time: str | None) -> bool:
        if time and run.night.time and (self.until or time != run.night.time):
            return run.night.time < time
        return not self._follows_output(run)

    def _follows_output(self, run: Run) -> bool:
        """Where dates cannot tell, a run is later if it went on from an earlier version of this one."""
        previous = {_name(each.path): each.night.previous for each in self.runs}
        name = _name(run.path)
        while path := previous.pop(name, None):
            name = _name(path)
        return name == _name(self.output)


def history_of(previous: str | None, output: str, until: str | None) -> History:
    if previous is None:
        return History([], output, until)
    if same_place(previous, output):
        raise UsageError("--previous is the same folder as --output. Give each night a folder of its own.")
    folder = OutputFolder(previous)
    if is_file(folder.path):
        raise UsageError(f"--previous takes a folder, and {previous} is a file.")
    if folder.is_finished() or any(
        list_files(folder.locate(name)) for name in (STAGING, "summaries", "state")
    ):
        folder.manifest()  # refuses a run that is not whole
        if relative(absolute(output), folder.path):
            raise UsageError("--output is inside the run that --previous names, which must not change.")
        if (run := _open(folder)) is None:
            raise DataError(
                f"{previous} was not written by beamsum digest, so it has no stories to continue."
            )
        return History([run], output, until, named=True)
    runs = [_open(each) for each in finished_folders(previous) if not same_place(each.path, output)]
    return History([run for run in runs if run], output, until)


def _open(folder: OutputFolder) -> Run | None:
    manifest = folder.read_manifest(MANIFEST)
    if manifest.command != "digest":
        return None
    if manifest.details["state_version"] > STATE_VERSION:
        raise DataError(
            f"{folder.path} has digest state of version {manifest.details['state_version']}, "
            f"and this release reads up to {STATE_VERSION}. Upgrade beamsum."
        )
    return Run(folder.path, Night(**manifest.details["night"]))


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _natural(path: str) -> str:
    """Sorts night-9 before night-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), _name(path))
