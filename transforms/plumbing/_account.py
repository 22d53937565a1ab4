"""What the steps of a chain tell the writer at its end, beside the rows.

A filtered record, a reject or tomorrow's state is in no row, yet belongs in the output folder. So each of
beamsum's transforms leaves an `Account` on the collection that it gives, and a later one finds it by walking
back through the pipeline's graph. No row depends on it: a group carries its own options.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam

from beamsum.core.inputs import Tally
from beamsum.core.summary import Options
from beamsum.schemas import Reject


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
