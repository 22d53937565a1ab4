"""The method `briefing`, which composes a story that can be read as it is. docs/briefing.md has its steps."""

from beamsum.core.briefing._brief import brief
from beamsum.core.briefing._headline import headline_of
from beamsum.core.briefing._stale import misleads

__all__ = ["brief", "headline_of", "misleads"]
