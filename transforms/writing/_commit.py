"""Swaps a run's staged files into the output folder, so that a folder with a manifest is always whole.

A commit may be killed at any step, or run twice. Before it touches anything it leaves the new and the old
manifest in the staging folder as a journal, from which any later commit learns which files are beamsum's.
"""

from collections import Counter
from dataclasses import dataclass, replace

from beamsum.core.records import DataError
from beamsum.transforms import storage
from beamsum.transforms.plumbing import StagedFile
from beamsum.transforms.writing._folder import MANIFEST, SHARD, STAGING, OutputFolder, shard_name
from beamsum.transforms.writing._manifest import Manifest

_JOURNAL = ".journal"
_TABLES = {"summaries", "rejects"}


@dataclass(frozen=True)
class Attempt:
    """One attempt to fill a folder."""

    folder: OutputFolder
    id: str
    overwrite: bool

    @property
    def staging(self) -> str:
        return self.folder.locate(STAGING, self.id)

    def check(self) -> None:
        """Refuses a folder that this run may not fill."""
        if storage.is_file(self.folder.path):
            raise DataError(f"the output {self.folder.path} is a file, not a folder")
        if not self.folder.is_finished():
            return
        if not self.overwrite:
            raise DataError(f"{self.folder.path} already holds a finished run; --overwrite replaces it")
        self.folder.read_manifest(MANIFEST)  # without it, there is no telling which files to remove

    def commit(self, manifest: Manifest, staged: list[StagedFile]) -> None:
        folder, targets = self.folder, _final_names(staged)
        sizes = {name: file.size for name, file in targets.items() if file.table}
        content = replace(manifest, files=list(targets), sizes=sizes).to_bytes()
        present = folder.sizes()
        waiting = {name: file for name, file in targets.items() if _name_in(folder, file) in present}
        journal = f"{STAGING}/{self.id}.new{_JOURNAL}"

        if not waiting and MANIFEST in present and storage.read_bytes(folder.locate(MANIFEST)) == content:
            storage.delete_folder(folder.locate(STAGING))  # an earlier try got this far
            return
        for name, file in targets.items():
            size = present.get(_name_in(folder, file), present.get(name) if journal in present else None)
            if size != file.size:
                raise DataError(
                    f"{file.path} is gone or has changed; is another run writing to {folder.path}?"
                )
        self.check()
        ours = _written_by_beamsum(folder, present, _TABLES | {file.table for file in staged if file.table})
        # With shards but no record of them, someone removed the manifest, and the pages are that run's too.
        is_orphaned = bool(ours) and not _records(present)
        for name in targets.keys() & present.keys() - ours:
            if not is_orphaned:
                raise folder.in_the_way(name)

        folder.replace(journal, content)
        if MANIFEST in present:
            storage.move([(folder.locate(MANIFEST), folder.locate(STAGING, f"{self.id}.old{_JOURNAL}"))])
        stale = sorted(ours - targets.keys())
        storage.delete_files([folder.locate(name) for name in stale])
        for table in {name.rpartition("/")[0] for name in stale} - {""}:
            storage.delete_folder_if_empty(folder.locate(table))
        storage.move([(file.path, folder.locate(name)) for name, file in waiting.items()])
        storage.make_folder(folder.locate("rejects"))
        folder.replace(MANIFEST, content)
        storage.delete_folder(folder.locate(STAGING))


def clear_staged_files(folder: OutputFolder) -> None:
    """Frees the space of runs that failed, but keeps their journals."""
    staging = folder.locate(STAGING)
    files = storage.list_files(staging)
    if any(path.endswith(_JOURNAL) for path in files):
        storage.delete_files([path for path in files if not path.endswith(_JOURNAL)])
    else:
        storage.delete_folder(staging)


def _final_names(staged: list[StagedFile]) -> dict[str, StagedFile]:
    names, numbers = {}, Counter[str]()
    for file in sorted(staged, key=lambda file: (file.table or "", file.name, file.size, file.path)):
        if file.table is None:
            names[file.name] = file
        else:
            names[shard_name(file.table, numbers[file.table], file.path.rpartition(".")[2])] = file
            numbers[file.table] += 1
    return names


def _name_in(folder: OutputFolder, file: StagedFile) -> str:
    return file.path.removeprefix(folder.locate(""))


def _records(present: dict[str, int]) -> list[str]:
    return [
        name for name in present if name == MANIFEST or (name.startswith(STAGING) and name.endswith(_JOURNAL))
    ]


def _written_by_beamsum(folder: OutputFolder, present: dict[str, int], tables: set[str]) -> set[str]:
    listed = {name for record in _records(present) for name in folder.read_manifest(record).files}
    shards = {name for name in present if (shard := SHARD.fullmatch(name)) and shard["table"] in tables}
    return (listed & present.keys()) | shards
