"""The driver's side of a run: find what is missing, clear what is stale, and close the table."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import apache_beam as beam

from beamsum.core.inputs import DataError, ExistingDataError, to_json
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import Job, Source, sources_of
from beamsum.transforms.enrich._ledger import LEDGER, Ledger, Receipt, in_the_way, manifest_of, read_ledger
from beamsum.transforms.enrich._upgrade import RenewReceipts
from beamsum.transforms.enrich._writers import SCHEMA
from beamsum.transforms.reading import find_inputs
from beamsum.transforms.writing import MANIFEST, DamagedDataError, Manifest, clear_staged_files, timed


@dataclass(frozen=True)
class Work:
    """What a run has to do.

    Attributes:
        sources: Those with missing pieces. `rows_kept` of their rows are done already.
        unchanged, removed: How many other sources are whole, and how many are gone.
    """

    sources: list[Source]
    rows_kept: int
    unchanged: int
    removed: int


class EnrichedTable:
    """An output folder of `enrich`, and the input that it mirrors.

    Under `skip_if_done`, `overwrite` starts again only a table that has other settings.
    """

    def __init__(self, job: Job, patterns: list[str], overwrite: bool, skip_if_done: bool) -> None:
        self._job, self._folder, self._overwrite = job, job.folder, overwrite
        self._skip_if_done = skip_if_done
        self._start = time.time()
        self._patterns = patterns
        self._inputs = find_inputs(patterns, job.reading.allow_empty)
        self._inputs.refuse_as_output(job.folder.path)
        self._root = self._inputs.root
        self.sources = sources_of(self._inputs.files, job)

    @contextmanager
    def opened(self, run: Callable[[beam.PTransform], None]) -> Iterator[Work]:
        """Has the folder to itself within this. By then, it holds only rows that the input still has.

        Args:
            run: Runs a transform as a pipeline of its own, which a table of an older version needs once.
        """
        if storage.is_file(self._folder.path):
            raise DataError(f"the output {self._folder.path} is a file, not a folder")
        with self._folder.claimed():
            work = self._begin(run)
            try:
                yield work
            finally:
                with suppress(DataError):  # an earlier fault is the one to report
                    clear_staged_files(self._folder)

    def finished(self) -> Manifest | None:
        """The manifest of an opened table that needs nothing more."""
        with suppress(DamagedDataError):
            return self._folder.read_manifest(MANIFEST) if self._folder.is_finished() else None
        return None

    def close(self, max_rejects: float, reject_bad_files: bool) -> Manifest:
        """Gathers the workers' receipts and writes the manifest, unless they show that the run failed."""
        ledger = read_ledger(self._folder)
        if ledger is None:
            raise DataError(f"{self._folder.locate(LEDGER)} was deleted during the run")
        ledger.save(self._folder)
        present = self._folder.sizes()
        receipts = _by_source([receipt for receipt in ledger.receipts if _is_placed(receipt, present)])
        for source in self.sources:
            if not _is_whole(receipts[source.name]) and not any(one.problem for one in receipts[source.name]):
                raise DataError(
                    f"the output of {storage.shown(source.file.path)} is not whole; the workers must reach "
                    f"{self._folder.path}, and nothing else may change it"
                )
        manifest = manifest_of(self._job, self._inputs, ledger.receipts, max_rejects, reject_bad_files)
        manifest.options = {"input": self._patterns, **manifest.options}
        manifest.files += [name for name in (LEDGER, SCHEMA) if name in present]
        manifest = timed(manifest, self._start, time.time())
        replace(ledger, was_finished=True).save(self._folder)
        self._folder.replace(MANIFEST, manifest.to_bytes())
        return manifest

    def _begin(self, run: Callable[[beam.PTransform], None]) -> Work:
        present = self._folder.sizes()
        settings = json.loads(to_json(self._job.chosen()))
        old = read_ledger(self._folder)
        if old is None:
            self._refuse_if_taken(present)
            old = Ledger(settings, self._root)
        goes_on = self._goes_on(old, settings)
        if goes_on:
            old = self._upgraded(old, present, run)
        sources = {source.name: source for source in self.sources}
        kept: list[Receipt] = []
        stale: list[Receipt] = []
        cut: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        for receipt in old.receipts:
            is_current = goes_on and _is_current(receipt, sources.get(receipt.source))
            (kept if is_current and _is_placed(receipt, present) else stale).append(receipt)
            if is_current:  # then making a shorter file again will show whether it was only cut short
                sizes = receipt.files.items()
                cut[receipt.source] |= {name for name, size in sizes if 0 < present.get(name, 0) < size}
        if not self._overwrite:
            self._refuse_another_input(old.root, stale)
        outdated = {name: one for one in stale for name in one.files if name not in cut[one.source]}
        self._refuse_if_changed(outdated, present)

        done = _by_source(kept)
        missing = [
            replace(source, done=frozenset(one.piece for one in done[source.name]), cut=cut[source.name])
            for source in self.sources
            if not _is_whole(done[source.name])
        ]
        clear_staged_files(self._folder)
        if missing or stale or not goes_on or old.root != self._root or LEDGER not in present:
            self._delete([MANIFEST], present)
            old.save(self._folder)  # so no loose receipt can outlive its settings
            self._delete(list(outdated), present)
            self._delete([] if kept else [SCHEMA], present)
            Ledger(settings, self._root, goes_on and old.was_finished, kept).save(self._folder)
        removed = {receipt.source for receipt in stale} - sources.keys()
        rows_kept = sum(one.counts.get("used", 0) for source in missing for one in done[source.name])
        return Work(missing, rows_kept, len(self.sources) - len(missing), len(removed))

    def _upgraded(
        self, old: Ledger, present: dict[str, int], run: Callable[[beam.PTransform], None]
    ) -> Ledger:
        """The ledger with a new receipt for each piece of version 1 that still has its source's rows."""
        placed = _by_source([one for one in old.receipts if one.hashes is None and _is_placed(one, present)])
        unproven = {one.file.path: (one, placed[one.name]) for one in self.sources if one.name in placed}
        if not unproven:
            return old
        old.save(self._folder)  # so that an older release meets a newer version, and no unknown receipt
        run(RenewReceipts(unproven, self._job))
        new = read_ledger(self._folder) or old
        new.save(self._folder)
        return new

    def _goes_on(self, old: Ledger, settings: dict[str, object]) -> bool:
        """Whether the run builds on what is there. Raises if it neither can, nor may start again."""
        others = sorted(
            name for name in old.settings | settings if old.settings.get(name) != settings.get(name)
        )
        if not others:
            is_a_retry = self._skip_if_done or not old.was_finished  # so a killed --overwrite resumes, too
            return is_a_retry or not self._overwrite
        if self._overwrite or not any(receipt.counts.get("summaries") for receipt in old.receipts):
            return False  # a first try with a mistyped field leaves nothing worth keeping
        raise ExistingDataError(
            f"{self._folder.path} was enriched with another {', '.join(others)}; --overwrite starts it again"
        )

    def _refuse_if_taken(self, present: dict[str, int]) -> None:
        for name in sorted(present):
            if name == MANIFEST or not name.startswith((".", "_")):
                raise ExistingDataError(
                    f"{self._folder.path} holds files that enrich did not write, such as "
                    f"{storage.shown(name)}; choose an empty folder"
                )

    def _refuse_if_changed(self, files: dict[str, Receipt], present: dict[str, int]) -> None:
        """Refuses to delete a file in which someone has put other content. An emptied one holds none."""
        for name, receipt in files.items():
            if present.get(name) and not receipt.wrote(name, present[name], self._folder):
                raise in_the_way(name, self._folder)

    def _refuse_another_input(self, old_root: str, stale: list[Receipt]) -> None:
        """Refuses to drop the output of a file that still exists, and was merely left out of this command."""
        listed = tuple(storage.join(folder, "") for folder in self._inputs.folders)
        current = {source.file.path for source in self.sources}
        for path in sorted({old_root + receipt.source for receipt in stale} - current):
            if not path.startswith(listed) and storage.is_file(path):
                raise ExistingDataError(
                    f"{self._folder.path} holds the rows of {storage.shown(path)}, which --input leaves out; "
                    "name it too, choose another folder, or start again with --overwrite"
                )

    def _delete(self, names: list[str], present: dict[str, int]) -> None:
        """Deletes files, and the folders that this leaves empty, such as that of a removed partition."""
        storage.delete_files([self._folder.locate(name) for name in names if name in present])
        folders = {str(above) for name in names for above in PurePosixPath(name).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            storage.delete_folder_if_empty(self._folder.locate(folder))


def _is_current(receipt: Receipt, source: Source | None) -> bool:
    if source is None or receipt.problem or (source.file.named and "skipped_files" in receipt.counts):
        return False
    return receipt.stamp == source.stamp


def _is_placed(receipt: Receipt, present: dict[str, int]) -> bool:
    return all(present.get(name) == size for name, size in receipt.files.items())


def _by_source(receipts: list[Receipt]) -> defaultdict[str, list[Receipt]]:
    grouped = defaultdict(list)
    for receipt in receipts:
        grouped[receipt.source].append(receipt)
    return grouped


def _is_whole(receipts: list[Receipt]) -> bool:
    """Whether a source's receipts, which are in order, leave out no piece."""
    return bool(receipts) and receipts[-1].is_last and receipts[-1].piece == len(receipts) - 1
