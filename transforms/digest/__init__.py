"""From a raw feed to stories."""

from beamsum.transforms.digest._duplicates import RemoveDuplicates
from beamsum.transforms.digest._night import Night, TellStories
from beamsum.transforms.digest._stories import GroupStories

__all__ = ["GroupStories", "Night", "RemoveDuplicates", "TellStories"]
