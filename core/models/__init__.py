"""The optional sentence model."""

from beamsum.core.models._encoder import (
    Encoder,
    Meanings,
    Model,
    Query,
    Vectors,
    check_installed,
    cosines,
    encoder_for,
    name_of_model,
)
