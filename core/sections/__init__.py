"""What a desk follows and what it mutes: sections, watchlists, and the stories that belong to them."""

from beamsum.core.sections._interests import Interests, Section, interests_from
from beamsum.core.sections._sorting import Placing, is_from_muted_outlet, place_story
from beamsum.core.sections._subjects import terms_meant

__all__ = [
    "Interests",
    "Placing",
    "Section",
    "interests_from",
    "is_from_muted_outlet",
    "place_story",
    "terms_meant",
]
