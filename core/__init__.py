"""The text processing and the mathematics: plain functions, with no Beam and no I/O."""

from beamsum.core.summary import Group, summarize, summarize_many

__all__ = ["Group", "summarize", "summarize_many"]
