"""What texts mean, by a sentence model's vectors. Nothing here loads a model until one is asked for."""

from beamsum.core.meaning._encoder import SCALE, Encoder, Vectors, cosines, encoder_for
from beamsum.core.meaning._meanings import Meanings
from beamsum.core.meaning._model import Model, check_installed, name_of_model
from beamsum.core.meaning._rewordings import repeats_in_other_words, was_told_in_other_words

__all__ = [
    "SCALE",
    "Encoder",
    "Meanings",
    "Model",
    "Vectors",
    "check_installed",
    "cosines",
    "encoder_for",
    "name_of_model",
    "repeats_in_other_words",
    "was_told_in_other_words",
]
