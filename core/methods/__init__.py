"""The table of methods, and the options that choose among them."""

from beamsum.core.methods._options import Options, options_from
from beamsum.core.methods._table import METHODS

__all__ = ["METHODS", "Options", "options_from"]
