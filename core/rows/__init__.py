"""From the chosen sentences, keyphrases and themes to a `Summary` row."""

from beamsum.core.rows._summary import describe

__all__ = ["describe"]
