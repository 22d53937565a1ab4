"""Every command's flags, and the transforms' arguments that they give, which have the same names.

`core` is slow to import, so only the functions that need it do that.
"""

import argparse
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from typing import Any, NamedTuple, NoReturn

from beamsum.pipelines._closing import UsageError, warn

OF_FILES = ("text_field", "input_format", "html", "encoding", "max_record_bytes", "allow_empty")
_FIELDS = ("id", "title", "date", "updated", "url", "source", "sentences", "language")
OF_DOCUMENTS = (*OF_FILES, *(f"{name}_field" for name in _FIELDS), "keep", "since", "until")

_ROW_FORMATS = ["jsonl", "parquet"]
_DIGEST_MAIN = "--input --output --previous --since --until --html --top --max-words --index --mute --workers"
_ROWS_PER_FILE = 2000  # a few seconds of work, which is the most that a killed worker loses
_LONGEST_TIMEOUT = 3600  # seconds


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **settings: Any) -> None:
        # An abbreviation would stop working as soon as a later release adds a flag that starts alike.
        super().__init__(prog, allow_abbrev=False, **settings)
        self.register("action", None, _LastValue)
        self.main_flags: list[str] = []

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


class _Flags:
    """Adds flags under a title of the help, but the parser's main flags at its top."""

    def __init__(self, parser: Parser, title: str | None = None) -> None:
        self._parser = parser
        self._group = parser.add_argument_group(title) if title else parser

    def add(self, flag: str, help: str, **settings: Any) -> None:
        if settings.get("default") is not None:
            help += " (default: %(default)s)"
        place = self._parser if flag in self._parser.main_flags else self._group
        place.add_argument(flag, help=help, **settings)

    def one(self, flag: str, metavar: str, help: str, **settings: Any) -> None:
        self.add(flag, help, metavar=metavar, **settings)

    def many(self, flag: str, metavar: str, help: str, **settings: Any) -> None:
        self.one(flag, metavar, help, nargs="+", action="extend", **settings)

    def number(self, flag: str, help: str, least: int = 1, **settings: Any) -> None:
        self.one(flag, "N", help, type=_whole_number(least), **settings)

    def switch(self, flag: str, help: str, **settings: Any) -> None:
        self.add(flag, help, action="store_true", **settings)


class _LastValue(argparse.Action):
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


def _summarize(parser: Parser) -> None:
    _add_shared_flags(parser, method="coverage")
    parser.usage = f"%(prog)s FILE [FILE ...] [options]\n       {parser.usage}"
    parser.description = (
        "Prints a summary of each FILE, or with - of standard input. With --output, it runs a pipeline."
    )
    shared = parser._option_string_actions
    shared["--input"].required = shared["--output"].required = False
    shared["--json"].help = "print the rows as JSON lines or, with --output, a closing status object"
    flags = _Flags(parser, "summarize")
    groups = "one summary for each value of this field, or of these together (default: each document)"
    flags.many("--group-by", "FIELD", groups)
    flags.one("--queries", "FILE", "JSON lines of `group` and `query`")
    flags.switch("--reject-bad-files", "a file that cannot be read is a reject, not an error")


def _digest(parser: Parser) -> None:
    from beamsum.core.news import KINDS, STORY_SIMILARITY

    parser.main_flags = _DIGEST_MAIN.split()
    _add_shared_flags(parser, method="briefing")
    flags = _Flags(parser, "digest")
    previous = "last night's output, or a folder of runs, of which the latest before this night is taken"
    flags.one("--previous", "DIR", previous)
    remember = "forget a story or an article that this many runs in a row did not have"
    flags.one("--remember", "NIGHTS", remember, type=_whole_number(1), default=7)
    similarity = "how alike articles must be to tell one story; higher splits more"
    flags.one("--story-similarity", "X", similarity, type=float, default=STORY_SIMILARITY)
    flags.many("--mute", "TERM", "leave out the stories that are about these")
    flags.many("--mute-outlets", "NAME", "leave out these sources or sites")
    flags.many("--mute-addresses", "PART", "leave out articles whose address has one, as /sport/")
    flags.many("--mute-kinds", "KIND", f"leave out these of: {', '.join(KINDS)}")
    flags.many("--pin", "STORY", "put these first: a story's id, or an article's address")
    flags.many("--drop", "STORY", "leave these out: a story's id, or an article's address")
    flags.many("--watch", "TERM", "rank the stories on these higher")
    weights = "what a source or site counts for in a story's rank, as wire.example=2; others count 1"
    flags.many("--outlet-weights", "KEY=VALUE", weights, type=_weighted)
    flags.switch("--index", "keep an index of nights, with search and feeds, beside the output folder")
    _add_page_flags(parser, title="News digest")


def _enrich(parser: Parser) -> None:
    _add_shared_flags(parser, method="coverage", has_own_rows=False)
    flags = _Flags(parser, "enrich")
    flags.one("--output-field", "NAME", "the new column", default="summary")
    flags.one("--keyphrases-field", "NAME", "likewise", default="keyphrases")
    flags.one("--relevance-field", "NAME", "a new column for each text's relevance to its query")
    flags.one("--written-field", "NAME", "the new column for a writer's text (default: written)")
    flags.one("--title-field", "FIELD", "each text's title, whose words weigh more")
    flags.one("--query-field", "FIELD", "each row's own query")
    formats = "of the output (default: JSON lines stay so, and all else becomes Parquet)"
    flags.add("--format", formats, choices=[*_ROW_FORMATS, "delta"])
    flags.number("--rows-per-file", "a larger file is done, and committed, in pieces", default=_ROWS_PER_FILE)
    expired = "keep the output of partitions that have left the input (default: as in the last run, or no)"
    flags.add("--keep-expired", expired, action=argparse.BooleanOptionalAction)
    flags.switch("--reject-bad-files", "succeed although some files cannot be read")


def _fetch(parser: Parser) -> None:
    parser.epilog = (
        "It runs no Beam, and takes none of Beam's options. "
        "It honours the variables http_proxy, https_proxy, all_proxy and no_proxy."
    )
    flags = _Flags(parser)
    flags.one("--feeds", "FILE", "OPML, or one address on each line", required=True)
    flags.one("--output", "DIR", "a local folder, for digest to take as --input", required=True)
    flags.switch("--full-text", "get each new entry's page, and save the article's body")
    timeout = "the longest that one request may take, to its last byte"
    flags.one("--timeout", "SECONDS", timeout, type=_seconds, default=30)
    _add_json_flag(flags)


def _roundup(parser: Parser) -> None:
    parser.usage = "%(prog)s --digests DIR --output DIR [options]"
    flags = _Flags(parser)
    flags.one("--digests", "DIR", "the folder that has a folder for each night", required=True)
    flags.one("--output", "DIR", "a folder on any Beam file system", required=True)
    flags.one("--since", "DATE", "the time of the first night to take (UTC)")
    flags.one("--until", "DATE", "the time of the last night to take (UTC)")
    flags.number("--max-words", "for each story", default=150)
    flags.add("--format", "of the rows", choices=_ROW_FORMATS, default="jsonl")
    flags.switch("--overwrite", "replace an earlier run in DIR")
    _add_page_flags(parser, title="News roundup")
    _add_writer_flags(parser)
    _add_workers_flag(flags)
    _add_json_flag(flags)


def _evaluate(parser: Parser) -> None:
    flags = _Flags(parser)
    flags.many("--summaries", "DIR", "a run's output folder; give two for a paired comparison", required=True)
    references = "JSON lines of group with summaries, keyphrases or labels; or of id and group, for stories"
    flags.one("--references", "FILE", references, required=True)
    limits = parser.add_mutually_exclusive_group()
    for unit in ("words", "bytes"):
        limit = f"take ROUGE on each text's first N {unit}"
        limits.add_argument(f"--max-{unit}", type=_whole_number(1), metavar="N", help=limit)
    flags.number("--keyphrases", "how many keyphrases to score", default=10)
    language = "the texts' language, or auto for each summary's own; only English is stemmed"
    flags.one("--language", "CODE", language, default="auto")
    flags.switch("--json", "print JSON instead of a table")
    _add_workers_flag(flags)


def _report(parser: Parser) -> None:
    parser.epilog = "Beam's options for file systems, such as --s3_endpoint_url, pass through."
    flags = _Flags(parser)
    flags.one("folder", "DIR", "the output of summarize or digest")
    flags.number("--top", "summaries to show: a digest's top stories, or else the largest groups", default=50)


class Command(NamedTuple):
    add_flags: Callable[[Parser], None]
    module: str  # which has a function of the command's name
    purpose: str


COMMANDS = {
    "summarize": Command(_summarize, "_summarize", "print or write a summary of each document or group"),
    "digest": Command(_digest, "_runs", "turn a night's articles into ranked stories, and tell what is new"),
    "enrich": Command(_enrich, "_enrich", "copy a table, with a summary and keyphrases added to each row"),
    "fetch": Command(_fetch, "_fetch", "save the new entries of a list of feeds, for digest to read"),
    "roundup": Command(_roundup, "_runs", "turn a span of nightly digests into one edition"),
    "evaluate": Command(_evaluate, "_evaluate", "score a run's summaries against references"),
    "report": Command(_report, "_runs", "write a page that shows a run"),
}


def parser_of(command: str) -> Parser:
    """A new parser, which can read one command line."""
    add_flags, _, purpose = COMMANDS[command]
    parser = Parser(f"beamsum {command}", description=f"{purpose.capitalize()}.")
    parser.epilog = "Beam's own options, such as --runner=FlinkRunner, pass through."
    add_flags(parser)
    flags = _Flags(parser)
    flags.one("--config", "FILE", "TOML with the flags' names as keys; flags win")
    flags.switch("--verbose", "show the libraries' logs, and tracebacks")
    return parser


def _add_shared_flags(parser: Parser, method: str, has_own_rows: bool = True) -> None:
    """For a command that summarizes its input. It makes rows of its own, or else keeps the input's."""
    parser.usage = "%(prog)s --input PATH [PATH ...] --output DIR [options]"
    _add_input_flags(_Flags(parser, "input"), has_own_rows)
    _add_summary_flags(_Flags(parser, "summaries"), method, has_own_rows)
    flags = _Flags(parser, "output")
    flags.one("--output", "DIR", "a folder on any Beam file system", required=True)
    flags.switch("--overwrite", "replace an earlier run in DIR")
    rejects = "fail if more than this share of the records is rejected"
    flags.one("--max-rejects", "SHARE", rejects, type=_share, default=0.5)
    _add_workers_flag(flags)
    if has_own_rows:
        flags.add("--format", "of the summaries", choices=_ROW_FORMATS, default="jsonl")
    _add_writer_flags(parser)
    flags = _Flags(parser, "schedulers")
    _add_json_flag(flags)
    flags.switch("--skip-if-done", "succeed if DIR already holds this run")


def _add_input_flags(flags: _Flags, has_own_rows: bool) -> None:
    flags.many("--input", "PATH", "files, folders or globs", required=True)
    # `ReadDocuments` checks the name: --help must not wait for the table of formats.
    formats = "jsonl, json, csv, xlsx, parquet, avro, arrow, delta, text, pdf, docx, email, mbox, feed"
    flags.one("--input-format", "NAME", f"{formats}, html or warc (default: guessed)")
    flags.one("--text-field", "FIELD", "dotted if nested (default: text)")
    flags.one("--language-field", "FIELD", "each document's language code")
    flags.switch("--html", "the text is HTML: turn it into plain text")
    flags.one("--encoding", "NAME", "of JSON, CSV and text files (default: utf-8)")
    flags.number("--max-record-bytes", "reject larger ones (default: 10 MB)")
    flags.switch("--allow-empty", "input with no records is no error")
    if has_own_rows:
        for name in ("id", "title", "updated", "url", "source"):
            flags.one(f"--{name}-field", "FIELD", f"dotted if nested (default: {name})")
        flags.one("--date-field", "FIELD", "dotted if nested (default: published)")
        flags.one("--sentences-field", "FIELD", "a list of sentences that is used as given")
        flags.many("--keep", "FIELD", "copy fields to each entry of `documents`")
        flags.one("--since", "DATE", "leave out articles from before this time (UTC)", type=_date)
        flags.one("--until", "DATE", "leave out articles from this time on (UTC)", type=_date)


def _add_summary_flags(flags: _Flags, method: str, has_own_rows: bool) -> None:
    from beamsum.core.genres import GENRES
    from beamsum.core.summary import CLUSTERERS, METHODS, Options

    flags.one("--method", "NAME", ", ".join(METHODS), default=method)
    flags.number("--max-words", "the budget (default: 100 words)")
    flags.number("--max-bytes", "the budget in bytes of UTF-8")
    flags.number("--max-sentences", "the budget in sentences")
    flags.one("--ratio", "SHARE", "the budget as a share of the words", type=_share)
    flags.number("--max-tokens", "the budget in tokens of --tokenizer")
    flags.one("--tokenizer", "FILE", "a Hugging Face tokenizer.json, which counts --max-tokens")
    setting = "one of the method's own settings; may be repeated"
    flags.one("--method-option", "KEY=VALUE", setting, dest="method_options", type=_pair, action="append")
    flags.one("--query", "TEXT", "steer every summary towards this text")
    flags.number("--keyphrases", f"0 for none (default: {Options.keyphrases})", least=0)
    flags.one("--stop-words", "FILE", "more stop words, one on each line; may be repeated", action="append")
    flags.one("--themes", "K|auto", "how many themes (default: auto)", type=_number_or_auto)
    flags.one("--clusterer", "NAME", f"{', '.join(CLUSTERERS)} (default: the method's)")
    flags.one("--language", "CODE|auto", "such as en or fr (default: auto)")
    flags.one("--genre", "NAME|auto", f"{', '.join(GENRES)} (default: auto, for each document)")
    flags.one("--model", "NAME|FOLDER", "a sentence model, to compare meanings as well as words")
    flags.number("--max-group-sentences", f"reject larger groups (default: {Options.max_group_sentences:,})")
    if has_own_rows:
        flags.number("--depth", f"levels of themes (default: {Options.depth})")
        flags.switch("--explain", "add each theme's `members`, and each sentence's `reason` in a briefing")
        flags.switch("--keep-text", "copy each text to its entry of `documents`")


def _add_writer_flags(parser: Parser) -> None:
    from beamsum.core.summary import OPTIONS
    from beamsum.core.writer import KEY

    flags = _Flags(parser, "your own language model")
    flags.one("--writer", "URL", "the base of an OpenAI-compatible API, whose model words the text")
    flags.one("--writer-model", "NAME", f"the model's name there; a key is read from {KEY}")
    languages = "quote articles in these languages, where there are any; a writer writes in the first"
    flags.many("--summary-language", "CODE", languages)
    for name in ("writer_max_requests", "writer_max_tokens", "writer_concurrency", "writer_timeout"):
        option = OPTIONS[name]
        help = f"{option.metadata['help'].partition('.')[0].lower()} (default: {option.default:,})"
        flags.number(f"--{name.replace('_', '-')}", help, least=0)


def _add_page_flags(parser: Parser, title: str) -> None:
    flags = _Flags(parser, "pages")
    flags.number("--top", "stories in full on the front page, and in each section", default=20)
    flags.one("--page-title", "TEXT", "heads the pages", default=title)
    flags.one("--page-language", "CODE", "of the pages' own words (default: that of most stories)")
    flags.one("--site-url", "URL", "the web address of the folder of nights, for the mail's links")
    flags.one("--mail-from", "ADDRESS", "the sender that digest.eml names")
    flags.many("--mail-to", "ADDRESS", "the recipients that it names")


def _add_workers_flag(flags: _Flags) -> None:
    help = "local worker processes, or auto for as many as the cores and the input allow (default: 1)"
    flags.one("--workers", "N", help, type=_number_or_auto)


def _add_json_flag(flags: _Flags) -> None:
    flags.switch("--json", "print a closing status object on standard output")


def _whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        with suppress(ValueError):
            if int(text) >= least:
                return int(text)
        raise argparse.ArgumentTypeError(f"expected a whole number of at least {least}, not {text!r}")

    return parse


def _number_or_auto(text: str) -> int | str:
    return text if text == "auto" else _whole_number(1)(text)


def _share(text: str) -> float:
    with suppress(ValueError):
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 <= share <= 1:
            return share
    raise argparse.ArgumentTypeError(f"expected a share from 0 to 1, such as 0.2 or 20%, not {text!r}")


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= _LONGEST_TIMEOUT:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected over 0 and up to {_LONGEST_TIMEOUT} seconds, not {text!r}")


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key.strip(), value.strip()


def _weighted(text: str) -> tuple[str, float]:
    name, _, weight = text.rpartition("=")
    with suppress(ValueError):
        if name.strip():
            return name.strip(), float(weight)
    raise argparse.ArgumentTypeError(f"write an outlet and its weight, as wire.example=2, not {text!r}")


def _date(text: str) -> str:
    from beamsum.core.inputs import iso_date

    if moment := iso_date(text):
        return moment
    raise argparse.ArgumentTypeError(f"{text!r} is ambiguous or not a date; write it like 2026-03-01T06:00Z")


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of these flags that have a value."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def summary_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `Options` that the user gave, checked."""
    from beamsum.core.summary import Options, counter_from_json
    from beamsum.core.text import is_language_tag, language_code

    options = given(args, (field.name for field in fields(Options)))
    if "method_options" in options:
        settings = options["method_options"] = {}
        for key, value in args.method_options:
            _warn_if_dropped(f"--method-option {key}", settings.get(key, value), value)
            settings[key] = value
    if "stop_words" in options:
        options["stop_words"] = tuple(word for path in args.stop_words for word in _stop_words(path))
    try:
        if "tokenizer" in options:
            options["tokenizer"] = counter_from_json(_read(args.tokenizer), args.tokenizer)
        Options(**options)
    except ValueError as error:
        raise UsageError(str(error)) from None
    # `Options` says so as a Python warning, which the command silences.
    if (tag := options.get("language")) and is_language_tag(tag) and language_code(tag) is None:
        warn(f"the language code {tag!r} is unknown, so the language is detected")
    return options


def _stop_words(path: str) -> list[str]:
    from beamsum.core.inputs import DataError

    text = _read(path).decode("utf-8-sig", errors="replace")
    if "\ufffd" in text or "\0" in text:  # UTF-16 with no BOM is valid UTF-8, full of NULs
        raise DataError(f"{path}: the stop words are not UTF-8; save the file as UTF-8")
    return text.splitlines()


def _read(path: str) -> bytes:
    from beamsum.transforms.storage import absolute, read_bytes

    return read_bytes(absolute(path))
