"""K-means on the sentence vectors, with no link prior (Cai et al., section 4.1)."""

import numpy as np

from beamsum.core.clustering._passages import Passages
from beamsum.core.clustering._spectrum import DECIMALS, Similarities, count_themes
from beamsum.core.matrices import Matrix
from beamsum.core.numerics import Floats, Ints, factorize
from beamsum.core.settings import Knobs

_MOST_ROUNDS = 20


def kmeans(text: Passages, count: int | None, knobs: Knobs) -> Ints:
    """Clusters the sentences by Lloyd's steps on cosines. A cluster that empties is dropped.

    The paper names no first centres. They are evenly spaced sentences in reading order, which does not
    depend on the order of the input.
    """
    vectors = text.vectors
    k = count or count_themes(Similarities(vectors))
    centres = vectors.take(np.arange(k) * vectors.height // k)
    labels = np.full(vectors.height, -1)
    for _ in range(_MOST_ROUNDS):
        before, labels = labels, factorize(cosines(vectors, centres).argmax(axis=1))[1]
        if (labels == before).all():
            break
        centres = vectors.summed_by(labels)
    return labels


def cosines(vectors: Matrix, centres: Matrix) -> Floats:
    """Gives the cosine of each unit row with each centre."""
    products: Floats = (vectors.to_scipy() @ centres.unit_rows().to_scipy().T).toarray()
    return products.round(DECIMALS)
