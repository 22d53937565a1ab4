"""How a command ends: a line for people, an exit status and, under `--json`, an object for schedulers."""

import argparse
import json
import sys
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from beamsum.pipelines._errors import printable

INTERRUPTED = 130  # as a shell reports Ctrl-C
_EXIT_STATUSES = {"usage": 2, "interrupted": INTERRUPTED}  # any other cause is 1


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
        for line in (*(f"Warning: {warning}" for warning in warnings), message):
            print(printable(line), file=sys.stderr)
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
