"""From a command's flags to the arguments of the readers and of `Options`."""

import argparse
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from beamsum.core.inputs import DataError
from beamsum.core.summary import Options, counter_from_json
from beamsum.core.text import is_language_tag, language_code
from beamsum.pipelines._closing import UsageError, warn
from beamsum.pipelines._flags import warn_if_dropped
from beamsum.transforms.storage import absolute, read_bytes

OF_FILES = ("text_field", "input_format", "html", "encoding", "max_record_bytes", "allow_empty")
_FIELDS = ("id", "title", "date", "updated", "url", "source", "sentences", "language")
OF_DOCUMENTS = (*OF_FILES, *(f"{name}_field" for name in _FIELDS), "keep", "since", "until")


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of these flags that have a value."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def summary_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `Options` that the user gave, checked."""
    options = given(args, (field.name for field in fields(Options)))
    if "method_options" in options:
        settings = options["method_options"] = {}
        for key, value in args.method_options:
            warn_if_dropped(f"--method-option {key}", settings.get(key, value), value)
            settings[key] = value
    if "stop_words" in options:
        options["stop_words"] = tuple(word for path in args.stop_words for word in _stop_words(path))
    try:
        if "tokenizer" in options:
            options["tokenizer"] = counter_from_json(read_bytes(absolute(args.tokenizer)), args.tokenizer)
        Options(**options)
    except ValueError as error:
        raise UsageError(str(error)) from None
    # `Options` says so as a Python warning, which the command silences.
    if (tag := options.get("language")) and is_language_tag(tag) and language_code(tag) is None:
        warn(f"the language code {tag!r} is unknown, so the language is detected")
    return options


def _stop_words(path: str) -> list[str]:
    text = read_bytes(absolute(path)).decode("utf-8-sig", errors="replace")
    if "\ufffd" in text or "\0" in text:  # UTF-16 with no BOM is valid UTF-8, full of NULs
        raise DataError(f"{path}: the stop words are not UTF-8; save the file as UTF-8")
    return text.splitlines()
