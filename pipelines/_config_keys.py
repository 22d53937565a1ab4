"""Which keys a `--config` file may have: the commands' flags, and Beam's."""

import argparse
import difflib
from collections.abc import Callable, Iterable
from functools import cached_property

SECTIONS, BEAM_TABLE = "sections", "beam"
_NO_KEYS = ("h", "help", "config")
_LIKE_BEAMS = 0.8  # Beam has so many options that one is a little like any word


def key_of(name: str) -> str:
    """Spells `--page-title`, `page-title` and `page_title` alike."""
    return name.lstrip("-").replace("_", "-")


def flags_by_key(parser: argparse.ArgumentParser) -> dict[str, str]:
    return {key_of(flag): flag for flag in parser._option_string_actions if key_of(flag) not in _NO_KEYS}


class Keys:
    """The keys of each command. Other commands, and Beam, are slow to load, so that waits for a need."""

    def __init__(self, commands: Iterable[str], parser_of: Callable[[str], argparse.ArgumentParser]) -> None:
        self.commands = list(commands)
        self.parser_of = parser_of

    def of(self, command: str) -> list[str]:
        parser = self.parser_of(command)
        return [*flags_by_key(parser), *([SECTIONS] if SECTIONS in parser._defaults else [])]

    def owner(self, key: str) -> str | None:
        """The first command that has the key."""
        return next((command for command in self.commands if key in self.of(command)), None)

    @cached_property
    def beam_parser(self) -> argparse.ArgumentParser:
        from beamsum.pipelines._runner import beam_flag_parser

        return beam_flag_parser()

    @cached_property
    def beam_flags(self) -> dict[str, str]:
        return flags_by_key(self.beam_parser)

    def nearest(self, key: str, command: str | None, is_table: bool) -> str:
        """The right key that is most like a wrong one, in a command's table or else at the top."""
        if command:
            known = self.of(command)
        elif is_table:
            known = [*self.commands, BEAM_TABLE, SECTIONS, "method-option"]
        else:
            known = [one for each in self.commands for one in self.of(each)]
        beams = difflib.get_close_matches(key.lower(), self.beam_flags, cutoff=_LIKE_BEAMS)
        nearest = difflib.get_close_matches(key.lower(), [*known, *beams], n=1, cutoff=0)[0]
        return nearest if nearest in known else self.beam_flags[nearest].lstrip("-")
