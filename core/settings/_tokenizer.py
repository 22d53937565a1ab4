"""The user's tokenizer, which counts a summary's length: a function, or a Hugging Face `tokenizer.json`."""

import inspect
import json
import os
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from functools import lru_cache, partial
from hashlib import sha256
from importlib.util import find_spec
from numbers import Integral
from pathlib import Path
from typing import Any

Tokenizer = Callable[[str], Any] | str | os.PathLike[str]

_PROBE = "A few words."
_NAME_DIGITS = 16  # of a file's hash


@dataclass(frozen=True, eq=False, repr=False)
class TokenCounter:
    """Gives a text's number of tokens. `name` is what a manifest records."""

    name: str
    encode: Callable[[str], Any]

    def __call__(self, text: str) -> int:
        tokens = self.encode(text)
        if isinstance(tokens, Integral) and not isinstance(tokens, bool) and int(tokens) >= 0:
            return int(tokens)
        # A mapping of `input_ids`, or a batch of one, has a length too, but it is not the count.
        is_flat = not isinstance(tokens, str | Mapping) and len(getattr(tokens, "shape", [0])) == 1
        if not (isinstance(tokens, Sized) and is_flat):
            raise ValueError(
                f"the tokenizer {self.name} must give a flat list of tokens or their number, but gave "
                f"{type(tokens).__name__}; of a tokenizer object, pass the method `encode`"
            )
        return len(tokens)

    def __repr__(self) -> str:
        return self.name


def token_counter(tokenizer: Tokenizer) -> TokenCounter:
    """Reads a file now, so that workers do not need it. Raises `ValueError` if nothing can be counted."""
    if isinstance(tokenizer, TokenCounter):
        return tokenizer
    if not callable(tokenizer):
        try:
            return counter_from_json(Path(tokenizer).expanduser().read_bytes(), os.fspath(tokenizer))
        except OSError as error:
            raise ValueError(
                f"the tokenizer {os.fspath(tokenizer)} cannot be read ({error.strerror}); "
                "give the path of a local tokenizer.json, or a function"
            ) from None
    name = getattr(tokenizer, "__qualname__", type(tokenizer).__name__)
    owner: Any = getattr(tokenizer, "__self__", None)
    if name == "Tokenizer.encode" and hasattr(owner, "no_truncation"):  # it may cut and pad as its file does
        return counter_from_json(owner.to_str().encode(), name)
    if name == "CompiledTokenizer.encode":  # likewise since `tokenizers` 1.0, but it cannot give its file
        tokenizer = partial(owner.encode, truncation=None, padding=None)
    if inspect.ismethod(tokenizer) and "disallowed_special" in inspect.signature(tokenizer).parameters:
        tokenizer = partial(tokenizer, disallowed_special=())  # or tiktoken raises on "<|endoftext|>"
    counter = TokenCounter(name, tokenizer)
    counter(_PROBE)
    return counter


def counter_from_json(content: bytes, source: str) -> TokenCounter:
    """The counter for a `tokenizer.json`, which is named by its content. `source` is for messages."""
    if find_spec("tokenizers") is None:
        raise ValueError("a tokenizer.json needs the extra `tokenizer`: pip install 'beamsum[tokenizer]'")
    try:
        return _parsed(content)
    except Exception as error:  # the library raises no narrower kind
        raise ValueError(f"{source} is not a Hugging Face tokenizer.json: {error}") from None


@lru_cache(2)  # `summarize` is often called in a loop
def _parsed(content: bytes) -> TokenCounter:
    import tokenizers

    # These are turned off in the JSON, which is the same for all versions of the library.
    settings = json.loads(content) | {"truncation": None, "padding": None}
    if settings.get("model", {}).get("dropout"):  # for training: it makes the count random
        settings["model"]["dropout"] = None
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
    if hasattr(tokenizer, "compile"):  # since 1.0, only a compiled tokenizer encodes
        tokenizer = tokenizer.compile()
    return TokenCounter(f"sha256:{sha256(content).hexdigest()[:_NAME_DIGITS]}", tokenizer.encode)
