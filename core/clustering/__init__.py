"""From sentences to themes."""

from beamsum.core.clustering._kmeans import cosines
from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._themes import CLUSTERERS, MOST_THEMES, find_themes

__all__ = ["CLUSTERERS", "MOST_THEMES", "Passages", "cosines", "find_themes"]
