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
from typing import Any, NoReturn

from beamsum.pipelines._config import Config, read_config
from beamsum.pipelines._config_keys import Keys
from beamsum.pipelines._errors import Failure, UsageError, printable

_COMMANDS = {
    "summarize": "summarize each document, or each group of documents",
    "digest": "turn a night's articles into ranked stories, and tell what is new in them",
    "fetch": "save the new entries of a list of feeds, for digest to read",
    "roundup": "turn a span of nightly digests into one edition",
    "evaluate": "score a run's summaries against references",
    "report": "write a page that shows a run",
}
_INTERRUPTED = 130  # as a shell reports Ctrl-C
_BEAM_NOTE = "Beam's own options, such as --runner=FlinkRunner, pass through."
_STORAGE_NOTE = "Beam's options for file systems, such as --s3_endpoint_url, pass through."
# A worker's error reaches the command as text, within a traceback.
_DATA_ERROR = re.compile(r"DataError: (.+)")
_STEP_NAME = re.compile(r" ?\[while running '.*?'\]")
_INTERRUPT = re.compile(r"^(RuntimeError: )?KeyboardInterrupt\b", re.MULTILINE)  # Beam wraps it


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the `beamsum` command, and returns its exit status: 0 done, 1 failed, 2 wrong usage."""
    try:
        args, beam_args = _parse(list(sys.argv[1:] if argv is None else argv))
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return _INTERRUPTED
    try:
        with nullcontext() if args.verbose else _libraries_silenced():
            if args.verbose:
                logging.basicConfig()
                logging.getLogger().setLevel(logging.INFO)  # importing Beam may have set the log up
            args.run(args, beam_args)
    except UsageError as error:
        _say(args.command, _with_hint(str(error), args.flags))
        return 2
    except (Exception, KeyboardInterrupt) as error:
        if _INTERRUPT.search(f"{type(error).__name__}: {error}"):
            _say(args.command, "interrupted")
            return _INTERRUPTED
        if args.verbose:
            logging.exception("The run failed")
        _say(args.command, _explain(error))
        return 1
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
    if config.sections is not None:
        args.sections = config.sections
    return args, [*config.beam_arguments, *beam_args]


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
    try:
        with _libraries_silenced():  # a key of Beam's imports it
            return read_config(found.config, command, typed, keys)
    except UsageError as error:
        _say(command, str(error))
        raise SystemExit(2) from None


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation would stop working as soon as a later release adds a flag that starts alike.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _version() -> str:
    from importlib.metadata import version

    return f"beamsum {version('beamsum')}"


def _with_hint(message: str, flags: list[str]) -> str:
    unknown = re.search(r"knows the argument (--[\w-]+)", message)
    known = flags + re.findall(r"Did you mean (--[\w-]+)", message)  # the nearest of Beam's
    close = difflib.get_close_matches(unknown[1], known, n=1, cutoff=0.7) if unknown else []
    return f"{message.partition(' Did you mean')[0]} Did you mean {close[0]}?" if close else message


def _explain(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}"
    if isinstance(error, Failure):
        return str(error)
    if found := _DATA_ERROR.findall(text):
        return _STEP_NAME.sub("", found[0])
    lines = text.strip().splitlines()
    cause = lines[-1] if "Traceback" in text else lines[0]  # Python puts it last, and Java first
    return f"{_STEP_NAME.sub('', cause)} (--verbose shows the details)"


def _say(command: str, message: str) -> None:
    print(f"beamsum {command}: {printable(message)}", file=sys.stderr)


@contextmanager
def _libraries_silenced() -> Iterator[None]:
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
