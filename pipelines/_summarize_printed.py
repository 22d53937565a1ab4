"""`beamsum summarize FILE`: the same readers and stages in this process, with no Beam and no folder."""

import argparse
import os
import re
import shutil
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, nullcontext
from itertools import chain, islice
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
from beamsum.pipelines._closing import Failure, UsageError, warn, wrong_usage
from beamsum.pipelines._flags import reading_options, summary_options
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


def print_summaries(args: argparse.Namespace, beam_args: list[str]) -> None:
    args.closing.as_json = False  # standard output has only rows
    if flag := next((flag for flag in _FOR_A_FOLDER if flag in args.typed_flags), None):
        raise UsageError(f"{flag} needs --output")
    if not all(storage.is_local(path.removeprefix("file://")) for path in args.input):
        from beamsum.pipelines._job import new_pipeline

        new_pipeline(args, beam_args)  # which is never run, but gives the file systems their options
    elif flag := next((flag for flag in beam_args if flag.partition("=")[0] in args.typed_flags), None):
        raise UsageError(
            f"No part of a summary with no --output knows the argument {flag.partition('=')[0]}."
        )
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
            self._settings = read_settings(group_field=args.group_by, **reading_options(args))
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
            for result in read_file(
                with_assumed_extension(file, self._settings.encoding), self._settings, self._queries
            ):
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
        faults = [
            self._worded(reject) for reject in (*self._first_rejects[:_REJECTS_SHOWN], *self._bad_files)
        ]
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
        is_one_of_many = reject.position and not (
            reject.position == 1 and (reject.file or "").endswith(reject.id or "\0")
        )
        return self._as_typed(
            f"{reject.file}{f':{reject.position}' if is_one_of_many else ''}: {reject.message}"
        )

    def _as_typed(self, message: str) -> str:
        for pipe in self._pipes:
            message = message.replace(pipe.path, pipe.name)
        return message.replace(storage.join(storage.absolute("."), ""), "") if os.getcwd() != "/" else message


def _is_pipe(path: str) -> bool:
    """Tells `-`, and what a shell makes of `<(command)`."""
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


def _saved(pipe: str, stack: ExitStack) -> InputFile:
    """The readers open a file more than once, so a pipe's content is kept in one until the end."""
    path = storage.absolute(
        os.path.join(stack.enter_context(TemporaryDirectory(prefix="beamsum-")), _STANDARD_INPUT)
    )
    with storage.explained("read", pipe), open(path, "wb") as copy:
        with nullcontext(sys.stdin.buffer) if pipe == "-" else open(pipe, "rb") as source:
            shutil.copyfileobj(source, copy)
    return InputFile(path, os.path.getsize(path), named=True, name=_STANDARD_INPUT if pipe == "-" else pipe)


def _print(rows: Iterator[Summary], as_json: bool) -> None:
    """Writes UTF-8, whatever the locale. Rows get headings once it is plain that there are several."""
    first = list(islice(rows, 2))
    for number, row in enumerate(chain(first, rows)):
        text = (
            to_json(row)
            if as_json
            else (("\n" if number else "") + _for_people(row, len(first) > 1)).encode()
        )
        sys.stdout.buffer.write(text + b"\n")
    sys.stdout.buffer.flush()


def _text_of(row: Summary) -> str:
    if row.written is None:
        return row.summary
    return " ".join(
        [*(each.text for each in row.written.sentences), f"(Machine-written by {row.written.model}.)"]
    )


def _for_people(row: Summary, has_heading: bool) -> str:
    count, title = len(row.documents), row.documents[0].title
    heading = (
        f"{row.group} ({count:,} documents)" if count > 1 else f"{row.group}: {title}" if title else row.group
    )
    phrases = ", ".join(phrase.text for phrase in row.keyphrases)
    lines = [
        *([f"== {heading}"] if has_heading else []),
        _text_of(row),
        *([f"Keyphrases: {phrases}"] if phrases else []),
    ]
    lines = [_CONTROL.sub(" ", line) for line in lines]
    if sys.stdout.isatty():  # for another program, a summary stays one line
        width = min(shutil.get_terminal_size().columns, _WIDEST)
        lines = [textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines]
    return "\n".join(lines)
