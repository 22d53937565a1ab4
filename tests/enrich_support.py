"""Invented tables for `beamsum enrich`, and ways to read what it makes of them."""

import json
import os
import signal
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache
from itertools import count

import pyarrow as pa
import pyarrow.parquet as pq
from invented import planted
from reading_support import parquet

from beamsum.core import summarize
from beamsum.pipelines import main

BUDGET = ("--max-sentences", 1, "--keyphrases", 2, "--language", "en")
NEW = ["summary", "keyphrases"]


def text_of(number):
    return " ".join(planted([number % 4], each=3, seed=number)[0])


@cache
def added_to(text):
    """The columns that a row with this text must get under `BUDGET`."""
    if not (text or "").strip():
        return dict.fromkeys(NEW)
    row = summarize(text, max_sentences=1, keyphrases=2, language="en")
    return {"summary": row.summary, "keyphrases": [phrase.text for phrase in row.keyphrases]}


def records(*numbers):
    return [{"n": number, "text": text_of(number)} for number in numbers]


def enriched(rows):
    return [row | added_to(row["text"]) for row in rows]


def as_parquet(rows):
    return parquet(pa.Table.from_pylist(rows))


def typed_table(numbers):
    """Nested, decimal and timestamp columns with nulls in each, and some null and empty texts."""
    person = pa.struct({"name": pa.string(), "desks": pa.list_(pa.string())})
    columns = {
        "price": (pa.decimal128(12, 2), lambda n: Decimal(n) / 4),
        "seen": (pa.timestamp("us", "UTC"), lambda n: datetime(2031, 3, 1, 0, 0, n % 60, n, UTC)),
        "local": (pa.timestamp("ms"), lambda n: datetime(2031, 3, 1, n % 24)),
        "day": (pa.date32(), lambda n: date(2031, 3, n % 28 + 1)),
        "author": (person, lambda n: {"name": f"Writer {n}", "desks": ["port", None][: n % 3]}),
        "votes": (pa.map_(pa.string(), pa.int16()), lambda n: [("up", n), ("down", None)]),
        "kind": (pa.dictionary(pa.int32(), pa.string()), lambda n: ("brief", "feature")[n % 2]),
        "raw": (pa.binary(), lambda n: bytes([255, n % 256])),
        "weight": (pa.float32(), lambda n: n / 8),
    }
    arrays = [
        pa.array([None if n % 5 == 4 else make(n) for n in numbers], kind) for kind, make in columns.values()
    ]
    texts = pa.array([{3: None, 5: "", 6: " \n"}.get(n % 10, text_of(n)) for n in numbers], pa.string())
    fields = [pa.field("n", pa.int64(), nullable=False), ("text", pa.string())]
    schema = pa.schema(fields + [(name, kind) for name, (kind, _) in columns.items()], {"made": "by a test"})
    return pa.table([list(numbers), texts, *arrays], schema=schema)


def write_lake(folder):
    """60 rows in three partitions, one of them null, with row groups smaller than a piece and larger."""
    files = {
        "dt=2031-03-01/part-0.parquet": (range(25), 4),
        "dt=2031-03-01/part-1.parquet": (range(25, 30), 100),
        "dt=2031-03-02/part-0.parquet": (range(30, 55), 100),
        "dt=__HIVE_DEFAULT_PARTITION__/part-0.parquet": (range(55, 60), 100),
    }
    for name, (numbers, group_size) in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(typed_table(numbers), folder / name, row_group_size=group_size)
    (folder / "_SUCCESS").touch()
    return folder


def data_files(folder):
    """What a reader of tables takes for data, by relative path."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: folder / name for name in names if not name.startswith("_")}


def contents(folder):
    return {name: path.read_bytes() for name, path in data_files(folder).items()}


def rows_in(folder):
    rows = []
    for name, path in data_files(folder).items():
        is_parquet = name.endswith(".parquet")
        rows += pq.read_table(path, partitioning=None).to_pylist() if is_parquet else lines_of(path)
    return rows


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def run_and_die(command, changes_left):
    """In a process of its own: the command, killed just before one of its changes to the output folder."""
    changes = count(changes_left, -1)

    def dying(change):
        return lambda *arguments: (
            change(*arguments) if next(changes) else os.kill(os.getpid(), signal.SIGKILL)
        )

    os.replace, os.remove = dying(os.replace), dying(os.remove)
    os._exit(main(command))


class Enricher:
    """Runs the command from `input` to `output`, both in the test's folder."""

    def __init__(self, beamsum, folder):
        self._beamsum = beamsum
        self.input, self.output = folder / "in", folder / "out"

    def run(self, *flags, input=None):
        """Gives the closing status object."""
        paths = ["--input", *(input or [self.input]), "--output", self.output]
        result = self._beamsum("enrich", *paths, *BUDGET, *flags, "--json")
        status = json.loads(result.stdout)
        assert status["exit_status"] == result.status and status["message"] in result.stderr
        return status

    def __call__(self, *flags, input=None):
        status = self.run(*flags, input=input)
        assert status["exit_status"] == 0, status["message"]
        return status

    def fails(self, cause, *flags, input=None):
        """Gives the message."""
        status = self.run(*flags, input=input)
        assert (status["status"], status["cause"]) == ("failed", cause), status["message"]
        return status["message"]

    def rows(self):
        return rows_in(self.output)

    def rejects(self):
        return [row for path in sorted(self.output.rglob("*.ndjson")) for row in lines_of(path)]
