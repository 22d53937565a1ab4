"""The text processing and the mathematics: plain functions, with no Beam and no I/O."""

from beamsum.core._group import Group
from beamsum.core._summarize import summarize

__all__ = ["Group", "summarize"]
