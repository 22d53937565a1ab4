"""The input files as sources: where each lies in the table, and what its output is called."""

from dataclasses import dataclass

from beamsum.core.records import DataError
from beamsum.transforms import storage
from beamsum.transforms.reading import InputFile

_FORMATS = ("jsonl", "parquet")
_HIDING = "._"  # readers of tables skip a name that starts with one of these


@dataclass(frozen=True)
class Source:
    """An input file. `done` has the pieces that it needs no more."""

    file: InputFile
    stamp: str
    done: frozenset[int] = frozenset()

    @property
    def name(self) -> str:
        """Its path within the table."""
        return self.file.name

    def output(self, piece: int, format: str) -> str:
        """Gives `dt=1/a-00002.parquet` for `dt=1/a.parquet`, and `a.csv-00002.parquet` for `a.csv`."""
        return f"{_visible(self.name).removesuffix(f'.{format}')}-{piece:05}.{format}"

    def rejects(self, piece: int) -> str:
        """Its extension keeps it out of a pattern such as `**/*.jsonl`, with which DuckDB reads a table."""
        return f"_rejects/{_visible(self.name)}-{piece:05}.ndjson"


def sources_of(files: list[InputFile]) -> list[Source]:
    """Stamps each file, and refuses two whose outputs would have the same name."""
    times = storage.times_changed([file.path for file in files])
    sources = [Source(file, _stamp(file, times.get(file.path))) for file in files]
    owners: dict[str, Source] = {}
    for source in sources:
        for format in _FORMATS:
            if (other := owners.setdefault(source.output(0, format), source)) is not source:
                raise DataError(
                    f"{storage.shown(other.file.path)} and {storage.shown(source.file.path)} would have "
                    "the same output file; rename one of them"
                )
    return sources


def _stamp(file: InputFile, time_changed: float | None) -> str:
    """Its neighbours count too, since they decide whether a text file is a row or a note."""
    return f"{file.size} {time_changed} {file.revision}" + (" beside data" if file.beside_data else "")


def _visible(name: str) -> str:
    steps = storage.shown(name).replace("\\", "-").split("/")
    return "/".join(filter(None, (step.lstrip(_HIDING) for step in steps)))
