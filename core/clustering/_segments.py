"""Two-stage clustering (Zha, section 5): cut the text into segments, then cluster the segments."""

import numpy as np

from beamsum.core._arrays import Floats, Ints, factorize, sums
from beamsum.core._knobs import Knobs
from beamsum.core.clustering._kmeans import cosines
from beamsum.core.clustering._spectrum import MOST_AUTO_THEMES
from beamsum.core.matrices import Matrix
from beamsum.core._tune import P

_LONGEST = 64  # sentences in a segment
_COMPARED = 400  # segments; any others join the nearest theme


def segments(vectors: Matrix, passages: Ints, count: int | None, knobs: Knobs) -> Ints:
    likelihoods = segment_likelihoods(vectors, passages, int(P["band_k"] if count else P["band"]))
    likelihoods = likelihoods + (P["even_k"] if count else P["even"]) * np.log(
        np.arange(1, likelihoods.shape[1] + 1)
    )

    def themes(price: float, count: int | None, most=None) -> Ints:
        labels = best_cuts(likelihoods, price)
        if labels[-1] == 0:
            return labels
        return cluster_segments(
            vectors.summed_by(labels),
            np.bincount(labels),
            passages[labels.searchsorted(np.arange(labels[-1] + 1))],
            count,
            most,
        )[labels]

    if count is None:
        return themes(P["price"], None, P["most"])
    low, high = -200.0, 312.0
    for _ in range(10):
        middle = (low + high) / 2
        low, high = (middle, high) if themes(middle, None, 1000).max() + 1 >= count else (low, middle)
    return themes(low, count)


def segment_likelihoods(vectors: Matrix, passages: Ints, longest) -> Floats:
    """Entry [i, d] is the log-likelihood of sentences i - d to i as one segment, in a Pólya urn model."""
    size, band = vectors.height, min(longest, vectors.height)
    cells = np.sort(vectors.columns * (size + band) + vectors.rows)
    rows = cells % (size + band)
    back = np.arange(1, int(P["back"]) + 1)
    padded = np.concatenate((np.full(len(back), -band), cells))
    distances = cells - padded[np.arange(len(cells)) + len(back) - back[:, None]]
    nth, entry = (distances < band).nonzero()
    spread = np.bincount(vectors.columns) ** P["df_p"]
    alpha = P["alpha"] * spread[cells // (size + band)]
    gains = np.log1p(1 / (nth + alpha[entry]))
    echoes = sums(rows[entry] * band + distances[nth, entry], gains, size * band).reshape(size, band)
    echoes = echoes.cumsum(axis=1)
    # Sum along diagonals
    skew = np.zeros((size + band, band))
    starts = np.arange(size)[:, None] - np.arange(band)
    skew[starts, np.arange(band)] = echoes
    total = skew.cumsum(axis=1)[starts, np.arange(band)]
    through = np.bincount(vectors.rows, minlength=size).cumsum()
    before = np.concatenate(([0], through))
    inside = np.maximum(starts, 0)
    length = through[:, None] - before[inside]
    mass = P["mass"] * (spread.sum() / 500) ** P["mass_v"]
    cost = np.concatenate(([0], np.log1p(np.arange(length.max()) / mass).cumsum()))
    result = (total - cost[length]).round(9)
    result[starts < passages.searchsorted(passages)[:, None]] = -np.inf
    return result


def best_cuts(likelihoods: Floats, price: float) -> Ints:
    """Each sentence's segment in the likeliest segmentation, where each segment costs `price`."""
    size, band = likelihoods.shape
    best = np.zeros(size + band)  # backwards, so that a slice lines up with a row of `likelihoods`
    lengths = []
    for place, row in zip(range(size, 0, -1), likelihoods - price, strict=True):
        totals = row + best[place : place + band]
        choice = totals.argmax()
        best[place - 1] = totals[choice]
        lengths.append(choice + 1)
    chosen, end = [], size
    while end:
        chosen.append(lengths[end - 1])
        end -= chosen[-1]
    return np.arange(len(chosen)).repeat(chosen[::-1])


def cluster_segments(totals: Matrix, sizes: Ints, passages: Ints, count: int | None, cap) -> Ints:
    most = max(_COMPARED, count or 0)
    if totals.height <= most:
        return _merge(totals, sizes, passages, count, cap)
    sample = np.arange(most) * totals.height // most
    labels = _merge(totals.take(sample), sizes[sample], passages[sample], count, cap)
    nearest = cosines(totals.unit_rows(), totals.take(sample).summed_by(labels)).argmax(axis=1)
    nearest[sample] = labels
    return nearest


def _merge(totals: Matrix, sizes: Ints, passages: Ints, count: int | None, cap) -> Ints:
    """Average-link clustering by cosine."""
    n = totals.height
    links = totals.unit_rows().gram().round(9)
    near = (passages[1:] == passages[:-1]).nonzero()[0]
    links[near, near + 1] += P["near"]
    links[near + 1, near] += P["near"]
    np.fill_diagonal(links, -np.inf)
    labels, weights = np.arange(n), sizes.astype(float)
    for left in range(n, count or 1, -1):
        forced = count is not None or left > cap
        ease = links + P["small"] * np.maximum.outer(1 / weights, 1 / weights) if forced else links
        a, b = divmod(int(ease.argmax()), n)
        if not forced and links[a, b] < P["merge"]:
            break
        links[a] = links[:, a] = (weights[a] * links[a] + weights[b] * links[b]) / (weights[a] + weights[b])
        links[b] = links[:, b] = -np.inf
        weights[a] += weights[b]
        labels[labels == b] = a
    return factorize(labels)[1]
