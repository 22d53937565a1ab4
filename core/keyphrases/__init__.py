"""The phrases that name what a group, and each of its themes, is about."""

from beamsum.core.keyphrases._choice import choose_keyphrases
from beamsum.core.keyphrases._phrases import Phrases, find_phrases

__all__ = ["Phrases", "choose_keyphrases", "find_phrases"]
