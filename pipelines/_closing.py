"""How a command ends: a line for people, an exit status and, under `--json`, a line for a scheduler."""

import argparse
import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

# A worker's error reaches the command as text, within a traceback.
_DATA_ERROR = re.compile(r"(\w*DataError): (.+)")
_STEP_NAME = re.compile(r" ?\[while running '.*?'\]")
_MISSING_EXTRA = re.compile(r"\bMissingExtra: (.*)")
_INTERRUPT = re.compile(r"^(RuntimeError: )?KeyboardInterrupt\b", re.MULTILINE)  # Beam wraps it

INTERRUPTED = 130  # as a shell reports Ctrl-C
_EXIT_STATUSES = {"usage": 2, "interrupted": INTERRUPTED}  # any other cause is 1


class UsageError(Exception):
    """The command line is wrong: exit status 2."""


class Failure(Exception):
    """The work could not be done: exit status 1. `cause` is the code that `--json` prints."""

    def __init__(self, message: str, cause: str = "error") -> None:
        super().__init__(message)
        self.cause = cause


@contextmanager
def wrong_usage() -> Iterator[None]:
    """Within this, an argument that a transform refuses is a fault of the command line."""
    from beamsum.core.inputs import DataError

    try:
        yield
    except DataError:
        raise
    except ValueError as error:
        raise UsageError(str(error)) from None


def printable(message: str) -> str:
    """Messages quote users' data, which must not be able to steer a terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else ascii(mark)[1:-1] for mark in message)


def warn(warning: str) -> None:
    print(f"Warning: {printable(warning)}", file=sys.stderr)


def is_interrupt(error: BaseException) -> bool:
    return bool(_INTERRUPT.search(f"{type(error).__name__}: {error}"))


def explain(error: BaseException) -> tuple[str, str]:
    """Gives the code of an error's cause, and one line about it."""
    from beamsum.core.inputs import DataError

    text = f"{type(error).__name__}: {error}"
    if isinstance(error, Failure):
        return error.cause, str(error)
    if found := _DATA_ERROR.search(text):
        causes = {kind.__name__: kind.cause for kind in DataError.__subclasses__()}
        return causes.get(found[1], DataError.cause), _STEP_NAME.sub("", found[2])
    if found := _MISSING_EXTRA.search(text):
        return "missing_extra", _STEP_NAME.sub("", found[1])
    lines = text.strip().splitlines()
    line = lines[-1] if "Traceback" in text else lines[0]  # Python puts it last, and Java first
    return "error", f"{_STEP_NAME.sub('', line)} (--verbose shows the details)"


def add_json_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--json", action="store_true", help="print a closing status object on standard output"
    )


@dataclass
class Closing:
    """The end of one command, which calls one of these methods once."""

    command: str
    as_json: bool
    output: str | None = None
    _start: float = field(default_factory=time.monotonic, init=False, compare=False)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    def succeed(
        self, message: str, counts: Mapping[str, int], warnings: Iterable[str] = (), *, skipped: bool = False
    ) -> None:
        """Reports a run that ended well. One that is `skipped` found nothing to do."""
        warnings = list(warnings)
        for warning in warnings:
            warn(warning)
        print(printable(message), file=sys.stderr)
        self._print_object("skipped" if skipped else "done", None, 0, message, dict(counts), warnings)

    def fail(self, cause: str, message: str) -> int:
        """Reports a failure, and gives the exit status for it."""
        status = _EXIT_STATUSES.get(cause, 1)
        print(f"beamsum {self.command}: {printable(message)}", file=sys.stderr, flush=True)
        self._print_object("failed", cause, status, message, {}, [])
        return status

    def _print_object(
        self,
        status: str,
        cause: str | None,
        exit_status: int,
        message: str,
        counts: dict[str, int],
        warnings: list[str],
    ) -> None:
        if not self.as_json:
            return
        values = {
            "command": self.command,
            "status": status,
            "cause": cause,
            "exit_status": exit_status,
            "message": message,
            "output": self.output,
            "seconds": round(self.seconds, 3),
            "counts": counts,
            "warnings": warnings,
        }
        print(json.dumps(values), flush=True)
