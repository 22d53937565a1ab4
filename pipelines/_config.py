"""`--config FILE`: turns a TOML file into the arguments that the command line would have had.

The command line outranks the command's own table, which outranks the top of the file.
"""

import argparse
import difflib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from beamsum.pipelines._closing import LIKE_BEAMS, UsageError
from beamsum.pipelines._flags import COMMANDS, parser_of

_BACKSLASH_HINT = "write a text that has backslashes in 'single quotes'"
# What a line that TOML refuses may hold, and the cure.
_HINTS = {
    r"[“”„‘’]": 'write straight quotes ("), not curly ones',
    r"\xa0": "the line has a no-break space",
    r"\\": _BACKSLASH_HINT,
    r"^\s*[\w-]+\s*:": "write key = value",
    r"=\s*(True|False|yes|no)\s*$": "write true or false",
    r"""=\s*(?!true|false)[^\s\d"'\[{]""": "put a text in quotes",
}

_SECTIONS, _BEAM = "sections", "beam"
_NO_KEYS = ("h", "help", "config")

_PATHS = ("PATH", "DIR", "FILE")  # how --help shows a flag's value
_NAME_OR_FOLDER = "NAME|FOLDER"
_PAIRS = "KEY=VALUE"

# Only one of each may be given, so any of them replaces the others.
_BUDGETS_WITHOUT_TOKENS = {"max_words", "max_bytes", "max_sentences", "ratio"}
_ALTERNATIVES = (_BUDGETS_WITHOUT_TOKENS | {"max_tokens"}, {"query", "queries", "query_field"})


@dataclass
class Config:
    """What the file adds to the command line."""

    arguments: list[str] = field(default_factory=list)
    beam_arguments: list[str] = field(default_factory=list)
    sections: Any = None  # as written: the digest checks them


class _Setting(NamedTuple):
    place: str  # the key as written, after its tables' names
    flag: str
    value: Any
    owner: str  # the command, or "beam"


def read_config(path: str, command: str, typed_flags: set[str]) -> Config:
    """Reads a command's settings, but for those that the typed flags replace. Raises `UsageError`."""
    local, config, given = os.path.expanduser(path), Config(), set(typed_flags)
    folder = os.path.dirname(local) if os.path.isfile(local) else ""  # a pipe has no folder
    with _named(path):
        tables = _read_toml(local)
        top = {name: value for name, value in tables.items() if name not in COMMANDS}
        for table, prefix in ((_table(tables.get(command, {}), command), f"{command}."), (top, "")):
            places: dict[str, str] = {}
            for place, flag, value, owner in _settings(table, command, prefix):
                if (first := places.setdefault(flag, place)) != place:
                    raise UsageError(f"{first} and {place} are one key; give it once")
                parser = _parser(owner)
                if given & _replaced_by(flag, parser):
                    continue
                arguments = config.beam_arguments if owner == _BEAM else config.arguments
                if flag == _SECTIONS:
                    config.sections = value
                else:
                    with _named(place):
                        arguments += _arguments_for(flag, value, parser, folder)
            given |= places.keys()
    return config


@contextmanager
def _named(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None


def _read_toml(path: str) -> dict[str, Any]:
    if "://" in path:
        raise UsageError("--config must be a local file")
    try:
        data = Path(path).read_bytes()
        text = data.decode(json.detect_encoding(data))  # by a byte order mark, or the NULs of UTF-16
        # Files that were joined have a byte order mark within, and perhaps each its own line ends.
        text = re.sub(r"\r\n?", "\n", text.replace("\ufeff", ""))
        return tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError("it is not UTF-8; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        # The line itself is not shown, as it may hold a password.
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else ""
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, line)), "")
        raise UsageError(f"it is not valid TOML: {error}{hint}") from None


def _table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{name} must be a table, which starts with the line [{name}]")
    return value


@cache
def _parser(owner: str) -> argparse.ArgumentParser:
    """That of a command, or Beam's. Each may be slow to load, so it waits for a key that needs it."""
    if owner in COMMANDS:
        return parser_of(owner)
    from beamsum.pipelines._runner import beam_flag_parser

    return beam_flag_parser()


def _key_of(name: str) -> str:
    """Spells `--page-title`, `page-title` and `page_title` alike."""
    return name.lstrip("-").replace("_", "-")


def _flags_by_key(owner: str) -> dict[str, str]:
    flags = [*_parser(owner)._option_string_actions, *([_SECTIONS] if owner == "digest" else [])]
    return {_key_of(flag): flag for flag in flags if _key_of(flag) not in _NO_KEYS}


def _settings(table: dict[str, Any], command: str, prefix: str) -> Iterator[_Setting]:
    """Gives the command's settings in its own table, or with no `prefix` at the top of the file."""
    for name, value in table.items():
        key, place = _key_of(name), prefix + name
        if flag := _flags_by_key(command).get(key):
            yield _Setting(place, flag, value, command)
        elif owner := next((other for other in COMMANDS if key in _flags_by_key(other)), None):
            if prefix:
                raise UsageError(f"{name} is a key of {owner}, but stands under [{command}]")
        elif key != _BEAM and key not in _flags_by_key(_BEAM):
            nearest = _nearest(key, command if prefix else None, is_table=isinstance(value, dict))
            raise UsageError(f"the key {place} is unknown. Did you mean {nearest}?")
        elif command == "fetch":
            if prefix:
                raise UsageError(f"fetch runs no Beam, so [fetch] cannot have {name}")
        elif key == _BEAM:
            for option, each in _table(value, place).items():
                flag = _flags_by_key(_BEAM).get(_key_of(option), "--" + _key_of(option).replace("-", "_"))
                yield _Setting(f"{place}.{option}", flag, each, _BEAM)
        else:
            yield _Setting(place, _flags_by_key(_BEAM)[key], value, _BEAM)


def _nearest(key: str, command: str | None, is_table: bool) -> str:
    """The right key that is most like a wrong one, in a command's table or else at the top."""
    if is_table and not command:
        known = [*COMMANDS, _BEAM, _SECTIONS, "method-option"]
    else:
        known = [one for each in ([command] if command else COMMANDS) for one in _flags_by_key(each)]
    beams = difflib.get_close_matches(key.lower(), _flags_by_key(_BEAM), cutoff=LIKE_BEAMS)
    nearest = difflib.get_close_matches(key.lower(), [*known, *beams], n=1, cutoff=0)[0]
    return nearest if nearest in known else _flags_by_key(_BEAM)[nearest].lstrip("-")


def _replaced_by(flag: str, parser: argparse.ArgumentParser) -> set[str]:
    """The flag, its other names, and its alternatives."""
    actions = parser._option_string_actions
    if flag not in actions:
        return {flag}
    name = actions[flag].dest
    names = next((group for group in _ALTERNATIVES if name in group), {name})
    if name == "tokenizer":  # it goes with the budget that it counts
        names |= _BUDGETS_WITHOUT_TOKENS
    return {other for other, action in actions.items() if action.dest in names}


def _arguments_for(flag: str, value: Any, parser: argparse.ArgumentParser, folder: str) -> list[str]:
    """Raises `UsageError` if the flag does not take the value. A relative path starts from `folder`."""
    action, values = parser._option_string_actions.get(flag), value if isinstance(value, list) else [value]
    if action is None:  # a job server has options of its own, which are checked when the job is submitted
        return [f"{flag}={_as_text(each)}" for each in values]
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise UsageError(f"expected true or false, not {value!r}")
        return [flag] if value else []
    if isinstance(value, bool):
        raise UsageError(f"expected a value, not {_as_text(value)}")
    # Beam's own kinds of action gather values too.
    gathers = isinstance(action, argparse._AppendAction) or type(action).__module__.startswith("apache_beam")
    if isinstance(value, list) and not gathers:
        raise UsageError("expected one value, not a list")
    if isinstance(value, dict) and action.metavar == _PAIRS:
        values = [f"{key}={_as_text(each)}" for key, each in value.items()]
    texts = list(map(_as_text, values))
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


def _as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise UsageError("expected a text, a number or a date, not a table or a list")
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)


def _is_a_folder(text: str, folder: str) -> bool:
    return text.startswith((".", "~")) or os.path.isdir(os.path.join(folder, text))


def _path(text: str, folder: str) -> str:
    if not text:  # it would otherwise mean the file's own folder
        raise UsageError("the path is empty")
    if any(mark < " " for mark in text):  # TOML reads "C:\news" with a line break in it
        raise UsageError(f"the path {text!r} has a control character; {_BACKSLASH_HINT}")
    return text if "://" in text else os.path.join(folder, os.path.expanduser(text))
