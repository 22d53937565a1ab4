"""The choice of a summary's sentences, within its budget."""

from beamsum.core.selection._concepts import weigh_concepts
from beamsum.core.selection._coverage import cover
from beamsum.core.selection._draft import Choice, Draft
from beamsum.core.selection._latest import tell_the_latest
from beamsum.core.selection._ranked import by_score, by_turns
from beamsum.core.selection._rivals import Rivals
from beamsum.core.selection._turns import newest_turn

__all__ = [
    "Choice",
    "Draft",
    "Rivals",
    "by_score",
    "by_turns",
    "cover",
    "newest_turn",
    "tell_the_latest",
    "weigh_concepts",
]
