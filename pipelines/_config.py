"""`--config FILE`: turns a TOML file into the arguments that the command line would have had.

The command line outranks the command's own table, which outranks the top of the file.
"""

import argparse
import difflib
import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from beamsum.pipelines._closing import UsageError

_BACKSLASH_HINT = "write a text that has backslashes in 'single quotes'"
_LINE_NUMBER = re.compile(r"at line (\d+)")
# What a line that TOML refuses may hold, and the cure.
_HINTS = {
    r"[“”„‘’]": 'write straight quotes ("), not curly ones',
    r"\xa0": "the line has a no-break space",
    r"\\": _BACKSLASH_HINT,
    r"^\s*[\w-]+\s*:": "write key = value",
    r"=\s*(True|False|yes|no)\s*$": "write true or false",
    r"""=\s*(?!true|false)[^\s\d"'\[{]""": "put a text in quotes",
}

_SECTIONS, _BEAM_TABLE = "sections", "beam"
_NO_KEYS = ("h", "help", "config")
_LIKE_BEAMS = 0.8  # Beam has so many options that one is a little like any word

_PATHS = ("PATH", "DIR", "FILE")  # how --help shows a flag's value
_NAME_OR_FOLDER = "NAME|FOLDER"
_PAIRS = "KEY=VALUE"

_WITHOUT_BEAM = ("fetch",)
# Only one of each may be given, so any of them replaces the others.
_BUDGETS_WITHOUT_TOKENS = {"max_words", "max_bytes", "max_sentences", "ratio"}
_ALTERNATIVES = (_BUDGETS_WITHOUT_TOKENS | {"max_tokens"}, {"query", "queries", "query_field"})


def _read_toml(path: str) -> dict[str, Any]:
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


def _key_of(name: str) -> str:
    """Spells `--page-title`, `page-title` and `page_title` alike."""
    return name.lstrip("-").replace("_", "-")


def _flags_by_key(parser: argparse.ArgumentParser) -> dict[str, str]:
    return {_key_of(flag): flag for flag in parser._option_string_actions if _key_of(flag) not in _NO_KEYS}


class Keys:
    """The keys of each command. Other commands, and Beam, are slow to load, so that waits for a need."""

    def __init__(self, commands: Iterable[str], parser_of: Callable[[str], argparse.ArgumentParser]) -> None:
        self.commands = list(commands)
        self.parser_of = parser_of

    def of(self, command: str) -> list[str]:
        parser = self.parser_of(command)
        return [*_flags_by_key(parser), *([_SECTIONS] if _SECTIONS in parser._defaults else [])]

    def owner(self, key: str) -> str | None:
        """The first command that has the key."""
        return next((command for command in self.commands if key in self.of(command)), None)

    @cached_property
    def beam_parser(self) -> argparse.ArgumentParser:
        from beamsum.pipelines._runner import beam_flag_parser

        return beam_flag_parser()

    @cached_property
    def beam_flags(self) -> dict[str, str]:
        return _flags_by_key(self.beam_parser)

    def nearest(self, key: str, command: str | None, is_table: bool) -> str:
        """The right key that is most like a wrong one, in a command's table or else at the top."""
        if command:
            known = self.of(command)
        elif is_table:
            known = [*self.commands, _BEAM_TABLE, _SECTIONS, "method-option"]
        else:
            known = [one for each in self.commands for one in self.of(each)]
        beams = difflib.get_close_matches(key.lower(), self.beam_flags, cutoff=_LIKE_BEAMS)
        nearest = difflib.get_close_matches(key.lower(), [*known, *beams], n=1, cutoff=0)[0]
        return nearest if nearest in known else self.beam_flags[nearest].lstrip("-")


def _arguments_for(parser: argparse.ArgumentParser, flag: str, value: Any, folder: str) -> list[str]:
    """Raises `UsageError` if the flag does not take the value. A relative path starts from `folder`."""
    action = parser._option_string_actions[flag]
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise UsageError(f"expected true or false, not {value!r}")
        return [flag] if value else []
    if isinstance(value, bool):
        raise UsageError(f"expected a value, not {_as_text(value)}")
    if isinstance(value, list) and not _may_be_repeated(action):
        raise UsageError("expected one value, not a list")
    if isinstance(value, dict) and action.metavar == _PAIRS:
        value = [f"{key}={_as_text(each)}" for key, each in value.items()]
    texts = [_as_text(each) for each in (value if isinstance(value, list) else [value])]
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
        raise UsageError(f"the path {text!r} has a control character; {_BACKSLASH_HINT}")
    return text if "://" in text else os.path.join(folder, os.path.expanduser(text))


@dataclass
class Config:
    """What the file adds to the command line."""

    arguments: list[str] = field(default_factory=list)
    beam_arguments: list[str] = field(default_factory=list)
    sections: Any = None  # as written: the command checks them


@dataclass(frozen=True)
class _Setting:
    place: str  # the key as written, after its tables' names
    flag: str
    value: Any
    parser: argparse.ArgumentParser | None = None  # None if no parser here knows the flag
    is_beams: bool = False


def read_config(path: str, command: str, typed: list[str], keys: Keys) -> Config:
    """Reads a command's settings, but for those among the arguments `typed`. Raises `UsageError`."""
    local = os.path.expanduser(path)
    try:
        tables = _read_toml(local)
        top = {name: value for name, value in tables.items() if name not in keys.commands}
        layers = [
            list(_settings(_table(tables.get(command, {}), command), command, keys, f"{command}.")),
            list(_settings(top, command, keys, "")),
        ]
        folder = os.path.dirname(local) if os.path.isfile(local) else ""  # a pipe has no folder
        return _as_config(_in_force(layers, typed), folder)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _settings(table: dict[str, Any], command: str, keys: Keys, prefix: str) -> Iterator[_Setting]:
    """Gives the command's settings in its own table, or with no `prefix` at the top of the file."""
    parser, takes_beam = keys.parser_of(command), command not in _WITHOUT_BEAM
    flags = _flags_by_key(parser)
    for name, value in table.items():
        key, place = _key_of(name), prefix + name
        if key in flags:
            yield _Setting(place, flags[key], value, parser)
        elif key in keys.of(command):
            yield _Setting(place, _SECTIONS, value)
        elif owner := keys.owner(key):
            if prefix:
                raise UsageError(f"{name} is a key of {owner}, but stands under [{command}]")
        elif key != _BEAM_TABLE and key not in keys.beam_flags:
            nearest = keys.nearest(key, command if prefix else None, is_table=isinstance(value, dict))
            raise UsageError(f"the key {place} is unknown. Did you mean {nearest}?")
        elif takes_beam and key == _BEAM_TABLE:
            for option, each in _table(value, place).items():
                yield _beam_setting(f"{place}.{option}", _key_of(option), each, keys)
        elif takes_beam:
            yield _beam_setting(place, key, value, keys)
        elif prefix:
            raise UsageError(f"{command} runs no Beam, so [{command}] cannot have {name}")


def _beam_setting(place: str, key: str, value: Any, keys: Keys) -> _Setting:
    if key in keys.beam_flags:
        return _Setting(place, keys.beam_flags[key], value, keys.beam_parser, is_beams=True)
    # A job server has options of its own, which are checked when the job is submitted.
    return _Setting(place, "--" + key.replace("-", "_"), value, is_beams=True)


def _table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{name} must be a table, which starts with the line [{name}]")
    return value


def _in_force(layers: list[list[_Setting]], typed: list[str]) -> Iterator[_Setting]:
    """Leaves out the settings that the command line, or an earlier layer, replaces."""
    flags = {argument.partition("=")[0] for argument in typed if argument.startswith("--")}
    for layer in layers:
        places: dict[str, str] = {}
        for setting in layer:
            if (first := places.setdefault(setting.flag, setting.place)) != setting.place:
                raise UsageError(f"{first} and {setting.place} are one key; give it once")
            if not flags & _replaced_by(setting):
                yield setting
        flags |= places.keys()


def _replaced_by(setting: _Setting) -> set[str]:
    """The setting's flag, that flag's other names, and its alternatives."""
    if setting.parser is None:
        return {setting.flag}
    actions = setting.parser._option_string_actions
    name = actions[setting.flag].dest
    names = next((group for group in _ALTERNATIVES if name in group), {name})
    if name == "tokenizer":  # it goes with the budget that it counts
        names |= _BUDGETS_WITHOUT_TOKENS
    return {flag for flag, action in actions.items() if action.dest in names}


def _as_config(settings: Iterator[_Setting], folder: str) -> Config:
    config = Config()
    for setting in settings:
        arguments = config.beam_arguments if setting.is_beams else config.arguments
        try:
            if setting.flag == _SECTIONS:
                config.sections = setting.value
            elif setting.parser:
                arguments += _arguments_for(setting.parser, setting.flag, setting.value, folder)
            else:
                values = setting.value if isinstance(setting.value, list) else [setting.value]
                arguments += [f"{setting.flag}={_as_text(value)}" for value in values]
        except UsageError as error:
            raise UsageError(f"{setting.place}: {error}") from None
    return config
