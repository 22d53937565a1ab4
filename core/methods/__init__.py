"""The table of methods, and the options that choose among them."""

from beamsum.core.methods._agreement import check_same, extended
from beamsum.core.methods._keywords import takes_options
from beamsum.core.methods._options import OPTION_NAMES, Options, options_from
from beamsum.core.methods._table import METHODS

__all__ = ["METHODS", "OPTION_NAMES", "Options", "check_same", "extended", "options_from", "takes_options"]
