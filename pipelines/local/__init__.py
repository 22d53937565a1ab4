"""What only the commands' own engine needs: worker processes, their ports, and shuffles on disk.

This relies on names that Beam does not promise to keep, so each is probed. Where a later Beam lacks one, its
feature falls back or is refused with a message, and all else works.
"""

from beamsum.pipelines.local._engine import DirectEngine, Refusal, remember_signatures
