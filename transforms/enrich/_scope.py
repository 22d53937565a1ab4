"""Which folder a table mirrors, and which of its partitions a run leaves alone."""

import posixpath
from dataclasses import dataclass
from functools import cached_property

from beamsum.core.inputs import ExistingDataError
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Partition, Source, folder_of
from beamsum.transforms.enrich._ledger import Receipt
from beamsum.transforms.reading.base import partition_fields


def table_root(shared: str, output: str) -> str:
    """The folder above the partitions that the input lies in, but for those that the output names itself."""
    named, root = partition_fields(storage.join(output, "")), shared
    while (fields := partition_fields(f"{posixpath.basename(root[:-1])}/")) and not fields.keys() & named:
        root = root[: root.rfind("/", 0, -1) + 1]
    return root


@dataclass(frozen=True)
class Scope:
    """A run's input beside that of earlier runs, whose sources are known by their names and partitions.

    Attributes:
        patterns, folders: The paths as the user gave them, and those of them that are folders.
        root, old_root: The folder that the table mirrors, now and in the last run.
    """

    sources: list[Source]
    patterns: list[str]
    folders: list[str]
    root: str
    old_root: str

    def leaves_out(self, name: str, partition: Partition) -> bool:
        """Whether an earlier source is in a partition about which this run says nothing."""
        paths = [self.root + name, self.old_root + name]
        return self.has_no_rows_in(name, partition) and not any(
            storage.matching(paths, pattern, literal_brackets)
            for pattern in self._absolute
            for literal_brackets in {True, "[" not in pattern}
        )

    def has_no_rows_in(self, name: str, partition: Partition) -> bool:
        """Whether the input lacks the whole partition of an earlier source, and has not rearranged it."""
        is_alike = not self._layouts or tuple(partition) in self._layouts
        has_moved = self.old_root + name in self._paths
        return bool(partition) and is_alike and not has_moved and folder_of(partition) not in self._partitions

    def refuse_to_drop(self, stale: list[Receipt], keeps_expired: bool, output: str) -> None:
        """Refuses to drop the output of a file that this command left out, or that may have expired."""
        listed = tuple(storage.join(folder, "") for folder in self.folders)
        for name, partition in sorted({one.source: one.partition for one in stale}.items()):
            path = self.old_root + name
            if path not in self._paths and not path.startswith(listed) and storage.is_file(path):
                raise ExistingDataError(
                    f"{output} holds the rows of {storage.shown(path)}, which --input leaves out; "
                    "name it too, choose another folder, or start again with --overwrite"
                )
            if keeps_expired and partition and self._layouts and tuple(partition) not in self._layouts:
                raise ExistingDataError(
                    f"the input is no longer partitioned by {', '.join(partition)}, so expired rows cannot "
                    "be told from moved ones; choose another output folder, or give --no-keep-expired"
                )

    @cached_property
    def _absolute(self) -> list[str]:
        return list(map(storage.absolute, self.patterns))

    @cached_property
    def _paths(self) -> set[str]:
        return {source.file.path for source in self.sources}

    @cached_property
    def _partitions(self) -> set[str]:
        return {folder_of(source.partition) for source in self.sources}

    @cached_property
    def _layouts(self) -> set[tuple[str, ...]]:
        data = [one for one in self.sources if not (one.file.is_about_the_data or one.file.beside_data)]
        return {tuple(source.partition) for source in data}
