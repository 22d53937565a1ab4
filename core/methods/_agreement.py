"""How a later stage adds to a group's options, so that no two stages can disagree."""

from collections.abc import Mapping
from typing import Any

from beamsum.core.methods._options import OPTION_NAMES, Options, options_from

# The stages in order, each with the options that it is the first to act on. `SelectSentences` has the rest.
_ACTS_ON = {
    "SplitSentences": ("method", "method_options", "language", "genre", "max_group_sentences"),
    "GroupDocuments": (),
    "BuildMatrices": ("stop_words", "query", "model", "summary_language"),
    "ClusterSentences": ("themes", "clusterer"),
    "RankSentences": ("ranker",),
    "SelectSentences": (),
}


def extended(earlier: Options, stage: str, given: Mapping[str, Any]) -> Options:
    """The earlier options with those given to a stage. Refuses one that differs, or that comes too late."""
    if not given:
        return earlier
    options = options_from({**earlier.given, **given})
    stages_before = list(_ACTS_ON)[: list(_ACTS_ON).index(stage)]
    for name in given:
        if _agree_on(name, earlier, options):
            continue
        if name in earlier.given:
            raise ValueError(
                f"{stage} was given {name}={given[name]!r}, but an earlier stage {earlier.given[name]!r}"
            )
        for before in stages_before:
            if name in _ACTS_ON[before]:
                raise ValueError(f"{name} comes too late for {stage}: give it to {before} or before")
    return options


def check_same(one: Options, other: Options) -> None:
    """Refuses to join two groups whose options differ."""
    if one is other:
        return
    if differing := [name for name in OPTION_NAMES if not _agree_on(name, one, other)]:
        raise ValueError(
            f"these groups come from chains with different options ({', '.join(differing)}); "
            "give the chains the same ones"
        )


def _agree_on(name: str, one: Options, other: Options) -> bool:
    if name == "tokenizer" and one.counter and other.counter:  # all lambdas have one name
        return one.tokenizer == other.tokenizer and _agree(one.counter.encode, other.counter.encode)
    return _agree(getattr(one, name), getattr(other, name))


def _agree(one: Any, other: Any) -> bool:
    """Whether two values are the same. A function is a copy after a shuffle, so its code is compared."""
    if callable(one) and callable(other):
        return bool(getattr(one, "__code__", type(one)) == getattr(other, "__code__", type(other)))
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(_agree(one[key], other[key]) for key in one)
    return bool(one == other)
