"""Reads a `--config` file as editors save it, or says what is wrong with it."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from beamsum.pipelines._errors import UsageError

BACKSLASH_HINT = "write a text that has backslashes in 'single quotes'"
_LINE_NUMBER = re.compile(r"at line (\d+)")
# What a line that TOML refuses may hold, and the cure.
_HINTS = {
    r"[“”„‘’]": 'write straight quotes ("), not curly ones',
    r"\xa0": "the line has a no-break space",
    r"\\": BACKSLASH_HINT,
    r"^\s*[\w-]+\s*:": "write key = value",
    r"=\s*(True|False|yes|no)\s*$": "write true or false",
    r"""=\s*(?!true|false)[^\s\d"'\[{]""": "put a text in quotes",
}


def read_toml(path: str) -> dict[str, Any]:
    """Raises `UsageError`, whose message leaves it to the caller to name the file."""
    text = _read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # The line itself is not shown, as it may hold a password.
        number = _LINE_NUMBER.search(str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else ""
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, line)), "")
        raise UsageError(f"it is not valid TOML: {error}{hint}") from None


def _read_text(path: str) -> str:
    if "://" in path:
        raise UsageError("--config must be a local file")
    try:
        data = Path(path).read_bytes()
        text = data.decode(json.detect_encoding(data))  # by a byte order mark, or the NULs of UTF-16
    except OSError as error:
        raise UsageError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError("it is not UTF-8; save it as UTF-8") from None
    # Files that were joined have a byte order mark within, and perhaps each its own line ends.
    return re.sub(r"\r\n?", "\n", text.replace("\ufeff", ""))
