"""`beamsum summarize`. With no `--output` it runs the readers and stages in this process, with no Beam."""

import argparse
import io
import os
import re
import shutil
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from beamsum.core.inputs import BadRecord, DataError, RejectedDataError, Tally, merge_tallies, to_json
from beamsum.core.summary import (
    Group,
    Options,
    batches_of,
    merge_groups,
    rejected,
    size_of,
    size_of_group,
    split_documents,
    summaries_of,
)
from beamsum.core.writer import counts_of, writer_warnings
from beamsum.pipelines._closing import Failure, UnknownFlag, UsageError, warn, wrong_usage
from beamsum.pipelines._flags import OF_DOCUMENTS, given, summary_options
from beamsum.schemas import Document, Reject, Summary
from beamsum.transforms import storage
from beamsum.transforms.reading import (
    InputFile,
    close_tally,
    find_inputs,
    read_file,
    read_queries,
    read_settings,
    with_assumed_extension,
)

_STANDARD_INPUT = "standard input"
_FOR_A_FOLDER = ("--format", "--overwrite", "--workers", "--skip-if-done")
_REJECTS_SHOWN = 10
_WIDEST = 100  # characters of a line on a terminal
# Users' text must not steer a terminal. Joiners and marks of direction are part of its spelling.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def summarize(args: argparse.Namespace, beam_args: list[str]) -> None:
    if args.query is not None and args.queries is not None:
        raise UsageError("give --query or --queries, not both")
    if args.files:
        if "--input" in args.typed_flags:
            raise UsageError(f"{args.files[0]} stands apart from --input; name all the files in one place")
        # Files that were typed replace the input of --config, and so are not meant for its output.
        args.input, args.output = args.files, args.output if "--output" in args.typed_flags else None
    if not args.input:
        raise UsageError("name a file first, or give - for standard input (see beamsum summarize --help)")
    if args.output in (None, "-"):
        _print_summaries(args, beam_args)
    elif "-" in args.input:
        raise UsageError("a pipeline cannot read standard input; save it to a file, or leave out --output")
    else:
        from beamsum.pipelines._runs import write_summaries

        write_summaries(args, beam_args)


def _print_summaries(args: argparse.Namespace, beam_args: list[str]) -> None:
    args.closing.as_json = False  # standard output has only rows
    if flag := next((flag for flag in _FOR_A_FOLDER if flag in args.typed_flags), None):
        raise UsageError(f"{flag} needs --output")
    if not all(storage.is_local(path.removeprefix("file://")) for path in args.input):
        from beamsum.pipelines._job import new_pipeline

        new_pipeline(args, beam_args)  # which is never run, but gives the file systems their options
    elif unknown := args.typed_flags & {word.partition("=")[0] for word in beam_args if word.startswith("-")}:
        raise UnknownFlag("No part of a summary with no --output", min(unknown))
    with ExitStack() as stack:
        run = _Run(args, stack)
        try:
            _print(run.summaries(), args.json)
        except BrokenPipeError:  # as after `| head`. Python would complain of it again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        else:
            run.close()


class _Run:
    """Reads and summarizes, and says on standard error what became of each record that has no summary."""

    def __init__(self, args: argparse.Namespace, stack: ExitStack) -> None:
        with wrong_usage():
            self._settings = read_settings(group_field=args.group_by, **given(args, OF_DOCUMENTS))
        self._args, self._options = args, Options(**summary_options(args))
        self._writer = self._options.new_writer()
        if self._writer:
            with wrong_usage():
                self._writer.check()
        self._queries = {} if args.queries is None else read_queries(args.queries)
        self._inputs = find_inputs([path for path in args.input if not _is_pipe(path)], args.allow_empty)
        self._pipes = [_saved(path, stack) for path in dict.fromkeys(args.input) if _is_pipe(path)]
        self._tally = Tally()
        self._used = self._rejected = 0
        self._first_rejects: list[Reject] = []
        self._bad_files: list[Reject] = []

    def summaries(self) -> Iterator[Summary]:
        groups = self._merged(self._split()) if self._args.group_by else self._split()
        for batch in batches_of(groups, size_of_group):
            self._used += sum(len(group.articles) for group in batch)
            for row in summaries_of(batch, self._options, writer=self._writer):
                self._tally.counts.update(counts_of(row))
                yield row

    def _documents(self) -> Iterator[Document]:
        for file in (*self._inputs.files, *self._pipes):
            file = with_assumed_extension(file, self._settings.encoding)
            for result in read_file(file, self._settings, self._queries):
                if isinstance(result, Document):
                    yield result
                elif isinstance(result, Reject):
                    self._reject(result)
                else:
                    self._tally = merge_tallies([self._tally, result])

    def _split(self) -> Iterator[Group]:
        for batch in batches_of(self._documents(), lambda document: size_of(document.text)):
            for document, result in zip(batch, split_documents(batch, self._options), strict=True):
                if isinstance(result, BadRecord):
                    self._reject(rejected(document, result))
                else:
                    yield result

    def _merged(self, groups: Iterable[Group]) -> Iterator[Group]:
        by_key = defaultdict(list)
        for group in groups:
            by_key[str(group.articles[0].document.group)].append(group)
        for key in sorted(by_key):
            for result in merge_groups(key, by_key.pop(key)):
                if isinstance(result, Reject):
                    self._reject(result)
                else:
                    yield result

    def _reject(self, reject: Reject) -> None:
        if reject.reason == "bad_file":
            self._bad_files.append(reject)
        elif reject.reason != "duplicate_id":  # which shows no fault, and so fails no run
            self._rejected += 1
        if reject.reason != "bad_file" and len(self._first_rejects) <= _REJECTS_SHOWN:
            self._first_rejects.append(reject)

    def close(self) -> None:
        """Warns, and fails where a pipeline would. The last fault is then the message."""
        faults = list(map(self._worded, self._first_rejects[:_REJECTS_SHOWN] + self._bad_files))
        if len(self._first_rejects) > _REJECTS_SHOWN:
            faults.insert(_REJECTS_SHOWN, "more records were rejected; with --output, all are listed")
        has_bad_file = bool(self._bad_files) and not (self._args.reject_bad_files and self._used)
        is_over = self._rejected > self._args.max_rejects * (self._rejected + self._used)
        error = faults.pop() if has_bad_file or (is_over and len(faults) == 1 and not self._used) else None
        for fault in faults + writer_warnings(self._tally.counts):
            warn(fault)
        if error:
            raise Failure(error, DataError.cause)
        if is_over:
            total = self._rejected + self._used
            raise RejectedDataError(f"{self._rejected:,} of {total:,} records were rejected (--max-rejects)")
        for kind in ("bad_file", "wrong_encoding"):  # each was told above
            self._tally.counts[kind] = 0
        paths = [_STANDARD_INPUT if path == "-" else path for path in self._args.input]
        for warning in close_tally(self._tally, self._settings, paths, self._inputs.unmatched, []).warnings:
            warn(self._as_typed(warning))

    def _worded(self, reject: Reject) -> str:
        is_whole_file = not reject.position or (reject.id and str(reject.file).endswith(reject.id))
        place = reject.file if is_whole_file else f"{reject.file}:{reject.position}"
        return self._as_typed(f"{place}: {reject.message}")

    def _as_typed(self, message: str) -> str:
        for pipe in self._pipes:
            message = message.replace(pipe.path, pipe.name)
        return message.replace(storage.join(storage.absolute("."), ""), "") if os.getcwd() != "/" else message


def _is_pipe(path: str) -> bool:
    """Tells `-`, and what a shell makes of `<(command)`."""
    return path in ("-", "/dev/stdin") or Path(path).is_fifo()


def _saved(pipe: str, stack: ExitStack) -> InputFile:
    """The readers open a file more than once, so a pipe's content is kept in one until the end."""
    path = Path(stack.enter_context(TemporaryDirectory(prefix="beamsum-")), _STANDARD_INPUT)
    with storage.explained("read", pipe), path.open("wb") as copy:
        source = sys.stdin.buffer if pipe == "-" else stack.enter_context(io.FileIO(pipe))
        shutil.copyfileobj(source, copy)
    name = _STANDARD_INPUT if pipe == "-" else pipe
    return InputFile(storage.absolute(path), path.stat().st_size, named=True, name=name)


def _print(rows: Iterator[Summary], as_json: bool) -> None:
    """Writes UTF-8, whatever the locale. Rows get headings once it is plain that there are several."""
    first = list(islice(rows, 2))
    for number, row in enumerate(chain(first, rows)):
        text = to_json(row) if as_json else _for_people(row, has_heading=len(first) > 1).encode()
        sys.stdout.buffer.write((b"\n" if number and not as_json else b"") + text + b"\n")
    sys.stdout.buffer.flush()


def _text_of(row: Summary) -> str:
    if row.written is None:
        return row.summary
    return " ".join(
        [*(each.text for each in row.written.sentences), f"(Machine-written by {row.written.model}.)"]
    )


def _for_people(row: Summary, has_heading: bool) -> str:
    lines, count, title = [_text_of(row)], len(row.documents), row.documents[0].title
    if has_heading:
        detail = f" ({count:,} documents)" if count > 1 else f": {title}" if title else ""
        lines.insert(0, f"== {row.group}{detail}")
    if row.keyphrases:
        lines.append("Keyphrases: " + ", ".join(phrase.text for phrase in row.keyphrases))
    lines = [_CONTROL.sub(" ", line) for line in lines]
    if sys.stdout.isatty():  # for another program, a summary stays one line
        width = min(shutil.get_terminal_size().columns, _WIDEST)
        lines = [textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines]
    return "\n".join(lines)
