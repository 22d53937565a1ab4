"""The steps that run a sentence model. Import this only where there is one."""

from beamsum.transforms.inference._with_model import WithModel

__all__ = ["WithModel"]
