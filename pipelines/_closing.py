"""How a command ends: a line for people, an exit status and, under `--json`, a line for a scheduler."""

import difflib
import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

# A worker's error reaches the command as text, within a traceback.
_DATA_ERROR = re.compile(r"(\w*DataError): (.+)")
_STEP_NAME = re.compile(r" ?\[while running '.*?'\]")
_MISSING_EXTRA = re.compile(r"\bMissingExtra: (.*)")
_INTERRUPT = re.compile(r"^(RuntimeError: )?KeyboardInterrupt\b", re.MULTILINE)  # Beam wraps it

_EXIT_STATUSES = {None: 0, "usage": 2, "interrupted": 130}  # by cause, and 1 for any other
_LIKE_OWN = 0.7  # how much a mistyped flag must resemble one of the command's, for a hint
LIKE_BEAMS = 0.8  # Beam has so many options that one is a little like any word


class UsageError(Exception):
    """The command line is wrong: exit status 2."""


class UnknownFlag(UsageError):
    """`nobody` starts the message, as "No part of fetch" does."""

    def __init__(self, nobody: str, argument: str, beams_flags: Iterable[str] = ()) -> None:
        self._flag = argument.partition("=")[0]
        self._like_beams = difflib.get_close_matches(self._flag, beams_flags, cutoff=LIKE_BEAMS)
        super().__init__(f"{nobody} knows the argument {self._flag}.")

    def with_hint(self, own_flags: Iterable[str]) -> str:
        close = difflib.get_close_matches(self._flag, [*own_flags, *self._like_beams], cutoff=_LIKE_OWN)
        return f"{self} Did you mean {close[0]}?" if close else str(self)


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


def say(message: str) -> None:
    """Prints on standard error. Messages quote users' data, which must not be able to steer a terminal."""
    marks = (mark if mark.isprintable() or mark == "\n" else ascii(mark)[1:-1] for mark in message)
    print("".join(marks), file=sys.stderr, flush=True)


def warn(warning: str) -> None:
    say(f"Warning: {warning}")


def explain(error: BaseException) -> tuple[str, str]:
    """Gives the code of an error's cause, and one line about it."""
    text = f"{type(error).__name__}: {error}"
    if _INTERRUPT.search(text):
        return "interrupted", "interrupted"
    if isinstance(error, Failure):
        return error.cause, str(error)
    if found := _DATA_ERROR.search(text):
        from beamsum.core.inputs import DataError

        causes = {kind.__name__: kind.cause for kind in DataError.__subclasses__()}
        return causes.get(found[1], DataError.cause), _STEP_NAME.sub("", found[2])
    if found := _MISSING_EXTRA.search(text):
        return "missing_extra", _STEP_NAME.sub("", found[1])
    lines = text.strip().splitlines()
    line = lines[-1] if "Traceback" in text else lines[0]  # Python puts it last, and Java first
    return "error", f"{_STEP_NAME.sub('', line)} (--verbose shows the details)"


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
        self, message: str, counts: Mapping[str, int], warnings: Sequence[str] = (), *, skipped: bool = False
    ) -> None:
        """Reports a run that ended well. One that is `skipped` found nothing to do."""
        for warning in warnings:
            warn(warning)
        say(message)
        self._print_object("skipped" if skipped else "done", None, message, counts, warnings)

    def fail(self, cause: str, message: str) -> int:
        """Reports a failure, and gives the exit status for it."""
        say(f"beamsum {self.command}: {message}")
        self._print_object("failed", cause, message, {}, [])
        return _EXIT_STATUSES.get(cause, 1)

    def _print_object(
        self, status: str, cause: str | None, message: str, counts: Mapping[str, int], warnings: Sequence[str]
    ) -> None:
        values = {
            "command": self.command,
            "status": status,
            "cause": cause,
            "exit_status": _EXIT_STATUSES.get(cause, 1),
            "message": message,
            "output": self.output,
            "seconds": round(self.seconds, 3),
            "counts": dict(counts),
            "warnings": warnings,
        }
        if self.as_json and self.command != "evaluate":  # whose --json gives its figures
            print(json.dumps(values), flush=True)
