"""The `beamsum` command."""

from beamsum.pipelines._cli import main

__all__ = ["main"]
