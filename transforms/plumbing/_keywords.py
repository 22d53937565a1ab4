"""The bases of the transforms that take the options."""

from dataclasses import dataclass, make_dataclass
from typing import TYPE_CHECKING, Any

import apache_beam as beam

from beamsum.core.summary import OPTIONS, OptionTable, options_from, options_in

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
