"""One PTransform for each stage of a summary, and the chains of them."""

from beamsum.transforms.stages._add_summary import AddSummary
from beamsum.transforms.stages._run_writer import REPLIES, RunWriter
from beamsum.transforms.stages._stages import (
    BuildMatrices,
    ClusterSentences,
    GroupDocuments,
    RankSentences,
    SelectSentences,
    SplitSentences,
    Summarize,
)
