"""The text processing and the mathematics: plain functions, with no Beam and no I/O."""

from beamsum.core.stages import Group, summarize

__all__ = ["Group", "summarize"]
