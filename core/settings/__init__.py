"""The plain records that steer the mathematics: a summary's budget and a method's knobs."""

from beamsum.core.settings._budget import Budget
from beamsum.core.settings._knobs import READERS, Knobs, number, one_of, whole_number

__all__ = ["READERS", "Budget", "Knobs", "number", "one_of", "whole_number"]
