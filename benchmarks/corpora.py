"""Chooses the corpora for the benchmarks and tests: the real ones if given, or else invented stand-ins."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from invented_corpora import write_corpora

VARIABLE = "BEAMSUM_CORPORA"
INVENTED_NOTICE = (
    "No corpora were given, so every corpus named here is a small invented stand-in. "
    f"These figures say nothing about real text. Set {VARIABLE} to use the real corpora."
)


def given_corpora() -> Path | None:
    """The folder that the environment names, if it names one."""
    return Path(os.environ[VARIABLE]).resolve() if os.environ.get(VARIABLE) else None


def add_corpora_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpora",
        nargs="?",
        type=Path,
        default=given_corpora(),
        help=f"a folder with one folder for each corpus (default: ${VARIABLE}, or else invented stand-ins)",
    )


@contextmanager
def corpora_or_invented(given: Path | None) -> Iterator[Path]:
    """The given folder, or else a temporary one of stand-ins. A wrong path never falls back to those."""
    if given is not None:
        if not given.is_dir():
            raise NotADirectoryError(f"The corpora should be in {given}, which is not a folder.")
        yield given
        return
    print(INVENTED_NOTICE, file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        write_corpora(Path(folder))
        yield Path(folder)
