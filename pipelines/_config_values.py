"""Writes a value of a `--config` file as the arguments that a user would type, and checks them alike."""

import argparse
import os
from datetime import date
from typing import Any

from beamsum.pipelines._config_file import BACKSLASH_HINT
from beamsum.pipelines._errors import UsageError

_PATHS = ("PATH", "DIR", "FILE")  # how --help shows a flag's value
_NAME_OR_FOLDER = "NAME|FOLDER"
_PAIRS = "KEY=VALUE"


def arguments_for(parser: argparse.ArgumentParser, flag: str, value: Any, folder: str) -> list[str]:
    """Raises `UsageError` if the flag does not take the value. A relative path starts from `folder`."""
    action = parser._option_string_actions[flag]
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise UsageError(f"expected true or false, not {value!r}")
        return [flag] if value else []
    if isinstance(value, bool):
        raise UsageError(f"expected a value, not {as_text(value)}")
    if isinstance(value, list) and not _may_be_repeated(action):
        raise UsageError("expected one value, not a list")
    if isinstance(value, dict) and action.metavar == _PAIRS:
        value = [f"{key}={as_text(each)}" for key, each in value.items()]
    texts = [as_text(each) for each in (value if isinstance(value, list) else [value])]
    if action.metavar in _PATHS:
        texts = [_path(text, folder) for text in texts]
    elif action.metavar == _NAME_OR_FOLDER:
        texts = [_path(text, folder) if _is_a_folder(text, folder) else text for text in texts]
    try:
        for text in texts:
            parser._get_values(action, [text])
    except argparse.ArgumentError as error:
        raise UsageError(error.message) from None
    return [f"{flag}={text}" for text in texts]  # joined, so that a value may start with a dash


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise UsageError("expected a text, a number or a date, not a table or a list")
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)


def _may_be_repeated(action: argparse.Action) -> bool:
    # Beam's own kinds of action, which gather values too, are neither of argparse's.
    is_beams = type(action).__module__.startswith("apache_beam")
    return is_beams or isinstance(action, argparse._AppendAction)


def _is_a_folder(text: str, folder: str) -> bool:
    return text.startswith((".", "~")) or os.path.isdir(os.path.join(folder, text))


def _path(text: str, folder: str) -> str:
    if not text:  # it would otherwise mean the file's own folder
        raise UsageError("the path is empty")
    if any(mark < " " for mark in text):  # TOML reads "C:\news" with a line break in it
        raise UsageError(f"the path {text!r} has a control character; {BACKSLASH_HINT}")
    return text if "://" in text else os.path.join(folder, os.path.expanduser(text))
