"""What an enriched table remembers between runs, in `_enrich/`, and the manifest that this comes to.

A worker leaves a receipt before it moves a piece's files into place. So a piece is done if it has a receipt
and its files are there, and every file that a worker ever placed is named by a receipt, with its hash.
"""

import json
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b
from typing import Any

from beamsum.core.inputs import DataError, ExistingDataError, NoDataError
from beamsum.core.writer import UNWRITTEN
from beamsum.transforms import storage
from beamsum.transforms.enrich._job import REJECTS, Job, Partition, hash_of
from beamsum.transforms.plumbing import Tally, merge_tallies
from beamsum.transforms.reading import TROUBLES, Inputs
from beamsum.transforms.reading.base import partition_fields
from beamsum.transforms.writing import (
    DamagedDataError,
    Manifest,
    NewerDataError,
    OutputFolder,
    is_inside,
    judge_counts,
    recorded_inputs,
)

LEDGER = "_enrich/ledger"
_RECEIPTS = "_enrich/receipts"
_VERSION = 2

_PUBLIC = ("used", "rejected", "summaries", "written", UNWRITTEN, "dropped_")
RETYPED = "retyped "  # before a column's name, as a kind of example
_TROUBLES = TROUBLES | {
    "null_no_text_field": "some rows have no text field",
    "as_text": "some files have values of several types in one column, which are written as JSON text",
}


@dataclass
class Receipt:
    """What came of one piece. `counts`, `reject_reasons` and `examples` are those of a `Tally`."""

    source: str  # the input file's name within the table
    stamp: str  # that of the source when the run began
    piece: int
    is_last: bool = False  # the source ends in this piece
    problem: str | None = None  # why the source could not be read further
    files: dict[str, int] = field(default_factory=dict)  # sizes, by the path within the output folder
    counts: dict[str, int] = field(default_factory=dict)
    reject_reasons: dict[str, int] = field(default_factory=dict)
    examples: dict[str, Any] = field(default_factory=dict)
    hashes: dict[str, str] | None = None  # of the files; version 1 has none
    partition: Partition = field(default_factory=dict)
    keys: str | None = None  # the name of the file with each row's key
    schema: str | None = None  # the id of the table's schema when the piece got its columns

    def __post_init__(self) -> None:
        names = [*self.files, *(self.hashes or {}).values(), *filter(None, [self.keys])]
        if not all(map(is_inside, names)):  # these paths get moved and deleted
            raise ValueError("a receipt names a file outside its folder")
        self.partition = self.partition or partition_fields(self.source)  # version 1 has only the name

    @property
    def data(self) -> str:
        """The file with the piece's rows, or "" if it has none."""
        return next((name for name in self.files if not name.startswith(REJECTS)), "")

    @property
    def hash(self) -> str:
        """That of `data`."""
        return (self.hashes or {}).get(self.data, "")

    @property
    def needs_another_try(self) -> bool:
        """Whether the next run makes the piece again, although its source is the same."""
        return bool(self.problem) or any(name.startswith(UNWRITTEN) for name in self.counts)

    def is_placed(self, present: dict[str, int]) -> bool:
        return all(present.get(name) == size for name, size in self.files.items())

    def tally(self) -> Tally:
        examples = {kind: tuple(case) for kind, case in self.examples.items()}
        return Tally(Counter(self.counts), Counter(self.reject_reasons), examples)

    def wrote(self, name: str, size: int, folder: OutputFolder) -> bool:
        """Whether the folder's file of this name and size is the one that was made, and so may be deleted."""
        if self.files.get(name) != size:
            return False
        return self.hashes is None or self.hashes.get(name) == hash_of(folder.locate(name))

    def save(self, folder: OutputFolder) -> None:
        """Writes the receipt under a name of its piece, so that a second try replaces the first."""
        folder.replace(self._name, _dumped(self))

    def earlier_try(self, folder: OutputFolder) -> "Receipt | None":
        """The receipt of the same piece that this run has left already, as when a runner repeats a task."""
        path = folder.locate(self._name)
        return _read_receipt(path) if storage.is_file(path) else None

    @property
    def _name(self) -> str:
        key = blake2b(self.source.encode(errors="surrogateescape"), digest_size=16).hexdigest()
        return f"{_RECEIPTS}/{key}-{self.piece}"


@dataclass
class Ledger:
    """The receipts of a table, and how it was made.

    `retired` pieces have left the table, but their results may still be reused. `unfinished` are the sources,
    with their partitions, on which a run has begun that did not reach its end.
    """

    settings: dict[str, Any]  # what `Job.chosen` gave
    root: str  # the input folder that the table mirrors
    was_finished: bool = False  # some run with these settings has reached its end
    receipts: list[Receipt] = field(default_factory=list)
    retired: list[Receipt] = field(default_factory=list)
    unfinished: dict[str, Partition] = field(default_factory=dict)
    keeps_expired: bool = False  # a partition's output stays when its input is gone
    version: int = _VERSION

    def save(self, folder: OutputFolder) -> None:
        """Writes the ledger, and then removes the loose receipts that `read_ledger` took into it."""
        folder.replace(LEDGER, _dumped(replace(self, version=_VERSION)))
        storage.delete_folder(folder.locate(_RECEIPTS))


def read_ledger(folder: OutputFolder) -> Ledger | None:
    """Reads a folder's ledger, with the receipts that workers have left since. Gives None if it has none."""
    path = folder.locate(LEDGER)
    if not storage.is_file(path):
        return None
    with _loaded(path) as values:
        if values["version"] > _VERSION:
            raise NewerDataError(f"{folder.path} was enriched by a later release; upgrade beamsum")
        lists = {name: [Receipt(**one) for one in values.get(name, [])] for name in ("receipts", "retired")}
        ledger = Ledger(**values | lists)
    loose = map(_read_receipt, storage.list_files(folder.locate(_RECEIPTS)))
    receipts = {(receipt.source, receipt.piece): receipt for receipt in (*ledger.receipts, *loose)}
    ledger.receipts = [receipts[key] for key in sorted(receipts)]
    return ledger


def in_the_way(name: str, folder: OutputFolder) -> ExistingDataError:
    """The error for a file that a run would have to replace or delete, but that no receipt vouches for."""
    return ExistingDataError(
        f"{storage.shown(folder.locate(name))} is in the way: enrich did not write it, or it has been "
        "changed since; move or delete it, and run again"
    )


def _read_receipt(path: str) -> Receipt:
    with _loaded(path) as values:
        return Receipt(**values)


def _dumped(record: Receipt | Ledger) -> bytes:
    return json.dumps(asdict(record)).encode()  # not `to_json`, which would mend a name that is not UTF-8


@contextmanager
def _loaded(path: str) -> Iterator[Any]:
    """Gives a file's JSON. A fault in it, or in what the block makes of it, is reported as damage."""
    data = storage.read_bytes(path)
    try:
        yield json.loads(data)
    except NewerDataError:
        raise
    except (ValueError, TypeError, KeyError):
        raise DamagedDataError(f"{path} is damaged; delete the output folder, and run again") from None


def manifest_of(
    job: Job, inputs: Inputs, sources: Set[str], receipts: list[Receipt], max_rejects: float, allow_bad: bool
) -> Manifest:
    """Describes the whole table, but for `reused`, which is this run's. Raises if the table is unusable."""
    tally = merge_tallies(receipt.tally() for receipt in receipts)
    counts = tally.counts
    bad = {receipt.source for receipt in receipts if receipt.problem}
    counts["bad_file"] = len(bad)
    if not (bad.isdisjoint(sources) or (allow_bad and counts["used"])):
        several = f"{len(bad):,} files could not be read, first " if len(bad) > 1 else ""
        hint = ". All other rows are enriched; --reject-bad-files lets the run succeed with those"
        raise DataError(several + tally.example("bad_file") + (hint if counts["used"] else ""))
    if counts["used"] and counts["used"] == counts["null_no_text_field"]:
        raise DataError(f"{tally.example('null_no_text_field')}; name the field with --text-field")
    if not (counts["used"] or counts["rejected"] or job.reading.allow_empty):
        details = "".join(f"; {warning}" for warning in tally.warnings_of(_TROUBLES))
        raise NoDataError(f"the input is empty: it has no rows (--allow-empty accepts that){details}")
    warnings = [f"no input at {pattern}" for pattern in inputs.unmatched] + tally.warnings_of(_TROUBLES)
    warnings += [tally.example(kind) for kind in sorted(tally.examples) if kind.startswith(RETYPED)]
    unseen = [name for name in job.columns.read[1:] if counts["used"] and not counts[f"has {name}"]]
    warnings += [f"no row has the field {name!r}" for name in unseen]
    public = {name: n for name, n in counts.items() if name.startswith(_PUBLIC) or "null_" in name}
    public["reused"] = counts["reused"]
    judged = judge_counts(replace(tally, counts=Counter(public)), max_rejects, False, routine_rejects=())
    sizes = {name: size for receipt in receipts for name, size in receipt.files.items()}
    formats = {name.rpartition(".")[2] for name in sizes if not name.startswith(REJECTS)}
    return Manifest(
        command="enrich",
        format=job.format or "+".join(sorted(formats)) or "jsonl",
        options=job.recorded(),
        counts=dict(judged.counts),
        reject_reasons=dict(sorted(tally.reject_reasons.items())),
        warnings=warnings + judged.warnings,
        inputs=recorded_inputs(inputs.files),
        files=sorted(sizes),
        sizes=dict(sorted(sizes.items())),
    )
