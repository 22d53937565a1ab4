"""The frame around the commands: dispatch, messages and exit status. It loads only the named command."""

import argparse
import difflib
import importlib
import logging
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import takewhile
from typing import Any, NoReturn

from beamsum.pipelines._closing import INTERRUPTED, Closing, UsageError, explain, is_interrupt
from beamsum.pipelines._config import Config, Keys, read_config
from beamsum.pipelines._process import as_own_process, collecting_seldom

_COMMANDS = {
    "summarize": "print or write a summary of each document, or of each group",
    "digest": "turn a night's articles into ranked stories, and tell what is new in them",
    "enrich": "copy a table, with a summary and keyphrases added to each row",
    "fetch": "save the new entries of a list of feeds, for digest to read",
    "roundup": "turn a span of nightly digests into one edition",
    "evaluate": "score a run's summaries against references",
    "report": "write a page that shows a run",
}
_BEAM_NOTE = "Beam's own options, such as --runner=FlinkRunner, pass through."
_STORAGE_NOTE = "Beam's options for file systems, such as --s3_endpoint_url, pass through."


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the `beamsum` command, and returns its exit status: 0 done, 1 failed, 2 wrong usage."""
    with as_own_process() if argv is None else nullcontext(), collecting_seldom():
        return _main(list(sys.argv[1:] if argv is None else argv))


def _main(typed: list[str]) -> int:
    try:
        args, beam_args = _parse(typed)
    except UsageError as error:
        return _closing(typed[0], "--json" in typed).fail("usage", str(error))
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    args.closing = _closing(args.command, getattr(args, "json", False), getattr(args, "output", None))
    return _run(args, beam_args, args.closing)


def _closing(command: str, as_json: bool, output: str | None = None) -> Closing:
    return Closing(command, as_json and command != "evaluate", output)  # whose --json gives its figures


def _run(args: argparse.Namespace, beam_args: list[str], closing: Closing) -> int:
    try:
        with nullcontext() if args.verbose else _libraries_silenced():
            if args.verbose:
                logging.basicConfig()
                logging.getLogger().setLevel(logging.INFO)  # importing Beam may have set the log up
            args.run(args, beam_args)
    except UsageError as error:
        return closing.fail("usage", _with_hint(str(error), args.flags))
    except (Exception, KeyboardInterrupt) as error:
        if is_interrupt(error):
            return closing.fail("interrupted", "interrupted")
        if args.verbose:
            logging.exception("The run failed")
        return closing.fail(*explain(error))
    return 0


def _parse(argv: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = _Parser(prog="beamsum", description="Extractive summaries, keyphrases and news digests.")
    parser.add_argument("--version", action="version", version=_version() if "--version" in argv else "")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        for name, purpose in _COMMANDS.items()
    }

    @cache
    def parser_of(name: str) -> argparse.ArgumentParser:
        _add_flags(parsers[name], name)
        return parsers[name]

    if not argv or argv[0] not in _COMMANDS:
        return parser.parse_known_args(argv)  # which ends with the help, the version or an error
    command, *typed = argv
    config = _config(command, typed, Keys(_COMMANDS, parser_of))
    args, beam_args = parser.parse_known_args([command, *config.arguments, *typed])
    if "files" in args:
        args.files, beam_args = _files_among(beam_args)
    if getattr(args, "output", None) == "-" and command != "summarize":
        raise UsageError(f"{command} writes a folder, so --output cannot be -")
    args.typed_flags = {argument.partition("=")[0] for argument in typed}
    if config.sections is not None:
        args.sections = config.sections
    return args, [*config.beam_arguments, *beam_args]


def _files_among(unknown: list[str]) -> tuple[list[str], list[str]]:
    """Takes the words before Beam's first option, and those after `--`.

    As argparse's own positional argument, they would take the value of `--runner FlinkRunner` too.
    """
    end = unknown.index("--") if "--" in unknown else len(unknown)
    first = list(takewhile(lambda word: word == "-" or not word.startswith("-"), unknown[:end]))
    return first + unknown[end + 1 :], unknown[len(first) : end]


def _add_flags(parser: argparse.ArgumentParser, command: str) -> None:
    module = importlib.import_module(f"beamsum.pipelines._{command}_command")
    parser.epilog = _STORAGE_NOTE if command == "report" else _BEAM_NOTE  # unless the command has its own
    module.add_arguments(parser)
    parser.add_argument("--config", metavar="FILE", help="TOML with the flags' names as keys; flags win")
    parser.add_argument("--verbose", action="store_true", help="show the libraries' logs, and tracebacks")
    parser.set_defaults(run=module.run, flags=list(parser._option_string_actions))


def _config(command: str, typed: list[str], keys: Keys) -> Config:
    """Reads the file that `--config` names. That comes first, as the file may give required flags."""
    parser = keys.parser_of(command)
    early = _Parser(prog=parser.prog, add_help=False)
    early.add_argument("--config")
    early.add_argument("-h", "--help", action="store_true")
    found, _ = early.parse_known_args(typed)
    if found.config is None or found.help:
        return Config()
    with _libraries_silenced():  # a key of Beam's imports it
        return read_config(found.config, command, typed, keys)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation would stop working as soon as a later release adds a flag that starts alike.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        message = f"{message} (see {self.prog} --help)"
        if self.prog == "beamsum":  # no command was named
            self.exit(2, f"beamsum: {message}\n")
        raise UsageError(message)


def _version() -> str:
    from importlib.metadata import version

    return f"beamsum {version('beamsum')}"


def _with_hint(message: str, flags: list[str]) -> str:
    unknown = re.search(r"knows the argument (--[\w-]+)", message)
    known = flags + re.findall(r"Did you mean (--[\w-]+)", message)  # the nearest of Beam's
    close = difflib.get_close_matches(unknown[1], known, n=1, cutoff=0.7) if unknown else []
    return f"{message.partition(' Did you mean')[0]} Did you mean {close[0]}?" if close else message


@contextmanager
def _libraries_silenced() -> Iterator[None]:
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
