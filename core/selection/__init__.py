"""The choice of a summary's sentences, within its budget."""

from beamsum.core.selection._coverage import cover
from beamsum.core.selection._draft import Draft
from beamsum.core.selection._latest import tell_the_latest
from beamsum.core.selection._ranked import by_score, by_turns

__all__ = ["Draft", "by_score", "by_turns", "cover", "tell_the_latest"]
