"""The frame around the commands: parsing, dispatch and exit status. It loads only the named command."""

import argparse
import gc
import logging
import os
import pkgutil
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import takewhile
from typing import Any

from beamsum.pipelines._closing import Closing, UnknownFlag, UsageError, explain
from beamsum.pipelines._config import Config, read_config
from beamsum.pipelines._flags import COMMANDS, Parser, parser_of

NEW_OBJECTS = 50_000  # between two garbage collections. Python's 700 costs a digest a tenth of its time


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the `beamsum` command, and returns its exit status: 0 done, 1 failed, 2 wrong usage."""
    is_own_process = argv is None
    if is_own_process:
        # Before NumPy and SciPy load. Each would start a thread for every core, which beamsum never uses.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    thresholds = gc.get_threshold()
    gc.set_threshold(NEW_OBJECTS)
    try:
        typed = list(sys.argv[1:] if argv is None else argv)
        return _run(typed[0], typed[1:]) if typed and typed[0] in COMMANDS else _without_command(typed)
    except SystemExit as stop:  # after the help
        return int(stop.code or 0)
    finally:
        gc.set_threshold(*thresholds)
        if is_own_process:
            gc.freeze()  # or Python searches all the libraries' objects for garbage as it exits


def _without_command(typed: list[str]) -> int:
    """Prints the help, the version, or what is wrong."""
    if typed[:1] == ["--version"]:
        from importlib.metadata import version  # which takes longer than all of the help

        print(f"beamsum {version('beamsum')}")
        return 0
    parser = Parser("beamsum", description="Extractive summaries, keyphrases and news digests.")
    parser.add_argument("--version", action="store_true", help="show the version")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.purpose)
    try:
        parser.parse_args(typed)
    except UsageError as error:
        print(f"beamsum: {error}", file=sys.stderr)
    return 2


def _run(command: str, typed: list[str]) -> int:
    closing = Closing(command, as_json="--json" in typed)
    args = argparse.Namespace(command=command, closing=closing, verbose=False)
    try:
        beam_args = _parse(typed, args)
        closing.as_json, closing.output = getattr(args, "json", False), getattr(args, "output", None)
        if args.verbose:
            logging.basicConfig()
            logging.getLogger().setLevel(logging.INFO)  # importing Beam may have set the log up
        with nullcontext() if args.verbose else _libraries_silenced():
            _function_of(command)(args, beam_args)
    except UnknownFlag as error:
        return closing.fail("usage", error.with_hint(parser_of(command)._option_string_actions))
    except UsageError as error:
        return closing.fail("usage", str(error))
    except (Exception, KeyboardInterrupt) as error:
        cause, message = explain(error)
        if args.verbose and cause != "interrupted":
            logging.exception("The run failed")
        return closing.fail(cause, message)
    return 0


def _function_of(command: str) -> Any:
    if command == "fetch":
        from beamsum.core.inputs import require_extra

        require_extra("web", "fetching")
    return pkgutil.resolve_name(f"beamsum.pipelines.{COMMANDS[command].module}:{command}")


def _parse(typed: list[str], args: argparse.Namespace) -> list[str]:
    """Fills in `args`, and gives the arguments that are left for Beam."""
    parser = parser_of(args.command)
    args.typed_flags = {argument.partition("=")[0] for argument in typed}
    early = Parser(parser.prog, add_help=False)  # since the file may give required flags
    early.add_argument("--config")
    path, config = early.parse_known_args(typed)[0].config, Config()
    if path is not None and not args.typed_flags & {"-h", "--help"}:
        with _libraries_silenced():  # a key of Beam's imports it
            config = read_config(path, args.command, args.typed_flags)
    _, beam_args = parser.parse_known_args([*config.arguments, *typed], args)
    args.sections = config.sections
    if args.command == "summarize":
        args.files, beam_args = _files_among(beam_args)
    elif getattr(args, "output", None) == "-":
        raise UsageError(f"{args.command} writes a folder, so --output cannot be -")
    return [*config.beam_arguments, *beam_args]


def _files_among(unknown: list[str]) -> tuple[list[str], list[str]]:
    """Takes the words before Beam's first option, and those after `--`.

    As argparse's own positional argument, they would take the value of `--runner FlinkRunner` too.
    """
    end = unknown.index("--") if "--" in unknown else len(unknown)
    first = list(takewhile(lambda word: word == "-" or not word.startswith("-"), unknown[:end]))
    return first + unknown[end + 1 :], unknown[len(first) : end]


@contextmanager
def _libraries_silenced() -> Iterator[None]:
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
