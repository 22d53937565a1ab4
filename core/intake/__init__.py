"""What must not be taken at its word when it comes in. Quick to import, as every file and record asks."""

from beamsum.core.intake._misdated import LONGEST_GAP, SLACK, is_clock_zero, is_misdated
from beamsum.core.intake._own_output import is_own_page

__all__ = ["LONGEST_GAP", "SLACK", "is_clock_zero", "is_misdated", "is_own_page"]
