"""The flags that the commands share, named as the transforms' arguments are."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from beamsum.core.genres import GENRES
from beamsum.core.inputs import DataError, iso_date
from beamsum.core.summary import CLUSTERERS, METHODS, OPTIONS, Options, counter_from_json
from beamsum.core.text import is_language_tag, language_code
from beamsum.core.writer import KEY
from beamsum.pipelines._closing import UsageError, add_json_flag, warn
from beamsum.transforms.storage import absolute, read_bytes

_Add = Callable[..., argparse.Action]  # a group's `add_argument`

_MANY: dict[str, Any] = {"nargs": "+", "action": "extend"}
_FIELD_DEFAULTS = {
    "id": "id",
    "title": "title",
    "date": "published",
    "updated": "updated",
    "url": "url",
    "source": "source",
}
_READING = (
    *(f"{name}_field" for name in ("text", *_FIELD_DEFAULTS, "sentences", "language")),
    *("input_format", "html", "keep", "since", "until", "encoding", "max_record_bytes", "allow_empty"),
)


class LastValue(argparse.Action):
    """Stores a flag's one value. Scripts override one by repeating it, so that warns and is no error."""

    _was_given = False

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        if self._was_given:
            _warn_if_dropped(str(flag), getattr(args, self.dest), value)
        self._was_given = True
        setattr(args, self.dest, value)


def _warn_if_dropped(flag: str, earlier: object, later: object) -> None:
    if earlier != later:
        warn(f"{flag} takes one value, so {later!r} replaces {earlier!r}")


def add_job_flags(parser: argparse.ArgumentParser, default_method: str) -> None:
    """Adds the flags of a command that turns documents into rows of its own."""
    inputs, summaries, output = _add_shared_flags(parser, default_method)
    _add_document_flags(inputs)
    _add_row_flags(summaries)
    output(
        "--format", choices=["jsonl", "parquet"], default="jsonl", help="of the summaries (default: jsonl)"
    )


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of a command that keeps the input's rows."""
    _add_shared_flags(parser, default_method="coverage")


def _add_shared_flags(parser: argparse.ArgumentParser, default_method: str) -> tuple[_Add, _Add, _Add]:
    """Gives the functions that add more flags to the groups for input, summaries and output."""
    parser.usage = "%(prog)s --input PATH [PATH ...] --output DIR [options]"
    parser.register("action", None, LastValue)  # for the flags that a command adds later, too
    inputs, summaries, output = (flag_group(parser, name) for name in ("input", "summaries", "output"))
    _add_input_flags(inputs)
    _add_summary_flags(summaries, default_method)
    add_writer_flags(parser)
    _add_output_flags(output)
    _add_scheduler_flags(parser)
    return inputs, summaries, output


def flag_group(parser: argparse.ArgumentParser, title: str) -> _Add:
    """Gives a function that adds flags under a title, but any of `main_flags` at the top of the help."""
    group, main = parser.add_argument_group(title), parser.get_default("main_flags") or ()
    return lambda flag, **settings: (parser if flag in main else group).add_argument(flag, **settings)


def _add_input_flags(add: _Add) -> None:
    add("--input", **_MANY, required=True, metavar="PATH", help="files, folders or globs")
    # `ReadDocuments` checks the name: --help must not wait for the table of formats.
    add(
        "--input-format",
        metavar="NAME",
        help="jsonl, json, csv, xlsx, parquet, avro, arrow, delta, text, pdf, docx, email, mbox, feed, "
        "html or warc (default: guessed)",
    )
    add("--text-field", metavar="FIELD", help="dotted if nested (default: text)")
    add("--language-field", metavar="FIELD", help="each document's language code")
    add("--html", action="store_true", help="the text is HTML: turn it into plain text")
    add("--encoding", metavar="NAME", help="of JSON, CSV and text files (default: utf-8)")
    add("--max-record-bytes", type=whole_number(1), metavar="N", help="reject larger ones (default: 10 MB)")
    add("--allow-empty", action="store_true", help="input with no records is no error")


def _add_document_flags(add: _Add) -> None:
    for name, default in _FIELD_DEFAULTS.items():
        add(f"--{name}-field", metavar="FIELD", help=f"dotted if nested (default: {default})")
    add("--sentences-field", metavar="FIELD", help="a list of sentences that is used as given")
    add("--keep", **_MANY, metavar="FIELD", help="copy fields to each entry of `documents`")
    add("--since", type=_date, metavar="DATE", help="leave out articles from before this time (UTC)")
    add("--until", type=_date, metavar="DATE", help="leave out articles from this time on (UTC)")


def _add_summary_flags(add: _Add, default_method: str) -> None:
    defaults = Options()
    add(
        "--method",
        metavar="NAME",
        default=default_method,
        help=f"{', '.join(METHODS)} (default: %(default)s)",
    )
    add("--max-words", type=whole_number(1), metavar="N", help="the budget (default: 100 words)")
    add("--max-bytes", type=whole_number(1), metavar="N", help="the budget in bytes of UTF-8")
    add("--max-sentences", type=whole_number(1), metavar="N", help="the budget in sentences")
    add("--ratio", type=_share, metavar="SHARE", help="the budget as a share of the words")
    add("--max-tokens", type=whole_number(1), metavar="N", help="the budget in tokens of --tokenizer")
    add("--tokenizer", metavar="FILE", help="a Hugging Face tokenizer.json, which counts --max-tokens")
    add(
        "--method-option",
        dest="method_options",
        type=_key_and_value,
        action="append",
        metavar="KEY=VALUE",
        help="one of the method's own settings; may be repeated",
    )
    add("--query", metavar="TEXT", help="steer every summary towards this text")
    add(
        "--keyphrases", type=whole_number(0), metavar="N", help=f"0 for none (default: {defaults.keyphrases})"
    )
    add(
        "--stop-words",
        action="append",
        metavar="FILE",
        help="more stop words, one on each line; may be repeated",
    )
    add("--themes", type=_themes, metavar="K|auto", help="how many themes (default: auto)")
    add("--clusterer", metavar="NAME", help=f"{', '.join(CLUSTERERS)} (default: the method's)")
    add("--language", metavar="CODE|auto", help="such as en or fr (default: auto)")
    add("--genre", metavar="NAME|auto", help=f"{', '.join(GENRES)} (default: auto, for each document)")
    add("--model", metavar="NAME|FOLDER", help="a sentence model, to compare meanings as well as words")
    add(
        "--max-group-sentences",
        type=whole_number(1),
        metavar="N",
        help=f"reject larger groups (default: {defaults.max_group_sentences:,})",
    )


def add_writer_flags(parser: argparse.ArgumentParser) -> None:
    add = flag_group(parser, "your own language model")
    add("--writer", metavar="URL", help="the base of an OpenAI-compatible API, whose model words the text")
    add("--writer-model", metavar="NAME", help=f"the model's name there; a key is read from {KEY}")
    add(
        "--summary-language",
        **_MANY,
        metavar="CODE",
        help="quote articles in these languages, where there are any; a writer writes in the first",
    )
    for name in ("writer_max_requests", "writer_max_tokens", "writer_concurrency", "writer_timeout"):
        option = OPTIONS[name]
        help = f"{option.metadata['help'].partition('.')[0].lower()} (default: {option.default:,})"
        add(f"--{name.replace('_', '-')}", type=whole_number(0), metavar="N", help=help)


def on_one_worker_with_a_writer(args: argparse.Namespace) -> None:
    """Each process would have a cap of its own, and the writer sets the pace anyway."""
    if args.writer and args.workers not in (None, 1):
        warn(
            "with a writer there is one worker; --writer-concurrency sets how many requests are open at once"
        )
        args.workers = None


def _add_row_flags(add: _Add) -> None:
    add("--depth", type=whole_number(1), metavar="N", help=f"levels of themes (default: {Options.depth})")
    add(
        "--explain",
        action="store_true",
        default=None,
        help="add each theme's `members`, and each sentence's `reason` in a briefing",
    )
    add("--keep-text", action="store_true", default=None, help="copy each text to its entry of `documents`")


def _add_output_flags(add: _Add) -> None:
    add("--output", required=True, metavar="DIR", help="a folder on any Beam file system")
    add("--overwrite", action="store_true", help="replace an earlier run in DIR")
    add(
        "--max-rejects",
        type=_share,
        default=0.5,
        metavar="SHARE",
        help="fail if more than this share of the records is rejected (default: 0.5)",
    )
    add_workers_flag(add)


def add_workers_flag(add: _Add) -> None:
    add(
        "--workers",
        type=_workers,
        metavar="N",
        help="local worker processes, or auto for as many as the cores and the input allow (default: 1)",
    )


def _workers(text: str) -> int | str:
    return text if text == "auto" else whole_number(1)(text)


def _add_scheduler_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("schedulers")
    add_json_flag(group)
    group.add_argument("--skip-if-done", action="store_true", help="succeed if DIR already holds this run")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `ReadDocuments` that the user gave."""
    return {name: getattr(args, name) for name in _READING if getattr(args, name) is not None}


def summary_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `Options` that the user gave, checked."""
    given = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    options = {name: value for name, value in given.items() if value is not None}
    if "method_options" in options:
        options["method_options"] = _method_options(options["method_options"])
    if "stop_words" in options:
        options["stop_words"] = tuple(word for path in options["stop_words"] for word in _stop_words(path))
    try:
        if "tokenizer" in options:
            options["tokenizer"] = counter_from_json(_read(args.tokenizer), args.tokenizer)
        Options(**options)
    except ValueError as error:
        raise UsageError(str(error)) from None
    _warn_of_unknown_language(options.get("language"))
    return options


def _warn_of_unknown_language(tag: str | None) -> None:
    """Prints what `Options` says as a Python warning, which the command silences."""
    if tag and is_language_tag(tag) and language_code(tag) is None:
        warn(f"the language code {tag!r} is unknown, so the language is detected")


def _method_options(pairs: list[tuple[str, str]]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for key, value in pairs:
        _warn_if_dropped(f"--method-option {key}", settings.get(key, value), value)
        settings[key] = value
    return settings


def _read(path: str) -> bytes:
    return read_bytes(absolute(path))


def _stop_words(path: str) -> tuple[str, ...]:
    text = _read(path).decode("utf-8-sig", errors="replace")
    if "\ufffd" in text or "\0" in text:  # UTF-16 with no BOM is valid UTF-8, full of NULs
        raise DataError(f"{path}: the stop words are not UTF-8; save the file as UTF-8")
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def whole_number(minimum: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            if int(text) >= minimum:
                return int(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected a whole number of at least {minimum}, not {text!r}")

    return parse


def _share(text: str) -> float:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 <= value <= 1:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a share from 0 to 1, such as 0.2 or 20%, not {text!r}")


def _themes(text: str) -> int | str:
    return text if text == "auto" else whole_number(1)(text)


def _key_and_value(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key.strip(), value.strip()


def _date(text: str) -> str:
    moment = iso_date(text)
    if moment is None:
        raise argparse.ArgumentTypeError(
            f"{text!r} is ambiguous or not a date; write it like 2026-03-01T06:00Z"
        )
    return moment
