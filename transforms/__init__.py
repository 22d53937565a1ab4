"""One PTransform for each stage."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beamsum.transforms.digest import Digest, GroupStories, RemoveDuplicates, WriteDigest
    from beamsum.transforms.plumbing import ToBeamRows
    from beamsum.transforms.reading import ReadDocuments
    from beamsum.transforms.stages import (
        AddSummary,
        BuildMatrices,
        ClusterSentences,
        GroupDocuments,
        RankSentences,
        SelectSentences,
        SplitSentences,
        Summarize,
    )
    from beamsum.transforms.writing import WriteSummaries
else:

    def __getattr__(name: str) -> Any:
        """Imports the transforms when one is first named, so that the readers can be had without Beam."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        packages = "reading", "plumbing", "stages", "writing", "digest"
        doors = (import_module(f"{__name__}.{package}") for package in packages)
        return next(getattr(door, name) for door in doors if hasattr(door, name))

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "AddSummary",
    "BuildMatrices",
    "ClusterSentences",
    "Digest",
    "GroupDocuments",
    "GroupStories",
    "RankSentences",
    "ReadDocuments",
    "RemoveDuplicates",
    "SelectSentences",
    "SplitSentences",
    "Summarize",
    "ToBeamRows",
    "WriteDigest",
    "WriteSummaries",
]
