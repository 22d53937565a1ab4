"""Asks the user's language model, within a run's limits. Whatever goes wrong gives a reason, and no error."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib.util import find_spec
from threading import Lock
from typing import Any, Protocol
from urllib.parse import urlsplit

from beamsum.core.writer._checks import Refused, checked
from beamsum.core.writer._evidence import Assignment
from beamsum.schemas import Summary, Written

Messages = list[dict[str, str]]
WriterFunction = Callable[[Messages], Any]
Outcome = Written | str  # or the reason for which there is none

UNWRITTEN = "unwritten_"  # opens the count of each reason
KEY = "BEAMSUM_WRITER_KEY"
# Any other host must not be sent a key that was set for this one.
_OPENAI_KEY, _OPENAI_HOSTS = "OPENAI_API_KEY", ("api.openai.com", "localhost", "127.0.0.1", "::1")

_RETRIES = 2
_IN_A_ROW, _PAUSE = 5, 3600  # failures, and the seconds for which it then stops asking
_CAP, _STOPPED = "cap", "stopped"
_FAILURES = ("unreachable", "timeout", "rate_limit", "rejected", "error", "cut_off", "malformed")
_BYTES_OF_A_TOKEN = 3  # few, so that an estimate is on the safe side
_TOKENS_OF_A_WORD, _TOKENS_BESIDES = 4, 600  # of a reply, with its JSON and a model's thoughts
_MOST_CITED, _SHORT_SENTENCE = 10, 14  # lines, and words
_LONGEST_QUOTED = 300  # characters of a server's message
_PROBE: Messages = [
    {"role": "user", "content": "Reply with JSON.\n[1] This request only tries the settings."}
]


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _format(lines: int, words: int) -> dict[str, Any]:
    """Its bounds keep a small model from citing lines that are not there, and from going on for ever."""
    number = {"type": "integer", "minimum": 1, "maximum": lines}
    numbers = {"type": "array", "items": number, "maxItems": min(lines, _MOST_CITED)}
    sentence = _object(text={"type": "string"}, evidence=numbers)
    sentences = {"type": "array", "items": sentence, "maxItems": words // _SHORT_SENTENCE + 1}
    schema = _object(headline={"type": "string"}, sentences=sentences)
    return {"type": "json_schema", "json_schema": {"name": "story", "strict": True, "schema": schema}}


def read_writer(value: Any) -> Any:
    """Raises `ValueError`, which says what is wanted."""
    if callable(value):
        return value
    address = urlsplit(value) if isinstance(value, str) else None
    if not address or address.scheme not in ("http", "https") or not address.hostname:
        raise ValueError("the base of an API, such as http://127.0.0.1:8080/v1, or a function")
    return str(value).rstrip("/").removesuffix("/chat/completions")


@dataclass(frozen=True)
class WriterSettings:
    """The options `writer`, `writer_model` and so on. They hold no key, so they can go anywhere."""

    writer: str | WriterFunction
    model: str
    concurrency: int
    timeout: float
    max_requests: int
    max_tokens: int

    def __post_init__(self) -> None:
        if callable(self.writer):
            return
        if "@" in self.writer or "?" in self.writer:
            raise ValueError(f"the writer's address cannot have a password or a query; put the key in {KEY}")
        if not self.model:
            raise ValueError("a writer needs writer_model, the name by which its server knows the model")
        if find_spec("openai") is None:
            raise ValueError("a writer needs the extra `writer`: pip install 'beamsum[writer]'")


class Replies(Protocol):
    """Keeps the replies that were used, by their request's hash."""

    def get(self, key: str, /) -> str | None: ...
    def __setitem__(self, key: str, reply: str, /) -> None: ...


class Writer:
    """One run's writer, which its threads share. It counts what it has spent, and its failures in a row."""

    def __init__(self, settings: WriterSettings, replies: Replies | None = None) -> None:
        self._settings, self._replies = settings, replies
        self._pool, self._lock = ThreadPoolExecutor(settings.concurrency), Lock()
        self._requests = self._tokens = self._failures = 0
        self._stopped_until = 0.0

    def check(self) -> None:
        """Raises `ValueError` if the server refuses the key or the model. One that is down may come back."""
        settings = self._settings
        if callable(settings.writer) or not settings.max_requests:
            return
        import openai

        try:
            self._complete(self._client.with_options(max_retries=0), _PROBE, _format(1, 1), most=16)
        except openai.APIStatusError as error:
            said = error.response.text.replace(self._client.api_key, "…")[:_LONGEST_QUOTED]
            if error.status_code in (401, 403):  # its message may have a part of the key
                raise ValueError(f"the writer refuses the key ({error.status_code}); set {KEY}") from None
            if error.status_code == 404 or (error.status_code == 400 and settings.model in said):
                raise ValueError(f"{settings.writer} has no model {settings.model!r}: {said}") from None
        except (openai.OpenAIError, ValueError):
            return

    def write(self, assignments: Sequence[Assignment]) -> list[Outcome]:
        """The first are asked first, so a cap takes the last."""
        return list(self._pool.map(self._write, assignments))

    def _write(self, assignment: Assignment) -> Outcome:
        if not assignment.evidence:
            return "no_text"
        messages, model = assignment.messages(), self._settings.model
        key = sha256(json.dumps([model, messages]).encode()).hexdigest()
        if self._replies is not None and (kept := self._replies.get(key)):
            with suppress(Refused):  # as when a kill has cut it short
                return checked(_parsed(kept), assignment, model)
        try:
            reply = self._ask(messages, len(assignment.evidence), assignment.words)
            written = checked(_parsed(reply), assignment, model)
        except Refused as refusal:
            if str(refusal) not in (_CAP, _STOPPED):
                self._note(has_failed=str(refusal) in _FAILURES)
            return str(refusal)
        self._note(has_failed=False)
        if self._replies is not None:
            self._replies[key] = reply
        return written

    def _note(self, has_failed: bool) -> None:
        with self._lock:
            self._failures = self._failures + 1 if has_failed else 0
            if self._failures >= _IN_A_ROW:
                self._stopped_until = time.monotonic() + _PAUSE

    def _ask(self, messages: Messages, lines: int, words: int) -> str:
        """The most that a request can cost is set aside first, and what it did not use is given back."""
        settings, most = self._settings, _TOKENS_OF_A_WORD * words + _TOKENS_BESIDES
        set_aside = sum(len(each["content"].encode()) for each in messages) // _BYTES_OF_A_TOKEN + most
        with self._lock:
            if time.monotonic() < self._stopped_until:
                raise Refused(_STOPPED)
            if self._requests >= settings.max_requests or self._tokens + set_aside > settings.max_tokens:
                raise Refused(_CAP)
            self._requests, self._tokens = self._requests + 1, self._tokens + set_aside
        if callable(settings.writer):
            try:
                given = settings.writer(messages)
                return given if isinstance(given, str) else json.dumps(given)
            except Exception:  # it is the user's, and a row must not be lost to it
                raise Refused("error") from None
        reply, used = self._post(messages, _format(lines, words), most)
        with self._lock:
            self._tokens -= set_aside - used if used else 0
        return reply

    def _post(self, messages: Messages, format: object, most: int) -> tuple[str, int | None]:
        import openai

        try:
            completion = self._complete(self._client, messages, format, most)
            choice, used = completion.choices[0], completion.usage and completion.usage.total_tokens
            reply, refusal = choice.message.content, choice.message.refusal
        except openai.APITimeoutError:
            raise Refused("timeout") from None
        except openai.APIConnectionError:
            raise Refused("unreachable") from None
        except openai.RateLimitError:
            raise Refused("rate_limit") from None
        except openai.APIStatusError as error:
            raise Refused("error" if error.status_code >= 500 else "rejected") from None
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError):
            raise Refused("malformed") from None  # the client does not check what a server sends
        if refusal or choice.finish_reason == "content_filter":
            raise Refused("refusal")
        if choice.finish_reason == "length":
            raise Refused("cut_off")
        return reply, used if isinstance(used, int) else None

    def _complete(self, client: Any, messages: Messages, format: object, most: int) -> Any:
        return client.chat.completions.create(
            model=self._settings.model,
            messages=messages,
            response_format=format,
            max_completion_tokens=most,
        )

    @cached_property
    def _client(self) -> Any:
        import openai

        address = str(self._settings.writer)
        key = os.environ.get(KEY) or (
            urlsplit(address).hostname in _OPENAI_HOSTS and os.environ.get(_OPENAI_KEY)
        )
        return openai.OpenAI(
            base_url=address,
            api_key=(key or "none").strip(),
            timeout=self._settings.timeout,
            max_retries=_RETRIES,
        )


def counts_of(row: Summary) -> list[str]:
    """The names under which a manifest counts what the writer made of a row."""
    if row.written:
        return ["written", *(f"dropped_{reason}" for reason in row.written.dropped)]
    return [UNWRITTEN + row.unwritten] if row.unwritten else []


def writer_warnings(counts: Mapping[str, int]) -> list[str]:
    reasons = {name.removeprefix(UNWRITTEN): n for name, n in counts.items() if name.startswith(UNWRITTEN)}
    each = ", ".join(f"{count:,} {reason}" for reason, count in sorted(reasons.items()))
    hint = "; --writer-max-requests and --writer-max-tokens set the cap" if _CAP in reasons else ""
    fallen = sum(reasons.values())
    total = fallen + counts.get("written", 0)
    warning = f"{fallen:,} of {total:,} are quoted, since the writer gave nothing: {each}{hint}"
    return [warning] if fallen else []


def _parsed(reply: str) -> Any:
    """A server that does not hold its model to the schema may send the JSON in a fence."""
    try:
        return json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
    except (ValueError, AttributeError, RecursionError):
        raise Refused("malformed") from None
