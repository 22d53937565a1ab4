"""How a command says that it cannot go on. The user sees the message, and no traceback."""

import re

# A worker's error reaches the command as text, within a traceback.
_DATA_ERROR = re.compile(r"(\w*DataError): (.+)")
_STEP_NAME = re.compile(r" ?\[while running '.*?'\]")
_MISSING_EXTRA = re.compile(r"\bMissingExtra: (.*)")
_INTERRUPT = re.compile(r"^(RuntimeError: )?KeyboardInterrupt\b", re.MULTILINE)  # Beam wraps it


class UsageError(Exception):
    """The command line is wrong: exit status 2."""


class Failure(Exception):
    """The work could not be done: exit status 1. `cause` is the code that `--json` prints."""

    def __init__(self, message: str, cause: str = "error") -> None:
        super().__init__(message)
        self.cause = cause


def printable(message: str) -> str:
    """Messages quote users' data, which must not be able to steer a terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else ascii(mark)[1:-1] for mark in message)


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
