"""What an enriched table remembers between runs, in `_enrich/`.

A worker leaves a receipt before it moves a piece's files into place. So a piece is done if it has a receipt
and its files are there, and every file that a worker ever placed is named by a receipt.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from hashlib import blake2b
from typing import Any

from beamsum.transforms import storage
from beamsum.transforms.plumbing import Tally
from beamsum.transforms.writing import DamagedDataError, NewerDataError, OutputFolder, is_inside

LEDGER = "_enrich/ledger"
_RECEIPTS = "_enrich/receipts"
_VERSION = 1


@dataclass
class Receipt:
    """What came of one piece.

    Attributes:
        source, stamp: The name of the input file within the table, and its stamp when the run began.
        is_last: Whether the source ends in this piece.
        problem: Why the source could not be read further. Such a piece is tried again by every run.
        files: The size of each file that was made, by its path within the output folder.
        counts, reject_reasons, examples: As in a `Tally`.
    """

    source: str
    stamp: str
    piece: int
    is_last: bool = False
    problem: str | None = None
    files: dict[str, int] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    reject_reasons: dict[str, int] = field(default_factory=dict)
    examples: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(map(is_inside, self.files)):  # these paths get deleted
            raise ValueError("a receipt names a file outside its folder")

    def tally(self) -> Tally:
        examples = {kind: tuple(case) for kind, case in self.examples.items()}
        return Tally(Counter(self.counts), Counter(self.reject_reasons), examples)

    def save(self, folder: OutputFolder) -> None:
        """Writes the receipt under a name of its piece, so that a second try replaces the first."""
        key = blake2b(self.source.encode(errors="surrogateescape"), digest_size=16).hexdigest()
        folder.replace(f"{_RECEIPTS}/{key}-{self.piece}", _dumped(self))


@dataclass
class Ledger:
    """The receipts of a table, and how it was made.

    Attributes:
        settings: What `Job.chosen` gave.
        root: The input folder that the table mirrors.
        was_finished: Whether any run with these settings has reached its end.
    """

    settings: dict[str, Any]
    root: str
    was_finished: bool = False
    receipts: list[Receipt] = field(default_factory=list)
    version: int = _VERSION

    def save(self, folder: OutputFolder) -> None:
        """Writes the ledger, and then removes the loose receipts that `read_ledger` took into it."""
        folder.replace(LEDGER, _dumped(self))
        storage.delete_folder(folder.locate(_RECEIPTS))


def read_ledger(folder: OutputFolder) -> Ledger | None:
    """Reads a folder's ledger, with the receipts that workers have left since. Gives None if it has none."""
    path = folder.locate(LEDGER)
    if not storage.is_file(path):
        return None
    with _loaded(path) as values:
        if values["version"] > _VERSION:
            raise NewerDataError(f"{folder.path} was enriched by a later release; upgrade beamsum")
        ledger = Ledger(**values | {"receipts": [Receipt(**receipt) for receipt in values["receipts"]]})
    receipts = {(receipt.source, receipt.piece): receipt for receipt in ledger.receipts}
    for path in storage.list_files(folder.locate(_RECEIPTS)):
        with _loaded(path) as values:
            receipt = Receipt(**values)
        receipts[receipt.source, receipt.piece] = receipt
    ledger.receipts = [receipts[key] for key in sorted(receipts)]
    return ledger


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
