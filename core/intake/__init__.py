"""What must not be taken at its word when it comes in. Quick to import, as every file and record asks."""

from beamsum.core.intake._misdated import LONGEST_GAP, SLACK, is_clock_zero, is_misdated

__all__ = ["LONGEST_GAP", "SLACK", "is_clock_zero", "is_misdated"]
