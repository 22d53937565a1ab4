"""A summary as more columns of the user's own row."""

from beamsum.core.columns._new_columns import NewColumns

__all__ = ["NewColumns"]
