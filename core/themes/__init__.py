"""Each theme's own summary, and the hierarchy of sub-themes."""

from beamsum.core.themes._hierarchy import Level, build_levels

__all__ = ["Level", "build_levels"]
