"""Judges a run by its counts, and swaps its staged files in, so that a folder with a manifest is whole.

A commit may be killed at any step, or run twice. Before it touches anything it leaves the new and the old
manifest in the staging folder as a journal, from which any later commit learns which files are beamsum's.
"""

import json
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace

from beamsum.core.inputs import DataError, ExistingDataError, RejectedDataError, from_dict
from beamsum.core.writer import writer_warnings
from beamsum.schemas import Reject
from beamsum.transforms import storage
from beamsum.transforms.pages import report_page
from beamsum.transforms.plumbing import StagedFile, Tally
from beamsum.transforms.writing._folder import (
    CLAIM,
    FAILED,
    MANIFEST,
    REPORT,
    SHARD,
    STAGING,
    DamagedDataError,
    Manifest,
    OutputFolder,
    read_shard,
    timed,
)
from beamsum.transforms.writing._shards import Shard

_OUTCOMES = ("used", "rejected", "filtered", "seen")
_NEVER_COUNTED = ("empty_file",)  # an hour without news may leave one

_FORMATS = ("jsonl", "parquet")
_JOURNAL = ".journal"
_TABLES = {"summaries", "rejects", "state"}


def judge_counts(tally: Tally, max_rejects: float, is_whole: bool, routine_rejects: tuple[str, ...]) -> Tally:
    """Gives the tally with its counts in the manifest's order, or raises `DataError` if the run must fail."""
    counts = tally.counts
    outcomes = sum(counts[name] for name in _OUTCOMES)
    if is_whole and outcomes != counts["read"]:
        detail = ", ".join(f"{counts[name]} {name}" for name in _OUTCOMES)
        raise DataError(f"{counts['read']} records were read, but the run accounts for {detail}")
    _check_rejects(tally, outcomes - counts["filtered"], max_rejects, routine_rejects + _NEVER_COUNTED)
    # An unreadable file is only one reject, so its size must stand for the records that it may hold.
    if tally.unread_bytes > max_rejects * tally.input_bytes:
        raise RejectedDataError(
            f"{tally.unread_bytes:,} of the input's {tally.input_bytes:,} bytes could not be read, over the "
            f"share that --max-rejects allows ({max_rejects:g}): first {tally.example('unread_bytes')}"
        )
    ordered = {"read": outcomes, **{name: counts[name] for name in (*_OUTCOMES, "summaries")}}
    others = {name: counts[name] for name in sorted(counts.keys() - ordered.keys())}
    return replace(tally, counts=Counter(ordered | others), warnings=tally.warnings + writer_warnings(counts))


def _check_rejects(tally: Tally, records: int, max_rejects: float, routine_rejects: tuple[str, ...]) -> None:
    routine = sum(tally.reject_reasons[name] for name in routine_rejects)
    rejected, records = tally.counts["rejected"] - routine, records - routine
    if rejected <= max_rejects * records * (1 + 1e-12):
        return
    reasons = [pair for pair in tally.reject_reasons.items() if pair[0] not in routine_rejects]
    commonest = sorted(reasons, key=lambda pair: (-pair[1], pair[0]))[:3]
    causes = "; ".join(f"{count:,} {name}, first {tally.example(name)}" for name, count in commonest)
    which = "records within the dates" if tally.counts["filtered"] else "records"
    raise RejectedDataError(
        f"{rejected:,} of {records:,} {which} were rejected, over the share that "
        f"--max-rejects allows ({max_rejects:g}): {causes}"
    )


@dataclass
class Output:
    """Where and how a run is written. `WriteSummaries` describes the first four fields.

    The commit claims the folder, so two runs never mix their files. A command says that it `holds_claim`
    instead, and runs the whole pipeline within `held`, so that a second run is refused before it starts.
    `guards` are further claims that go with the folder's.
    """

    path: storage.PathLike
    format: str
    overwrite: bool
    max_rejects: float
    holds_claim: bool = False
    guards: list[Callable[[], AbstractContextManager[None]]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.format not in _FORMATS:
            raise ValueError(f"format must be one of {', '.join(_FORMATS)}, not {self.format!r}")
        if not 0 <= self.max_rejects <= 1:
            raise ValueError(f"max_rejects is a share from 0 to 1, not {self.max_rejects}")
        self.folder = OutputFolder(self.path)

    def check(self) -> None:
        """Refuses a folder that this run may not fill."""
        if storage.is_file(self.folder.path):
            raise DataError(f"the output {self.folder.path} is a file, not a folder")
        if not self.folder.is_finished():
            return
        if not self.overwrite:
            raise ExistingDataError(
                f"{self.folder.path} already holds a finished run; --overwrite replaces it"
            )
        if _files_listed(self.folder, MANIFEST) is None and _is_another_programs(self.folder):
            raise self.folder.in_the_way(MANIFEST)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with ExitStack() as claims:
            for claim in (*self.guards, self.folder.claimed):
                claims.enter_context(claim())
            yield

    @contextmanager
    def held(self) -> Iterator[None]:
        """Has the folder to itself within this, and frees the space of a run that failed."""
        with self.claimed():
            self.check()  # another run may have finished in the meantime
            clear_staged_files(self.folder)
            try:
                yield
            except Exception:
                with suppress(DataError):
                    clear_staged_files(self.folder)
                raise


@dataclass(frozen=True)
class Attempt:
    """One attempt to fill a folder. `manifest` has what is known before the run."""

    output: Output
    manifest: Manifest
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    start: float = field(default_factory=time.time)

    @property
    def staging(self) -> str:
        return self.output.folder.locate(STAGING, self.id)

    def judge(self, tally: Tally, row_type: type, is_whole: bool, routine_rejects: tuple[str, ...]) -> Tally:
        try:
            tally = judge_counts(tally, self.output.max_rejects, is_whole, routine_rejects)
        except RejectedDataError as error:
            report = self._keep_rejects(tally, str(error))
            raise RejectedDataError(f"{error}; see the rejects in {report}") from None
        tally.ended = time.time()  # here, so that a second try of the commit writes the same manifest
        if tally.counts["summaries"]:
            return tally
        # An empty shard keeps the folder readable by pandas and DuckDB, and gives them the schema.
        empty = Shard(self.staging, "summaries", row_type, self.output.format).close()
        return replace(tally, files=tally.files + empty.files)

    def _keep_rejects(self, tally: Tally, failure: str) -> str:
        """Sets a failed run's rejects aside, with a report, whose path it gives. An older run stays whole."""
        failed = OutputFolder(self.output.folder.locate(FAILED))
        shards = _final_names(file for file in tally.files if file.table == "rejects")
        moves = [(file.path, failed.locate(name)) for name, file in shards.items()]
        waiting = [move for move in moves if storage.is_file(move[0])]
        if waiting == moves:  # else this is a second try
            storage.delete_folder(failed.path)
        storage.move(waiting)
        rejects = (from_dict(Reject, row) for _, path in moves for row in read_shard(path))
        manifest = replace(self._counted(tally), files=list(shards))
        storage.write_bytes(failed.locate(REPORT), report_page(manifest, [], rejects, failure))
        return storage.shown(failed.locate(REPORT))

    def _counted(self, tally: Tally) -> Manifest:
        return replace(self.manifest, counts=dict(tally.counts), warnings=sorted(tally.warnings))

    def commit(self, tally: Tally, retyped: Iterable[StagedFile] | None = None) -> str:
        """Gives the manifest's path. `retyped` files take the place of the tally's."""
        targets = _final_names(tally.files if retyped is None else retyped)
        manifest = replace(
            timed(self._counted(tally), self.start, tally.ended),
            reject_reasons=dict(sorted(tally.reject_reasons.items())),
            details=dict(sorted(tally.details.items())),
            files=list(targets),
            sizes={name: file.size for name, file in targets.items() if file.table},
        )
        with nullcontext() if self.output.holds_claim else self.output.claimed():
            self._swap_in(self.output.folder, targets, manifest.to_bytes())
        return storage.shown(self.output.folder.locate(MANIFEST))

    def _swap_in(self, folder: OutputFolder, targets: dict[str, StagedFile], content: bytes) -> None:
        present = folder.sizes()
        drafts = {name: file.path.removeprefix(folder.locate("")) for name, file in targets.items()}
        waiting = {name: file for name, file in targets.items() if drafts[name] in present}
        journal = f"{STAGING}/{self.id}.new{_JOURNAL}"

        if not waiting and MANIFEST in present and storage.read_bytes(folder.locate(MANIFEST)) == content:
            clear_staged_files(folder, keep_journals=False)  # an earlier try got this far
            return
        for name, file in targets.items():
            size = present.get(drafts[name], present.get(name) if journal in present else None)
            if size != file.size:
                raise DataError(
                    f"{file.path} is gone or has changed; is another run writing to {folder.path}?"
                )
        self.output.check()
        journals = [name for name in present if name.startswith(STAGING) and name.endswith(_JOURNAL)]
        listings = [_files_listed(folder, name) for name in (MANIFEST, *journals) if name in present]
        shards = _shards(present, _TABLES | {file.table for file in targets.values() if file.table})
        ours = shards | ({name for listing in listings for name in listing or ()} & present.keys())
        # A manifest was damaged or removed, so nothing lists the pages, but they are that run's too.
        is_orphaned = None in listings or (bool(shards) and not listings)
        if not is_orphaned and (theirs := targets.keys() & present.keys() - ours):
            raise folder.in_the_way(min(theirs))

        folder.replace(journal, content)
        if MANIFEST in present:
            storage.move([(folder.locate(MANIFEST), folder.locate(STAGING, f"{self.id}.old{_JOURNAL}"))])
        stale = sorted(ours - targets.keys())
        storage.delete_files([folder.locate(name) for name in stale])
        for table in {name.rpartition("/")[0] for name in stale} - {""}:
            storage.delete_folder_if_empty(folder.locate(table))
        storage.move([(file.path, folder.locate(name)) for name, file in waiting.items()])
        storage.make_folder(folder.locate("rejects"))
        if any(name.startswith(f"{FAILED}/") for name in present):
            storage.delete_folder(folder.locate(FAILED))
        folder.replace(MANIFEST, content)
        clear_staged_files(folder, keep_journals=False)


def clear_staged_files(folder: OutputFolder, keep_journals: bool = True) -> None:
    """Frees the space of every run's staged files, so only the holder of the folder's claim may call it."""
    staging = folder.locate(STAGING)
    files = [path for path in storage.list_files(staging) if not path.startswith(folder.locate(CLAIM, ""))]
    storage.delete_files([path for path in files if not (keep_journals and path.endswith(_JOURNAL))])
    for name in storage.list_folders(staging):
        storage.delete_folder_if_empty(storage.join(staging, name))
    storage.delete_folder_if_empty(staging)


def _final_names(staged: Iterable[StagedFile]) -> dict[str, StagedFile]:
    names, numbers = {}, Counter[str]()
    for file in sorted(staged, key=lambda file: (file.table or "", file.name, file.size, file.path)):
        if file.table is None:
            names[file.name] = file
        else:
            extension = file.path.rpartition("/")[2].partition(".")[2]
            names[f"{file.table}/beamsum-{numbers[file.table]:05}.{extension}"] = file
            numbers[file.table] += 1
    return names


def _files_listed(folder: OutputFolder, record: str) -> list[str] | None:
    """The files that a manifest or a journal lists, or None if it is damaged."""
    try:
        return folder.read_manifest(record).files
    except DamagedDataError:
        return None


def _shards(present: dict[str, int], tables: set[str]) -> set[str]:
    return {name for name in present if (shard := SHARD.fullmatch(name)) and shard["table"] in tables}


def _is_another_programs(folder: OutputFolder) -> bool:
    """Whether the manifest is sound JSON of another kind, with no shard of beamsum's beside it."""
    try:
        is_ours = "format_version" in json.loads(storage.read_bytes(folder.locate(MANIFEST)))
    except (ValueError, TypeError, RecursionError):
        return False
    return not is_ours and not _shards(folder.sizes(), _TABLES)
