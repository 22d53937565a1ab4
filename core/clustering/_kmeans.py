"""K-means on the sentence vectors, with no link prior (Cai et al., section 4.1)."""

import numpy as np

from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._spectrum import Similarities, count_themes
from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Floats, Ints, factorize
from beamsum.core.settings import Knobs

_ROUNDS = 20


def kmeans(text: Passages, count: int | None, knobs: Knobs) -> Ints:
    """Lloyd's steps by cosine, from evenly spaced sentences. A cluster that empties is dropped."""
    vectors = text.vectors
    k = count or count_themes(Similarities(vectors))
    centres = vectors.take(np.arange(k) * vectors.height // k)
    labels = np.full(vectors.height, -1)
    for _ in range(_ROUNDS):
        before, labels = labels, factorize(cosines(vectors, centres).argmax(axis=1))[1]
        if (labels == before).all():
            break
        centres = vectors.summed_by(labels)
    return labels


def cosines(vectors: Matrix, centres: Matrix) -> Floats:
    """Of each unit row with each centre."""
    products: Floats = (vectors.to_scipy() @ centres.unit_rows().to_scipy().T).toarray()
    return products.round(9)
