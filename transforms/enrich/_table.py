"""The driver's side of a run: find what is missing, retire what is stale, and close the table."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import apache_beam as beam

from beamsum.core.inputs import DataError, ExistingDataError, require_extra, to_json
from beamsum.transforms import storage
from beamsum.transforms.enrich import _delta
from beamsum.transforms.enrich._job import REPLIES, Job, Scope, Source, folder_of, sources_of, table_root
from beamsum.transforms.enrich._ledger import LEDGER, Ledger, Receipt, in_the_way, manifest_of, read_ledger
from beamsum.transforms.enrich._pieces import WAITING, finish_moves, widen
from beamsum.transforms.enrich._reuse import KEYS, RETIRED, Index, RenewReceipts, write_index
from beamsum.transforms.enrich._schema import SCHEMA, merge_seen, see_piece, settle_schema, stored_schema
from beamsum.transforms.reading import DELTA_LOG, find_inputs
from beamsum.transforms.writing import MANIFEST, DamagedDataError, Manifest, clear_staged_files, timed


@dataclass(frozen=True)
class Work:
    """What a run has to do."""

    sources: list[Source]  # those with missing pieces
    rows_kept: int  # of their rows, which are done already
    index: Index  # of the results that they may reuse
    removed: int  # how many earlier sources are gone
    scope: Scope


class EnrichedTable:
    """An output folder of `enrich`, and the input that it mirrors.

    Args:
        run: Runs a transform as a pipeline of its own, which only the mending of finished pieces needs.
        overwrite: Under `skip_if_done`, it starts again only a table that has other settings.
        keep_expired: None leaves that as the last run had it.
    """

    def __init__(
        self,
        job: Job,
        patterns: list[str],
        run: Callable[[beam.PTransform], None],
        *,
        overwrite: bool,
        skip_if_done: bool,
        keep_expired: bool | None,
    ) -> None:
        if job.is_delta:
            require_extra("delta", "--format delta")
        self._job, self._folder, self._patterns, self._run = job, job.folder, patterns, run
        self._overwrite, self._skip_if_done, self._keep_expired = overwrite, skip_if_done, keep_expired
        self._start = time.time()
        self._inputs = find_inputs(patterns, job.reading.allow_empty)
        self._inputs.refuse_as_output(job.folder.path)
        self.sources = sources_of(self._inputs.files, job)

    @contextmanager
    def opened(self) -> Iterator[Work]:
        """Has the folder to itself within this. By then, its pieces hold only rows that are to stay."""
        if storage.is_file(self._folder.path):
            raise DataError(f"the output {self._folder.path} is a file, not a folder")
        with self._folder.claimed():
            try:
                yield self._begin()
            finally:
                with suppress(DataError):  # an earlier fault is the one to report
                    clear_staged_files(self._folder)

    def finished(self) -> Manifest | None:
        """The manifest of an opened table that needs nothing more."""
        with suppress(DamagedDataError):
            return self._folder.read_manifest(MANIFEST) if self._folder.is_finished() else None
        return None

    def close(self, work: Work, max_rejects: float, reject_bad_files: bool) -> tuple[Manifest, Counter[str]]:
        """Gathers the workers' receipts and commits the table, unless they show that the run failed.

        Gives the manifest, and how many sources were `enriched`, `unchanged`, `removed` and `skipped`.
        """
        ledger, table = self._gathered(), stored_schema(self._folder)
        if older := [
            one for one in ledger.receipts if one.data.endswith(".parquet") and one.schema != table.id
        ]:
            self._run(beam.Create(older) | "Widen" >> beam.Map(widen, table, self._job))
            ledger = self._gathered()
        present = self._folder.sizes()
        receipts = _by_source([receipt for receipt in ledger.receipts if receipt.is_placed(present)])
        begun, files = {source.name for source in work.sources}, Counter(removed=work.removed)
        for source in self.sources:
            own = receipts[source.name]
            if not _is_whole(own) and not any(one.problem for one in own):
                raise DataError(
                    f"the output of {storage.shown(source.file.path)} is not whole; the workers must reach "
                    f"{self._folder.path}, and nothing else may change it"
                )
            is_skipped = "skipped_files" in own[0].counts or (own[0].problem and not own[0].data)
            files["skipped" if is_skipped else "enriched" if source.name in begun else "unchanged"] += 1
        names = {source.name for source in self.sources}
        manifest = manifest_of(self._job, self._inputs, names, ledger.receipts, max_rejects, reject_bad_files)
        manifest.options = {"input": self._patterns, **manifest.options}
        manifest.files += [name for name in (LEDGER, SCHEMA) if name in present]
        unfinished = dict(pair for pair in ledger.unfinished.items() if work.scope.leaves_out(*pair))
        open_partitions = set(map(folder_of, unfinished.values()))
        manifest.warnings += [
            f"an earlier run did not finish {name}; give it again" for name in sorted(open_partitions)
        ]
        if self._job.is_delta:
            _delta.commit(self._job, ledger.receipts, open_partitions)
        retired = ledger.retired if unfinished else []
        ledger = replace(ledger, was_finished=True, retired=retired, unfinished=unfinished)
        ledger.save(self._folder)
        self._sweep(ledger, present)
        manifest = timed(manifest, self._start, time.time())
        if not unfinished:
            self._folder.replace(MANIFEST, manifest.to_bytes())
        return manifest, files

    def _begin(self) -> Work:
        settings = json.loads(to_json(self._job.chosen()))
        old, present = self._found(settings)
        scope = self._scope(old)
        goes_on = self._goes_on(old, settings)
        keeps_expired = old.keeps_expired if self._keep_expired is None else self._keep_expired
        stays = scope.has_no_rows_in if keeps_expired else scope.leaves_out
        staying = {one.source for one in old.receipts if stays(one.source, one.partition)}
        if old.settings == settings:
            old, present = self._renewed(old, present, scope)
        else:
            self._refuse_to_restart([one for one in old.receipts if one.source in staying], present)
            staying = set()

        sources = {source.name: source for source in self.sources}
        kept: list[Receipt] = []
        stale: list[Receipt] = []
        cut: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        for receipt in old.receipts:
            is_current = goes_on and _is_current(receipt, sources.get(receipt.source))
            is_kept = (is_current or receipt.source in staying) and receipt.is_placed(present)
            (kept if is_kept else stale).append(receipt)
            if is_current:  # then making a shorter file again will show whether it was only cut short
                sizes = receipt.files.items()
                cut[receipt.source] |= {name for name, size in sizes if 0 < present.get(name, 0) < size}
        dropped = {one.source: one.partition for one in stale if one.source not in staying}
        if not self._overwrite:
            scope.refuse_to_drop(dropped, keeps_expired, self._folder.path)
        outdated = self._outdated(stale, cut, old, present)
        done = _by_source(kept)
        missing = [
            replace(source, done=frozenset(one.piece for one in done[source.name]), cut=cut[source.name])
            for source in self.sources
            if not _is_whole(done[source.name])
        ]

        is_committed = self._is_committed(kept, may_replace=self._overwrite and not staying)
        is_same = goes_on and (old.root, old.keeps_expired) == (scope.root, keeps_expired)
        whole = [one for one in stale if one.keys and present.get(one.data) == one.files[one.data]]
        reusable, retired = (whole, old.retired + whole) if goes_on else ([], [])
        retired = list({one.hash: one for one in retired}.values())
        clear_staged_files(self._folder)
        if missing or stale or not (is_same and is_committed and LEDGER in present):
            self._delete([MANIFEST], present)
            replace(old, retired=retired).save(self._folder)  # so no loose receipt can outlive its settings
            self._retire(reusable, outdated, present)
            begun = dropped | {one.name: one.partition for one in missing}
            unfinished = (old.unfinished if old.settings == settings else {}) | begun
            kept = [replace(one, counts=one.counts | {"reused": 0}) for one in kept]
            was_finished = goes_on and old.was_finished
            ledger = Ledger(settings, scope.root, was_finished, kept, retired, unfinished, keeps_expired)
            ledger.save(self._folder)
        self._settle_kept(kept, present)
        index = self._index(kept, retired) if missing and goes_on else Index()
        rows_kept = sum(one.counts.get("used", 0) for source in missing for one in done[source.name])
        return Work(missing, rows_kept, index, len(dropped.keys() - sources.keys()), scope)

    def _found(self, settings: dict[str, object]) -> tuple[Ledger, dict[str, int]]:
        """The folder's ledger, or a new one if it has nothing that a reader would see, and its files."""
        ledger = read_ledger(self._folder)
        if ledger and (waiting := storage.list_files(self._folder.locate(WAITING))):
            finish_moves(ledger.receipts, waiting, self._job)
        present = self._folder.sizes()
        for name in sorted(present) if ledger is None else ():
            top = name.partition("/")[0]
            if top in (MANIFEST, DELTA_LOG) or "=" in top or not top.startswith((".", "_")):
                raise ExistingDataError(
                    f"{self._folder.path} holds files that enrich did not write, such as "
                    f"{storage.shown(name)}; choose an empty folder"
                )
        return ledger or Ledger(settings, table_root(self._inputs.root, self._folder.path)), present

    def _scope(self, old: Ledger) -> Scope:
        """Also names the sources within the table. One that mirrors a single partition goes on doing so."""
        shared = self._inputs.root
        root = shared if old.root == shared else table_root(shared, self._folder.path)
        above = shared.removeprefix(root)
        self.sources = [replace(one, file=replace(one.file, name=above + one.name)) for one in self.sources]
        return Scope(self.sources, self._patterns, self._inputs.folders, root, old.root)

    def _goes_on(self, old: Ledger, settings: dict[str, object]) -> bool:
        """Whether the run builds on what is there. Raises if it neither can, nor may start again."""
        others = [name for name in old.settings | settings if old.settings.get(name) != settings.get(name)]
        if not others:
            is_a_retry = self._skip_if_done or not old.was_finished  # so a killed --overwrite resumes, too
            return is_a_retry or not self._overwrite
        if self._overwrite or not any(one.counts.get("summaries") for one in old.receipts + old.retired):
            return False  # a first try with a mistyped field leaves nothing worth keeping
        raise ExistingDataError(
            f"{self._folder.path} was enriched with another {', '.join(sorted(others))}; "
            "--overwrite starts it again"
        )

    def _refuse_to_restart(self, staying: list[Receipt], present: dict[str, int]) -> None:
        """Refuses other settings for a table of which this run could not make every part again."""
        if lost := [one for one in staying if one.counts.get("summaries")]:
            raise ExistingDataError(
                f"other options would drop {folder_of(lost[0].partition)} from {self._folder.path}, since "
                "the input lacks it; give the whole input and --no-keep-expired, or choose another folder"
            )
        if not self._job.is_delta and any(name.startswith(f"{DELTA_LOG}/") for name in present):
            raise ExistingDataError(
                f"{self._folder.path} is a Delta table; choose another folder for this format"
            )

    def _renewed(self, old: Ledger, present: dict[str, int], scope: Scope) -> tuple[Ledger, dict[str, int]]:
        """The ledger with a new receipt for each piece that is of version 1, or has lost its keys."""
        placed = [one for one in old.receipts if one.is_placed(present)]
        lacking = [one for one in placed if one.hashes is None or _has_lost_keys(one, present)]
        if not lacking:
            return old, present
        self._delete([MANIFEST], present)
        old.save(self._folder)  # so that an older release meets a newer version, and no unknown receipt
        self._run(RenewReceipts(dict(_by_source(lacking)), self.sources, scope.old_root, self._job))
        return self._gathered(), self._folder.sizes()

    def _outdated(
        self, stale: list[Receipt], cut: dict[str, frozenset[str]], old: Ledger, present: dict[str, int]
    ) -> list[str]:
        """The files that must go. Refuses one that someone has changed, unless it is empty."""
        is_logged = self._job.is_delta and old.settings.get("format") == "delta"
        files = {name: one for one in stale for name in one.files if name not in cut[one.source]}
        files = {name: one for name, one in files.items() if not (is_logged and name == one.data)}
        for name, receipt in files.items():
            if present.get(name) and not receipt.wrote(name, present[name], self._folder):
                raise in_the_way(name, self._folder)
        return list(files)

    def _is_committed(self, kept: list[Receipt], may_replace: bool) -> bool:
        """Whether a Delta table's latest version has just these pieces. Refuses another writer's files."""
        if not self._job.is_delta:
            return True
        live = _delta.live_files(self._job)
        if not may_replace and (others := [name for name in live if not _delta.is_own(name)]):
            raise ExistingDataError(
                f"another writer has added {min(others)} to {self._folder.path}; restore the version "
                "before that, or give the whole input with --overwrite"
            )
        return live == {receipt.data for receipt in kept if receipt.data}

    def _retire(self, reusable: list[Receipt], outdated: list[str], present: dict[str, int]) -> None:
        """Takes files out of the table, and keeps those with results out of sight until the run is over."""
        moves = {self._once_retired(one): one.data for one in reusable if self._once_retired(one) != one.data}
        storage.move([(self._folder.locate(old), self._folder.locate(new)) for new, old in moves.items()])
        moved = set(moves.values())
        self._delete(outdated, {name: size for name, size in present.items() if name not in moved})

    def _once_retired(self, receipt: Receipt) -> str:
        return receipt.data if self._job.is_delta else f"{RETIRED}/{receipt.hash}"

    def _settle_kept(self, kept: list[Receipt], present: dict[str, int]) -> None:
        """Leaves the stored schema with the columns of the kept pieces, or with none if there are none."""
        typed = [receipt for receipt in kept if receipt.data.endswith(".parquet")]
        if not typed:
            self._delete([SCHEMA], present)
        elif unseen := [one.data for one in typed if one.schema is None or SCHEMA not in present]:
            if self._job.is_delta:  # whose files lack the partitions' types
                raise DamagedDataError(
                    f"{self._folder.locate(SCHEMA)} is gone; --overwrite writes all files again"
                )
            with ThreadPoolExecutor() as threads:
                settle_schema(merge_seen(threads.map(see_piece, map(self._folder.locate, unseen))), self._job)

    def _index(self, kept: list[Receipt], retired: list[Receipt]) -> Index:
        present = self._folder.sizes()
        pieces = [(one, one.data) for one in kept] + [(one, self._once_retired(one)) for one in retired]
        usable = [(one, name) for one, name in pieces if name in present and f"{KEYS}/{one.keys}" in present]
        return write_index(usable, self._folder)

    def _gathered(self) -> Ledger:
        ledger = read_ledger(self._folder)
        if ledger is None:
            raise DataError(f"{self._folder.locate(LEDGER)} was deleted during the run")
        ledger.save(self._folder)
        return ledger

    def _sweep(self, ledger: Ledger, present: dict[str, int]) -> None:
        """Deletes the keys and the pieces out of sight that the ledger no longer names."""
        needed = {f"{KEYS}/{one.keys}" for one in ledger.receipts + ledger.retired}
        needed |= set(map(self._once_retired, ledger.retired))
        hidden = [name for name in present if name.startswith((KEYS, RETIRED, WAITING, REPLIES))]
        self._delete([name for name in hidden if name not in needed], present)

    def _delete(self, names: list[str], present: dict[str, int]) -> None:
        """Deletes files, and the folders that this leaves empty, such as that of a removed partition."""
        storage.delete_files([self._folder.locate(name) for name in names if name in present])
        folders = {str(above) for name in names for above in PurePosixPath(name).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            storage.delete_folder_if_empty(self._folder.locate(folder))


def _has_lost_keys(receipt: Receipt, present: dict[str, int]) -> bool:
    return bool(receipt.counts.get("summaries")) and f"{KEYS}/{receipt.keys}" not in present


def _is_current(receipt: Receipt, source: Source | None) -> bool:
    if source is None or receipt.needs_another_try:
        return False
    return receipt.stamp == source.stamp and not (source.file.named and "skipped_files" in receipt.counts)


def _by_source(receipts: list[Receipt]) -> defaultdict[str, list[Receipt]]:
    grouped = defaultdict(list)
    for receipt in receipts:
        grouped[receipt.source].append(receipt)
    return grouped


def _is_whole(receipts: list[Receipt]) -> bool:
    """Whether a source's receipts, which are in order, leave out no piece."""
    return bool(receipts) and receipts[-1].is_last and receipts[-1].piece == len(receipts) - 1
