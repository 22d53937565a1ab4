"""What the steps of a chain tell the writer at its end, beside the rows.

A filtered record, a reject or tomorrow's state is in no row, yet belongs in the output folder. So beamsum's
transforms give an `AccountedCollection`, which is an ordinary collection with an `Account` that `|` hands
on. No row depends on it: a group carries its own options.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import apache_beam as beam

from beamsum.core.summary import Options
from beamsum.schemas import Reject
from beamsum.transforms.plumbing._tally import Tally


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
    night: beam.PCollection[Any]
    article_state: beam.PCollection[dict[str, Any]]
    story_state: beam.PCollection[dict[str, Any]]
    seen: beam.PCollection[Any]
    rejects: list[beam.PCollection[Reject]]
    blocked: beam.PCollection[str]  # a notice for the pages, if most of the input had no story
    warnings: beam.PCollection[str]


@dataclass(frozen=True)
class Account:
    """Where a collection came from. Each tuple has more than one entry only after a `Flatten`."""

    readings: tuple[Reading, ...] = ()
    options: tuple[Options, ...] = ()
    digests: tuple[Digesting, ...] = ()
    is_whole: bool = False  # no step of the caller's own can have dropped or added a record


class AccountedCollection(beam.PCollection):
    """A collection that passes its account to the result of any step that has none of its own."""

    account: Account

    def __or__(self, transform: Any) -> Any:
        result = super().__or__(transform)
        if type(result) is beam.PCollection:
            return with_account(result, replace(self.account, is_whole=False))
        return result


def with_account(collection: beam.PCollection[Any], account: Account) -> beam.PCollection[Any]:
    """Gives a collection its account, in place: the pipeline holds this very object."""
    collection.__class__ = AccountedCollection
    collection.account = account
    return collection


def account_of(collection: beam.PCollection[Any]) -> Account:
    """A collection's account, which is empty if the collection does not come straight from beamsum's."""
    if isinstance(collection, AccountedCollection):
        return collection.account
    if collection.producer is None or not isinstance(collection.producer.transform, beam.Flatten):
        return Account()
    # A `Flatten` is applied to a tuple, whose `|` is not ours.
    parts = [account_of(part) for part in collection.producer.inputs]
    return Account(
        readings=tuple(dict.fromkeys(reading for part in parts for reading in part.readings)),
        options=tuple(options for part in parts for options in part.options),
        digests=tuple(dict.fromkeys(digest for part in parts for digest in part.digests)),
    )
