"""The user's choice of a model: a name on the Hugging Face hub, a folder, or a function.

But for a tokenizer's file, this is all that `core` reads, and only when a name or a folder is given.
"""

import os
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

from beamsum.core.records import DataError

Model = str | Callable[[list[str]], Any]


def check_installed() -> None:
    """Raises `ValueError` if the client that loads a name or a folder is missing."""
    if find_spec("sentence_transformers") is None:
        raise ValueError("a model needs the extra `model`: pip install 'beamsum[model]'")


def name_of_model(model: Model) -> str:
    """What the manifest and the state record."""
    return model if isinstance(model, str) else getattr(model, "__qualname__", type(model).__name__)


def load_model(name: str) -> Callable[[list[str]], Any]:
    """The model's function from texts to vectors. It runs on a GPU if there is one."""
    if name.startswith((".", "/")) and not os.path.isdir(name):
        raise DataError(f"the model's folder {name} does not exist")
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        return partial(SentenceTransformer(name).encode, show_progress_bar=False)
    except (OSError, ValueError) as error:
        raise DataError(f"the model {name} cannot be loaded: {' '.join(str(error).split())}") from error
