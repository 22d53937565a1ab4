"""What the transforms of a chain are given, and what they tell the writer at its end, beside the rows.

A filtered record, a reject or tomorrow's state is in no row, yet belongs in the output folder. So each of
beamsum's transforms leaves an `Account` on the collection that it gives, and a later one finds it by walking
back through the pipeline's graph. No row depends on it: a group carries its own options.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, make_dataclass
from typing import TYPE_CHECKING, Any

import apache_beam as beam

from beamsum.core.inputs import Tally
from beamsum.core.summary import OPTIONS, Options, OptionTable, options_from, options_in
from beamsum.schemas import Reject

if TYPE_CHECKING:
    _Unset = OptionTable
else:
    _UNSET_FIELDS = [(name, option.type | None, None) for name, option in OPTIONS.items()]
    _Unset = make_dataclass("_Unset", _UNSET_FIELDS, kw_only=True, eq=False, repr=False)
    _Unset.__module__ = __name__

# Groups take their options across shuffles. These can be large, and no stage before a shuffle needs them.
# `max_tokens` is valid only beside its tokenizer, and `writer_model` beside its writer.
_LARGE = ("stop_words", "ranker", "model", "tokenizer", "max_tokens", "writer", "writer_model")


@dataclass(kw_only=True, eq=False, repr=False)
class Chain(OptionTable, beam.PTransform):
    """A transform that runs all the stages, and so has a default for each option."""

    def __post_init__(self) -> None:
        self._options = options_in(self)

    def _for_first_stage(self) -> dict[str, Any]:
        return {name: value for name, value in self._options.given.items() if name not in _LARGE}

    def _after_shuffles(self) -> dict[str, Any]:
        return {name: self._options.given[name] for name in _LARGE if getattr(self._options, name)}


@dataclass(kw_only=True, eq=False, repr=False)
class Stage(_Unset, beam.PTransform):
    """One stage. An option that is None stays as the stages before it left it."""

    def __post_init__(self) -> None:
        values = {name: getattr(self, name) for name in OPTIONS}
        # A method's own options can be judged only once the group's method is known.
        self._given = dict(options_from(values | {"method_options": None}).given)
        if self.method_options is not None:
            self._given["method_options"] = self.method_options


@dataclass(eq=False)
class Reading:
    """What one `ReadDocuments` was asked for, and what it found."""

    arguments: dict[str, Any]  # as the manifest records them
    files: list[Any]  # each an `InputFile`
    refuse_as_output: Callable[[str], None]  # raises for a folder that overlaps the input
    estimate_records: Callable[[], int]
    tally: beam.PCollection[Tally]
    rejects: list[beam.PCollection[Reject]] = field(default_factory=list)


@dataclass(eq=False)
class Digesting:
    """What one `Digest` was asked for, and what it made beside its stories."""

    arguments: dict[str, Any]
    history: Any  # the `History` of the runs that the digest may go on from
    start: beam.PCollection[Any]  # the one `Start`
    article_state: beam.PCollection[dict[str, Any]]
    story_state: beam.PCollection[dict[str, Any]]
    seen: beam.PCollection[Any]
    evidence: beam.PCollection[Any]  # for a writer
    tallies: list[beam.PCollection[Tally]]
    rejects: list[beam.PCollection[Reject]]
    milestones: dict[str, list[beam.PCollection[Any]]]  # what every article passes, for showing progress


@dataclass(frozen=True)
class Account:
    """Where a collection came from. Each tuple has more than one entry only after a join."""

    readings: tuple[Reading, ...] = ()
    options: tuple[Options, ...] = ()
    digests: tuple[Digesting, ...] = ()
    is_whole: bool = False  # no step of the caller's own can have dropped or added a record


def with_account(collection: beam.PCollection[Any], account: Account) -> beam.PCollection[Any]:
    collection.beamsum_account = account
    return collection


def account_of(collection: beam.PCollection[Any]) -> Account:
    """A collection's own account, or else the nearest on each path back through the caller's steps."""
    own: Account | None = getattr(collection, "beamsum_account", None)
    if own is not None:
        return own
    parts: list[Account] = []
    waiting, met = deque([collection]), {id(collection)}
    while waiting:
        earlier = waiting.popleft()
        if hasattr(earlier, "beamsum_account"):
            parts.append(earlier.beamsum_account)
        elif earlier.producer is not None:
            inputs = [each for each in earlier.producer.inputs if id(each) not in met]
            waiting += inputs
            met.update(map(id, inputs))
    return Account(
        readings=tuple(dict.fromkeys(reading for part in parts for reading in part.readings)),
        options=tuple(options for part in parts for options in part.options),
        digests=tuple(dict.fromkeys(digest for part in parts for digest in part.digests)),
    )
