"""From sentences to themes."""

from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._themes import CLUSTERERS, MOST_THEMES, find_themes

__all__ = ["CLUSTERERS", "MOST_THEMES", "Passages", "find_themes"]
