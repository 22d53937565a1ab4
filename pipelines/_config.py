"""`--config FILE`: turns a TOML file into the arguments that the command line does not already give.

The command line outranks the command's own table, which outranks the top of the file.
"""

import argparse
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from beamsum.pipelines._config_file import read_toml
from beamsum.pipelines._config_keys import BEAM_TABLE, SECTIONS, Keys, flags_by_key, key_of
from beamsum.pipelines._config_values import arguments_for, as_text
from beamsum.pipelines._errors import UsageError

_WITHOUT_BEAM = ("fetch",)
# Only one of each may be given, so any of them replaces the others.
_BUDGETS_WITHOUT_TOKENS = {"max_words", "max_bytes", "max_sentences", "ratio"}
_ALTERNATIVES = (_BUDGETS_WITHOUT_TOKENS | {"max_tokens"}, {"query", "queries", "query_field"})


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
        tables = read_toml(local)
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
    flags = flags_by_key(parser)
    for name, value in table.items():
        key, place = key_of(name), prefix + name
        if key in flags:
            yield _Setting(place, flags[key], value, parser)
        elif key in keys.of(command):
            yield _Setting(place, SECTIONS, value)
        elif owner := keys.owner(key):
            if prefix:
                raise UsageError(f"{name} is a key of {owner}, but stands under [{command}]")
        elif key != BEAM_TABLE and key not in keys.beam_flags:
            nearest = keys.nearest(key, command if prefix else None, is_table=isinstance(value, dict))
            raise UsageError(f"the key {place} is unknown. Did you mean {nearest}?")
        elif takes_beam and key == BEAM_TABLE:
            for option, each in _table(value, place).items():
                yield _beam_setting(f"{place}.{option}", key_of(option), each, keys)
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
            if setting.flag == SECTIONS:
                config.sections = setting.value
            elif setting.parser:
                arguments += arguments_for(setting.parser, setting.flag, setting.value, folder)
            else:
                values = setting.value if isinstance(setting.value, list) else [setting.value]
                arguments += [f"{setting.flag}={as_text(value)}" for value in values]
        except UsageError as error:
            raise UsageError(f"{setting.place}: {error}") from None
    return config
