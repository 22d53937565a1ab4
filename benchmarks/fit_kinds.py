"""Fits core/news/kinds.npy, the model of the kinds of English articles, and scores it.

python benchmarks/fit_kinds.py FIT.jsonl.gz TEST.jsonl.gz [--write]

Each file has raw feed entries: `title`, `text` as HTML, `url` and `source`. The labels are those that the
outlets put in their addresses. docs/measurements.md says which entries the shipped weights were fitted to.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from quality_runs import read
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import softmax

from beamsum.core.inputs import Origin, body_text
from beamsum.core.news import _kinds
from beamsum.core.news._kinds import (
    FEATURES,
    KINDS,
    WEIGHT_STEP,
    features_of,
    kind_by_address,
    likeliest_kind,
)
from beamsum.schemas import Document

LABELLING = 0.004  # the share of its entries that an outlet must give a label, for the others not to be such
UNSAID = 0.9  # how well any other kind fits an entry with no label. Less than 1 makes news the default
PENALTY = 2.0  # on the squares of the weights
ROUNDS = 80


def labelled(path: Path) -> tuple[csr_array, np.ndarray]:
    """Each entry's features, and how well each kind fits its address."""
    entries = [each for each in read(path) if each["title"]]
    labels = [kind_by_address(each["url"]) for each in entries]
    sizes = Counter(each["source"] for each in entries)
    counts = Counter((each["source"], label) for each, label in zip(entries, labels, strict=True))
    rows, fits = [], []
    for each, label in zip(entries, labels, strict=True):
        title, url, source = each["title"], each["url"], each["source"]
        text = body_text(each["text"], True, Origin(title, url, source))
        rows.append(features_of(Document("", text or title, title, url=url, source=source)))
        unsaid = [UNSAID * (counts[source, kind] < LABELLING * sizes[source]) for kind in KINDS[1:]]
        fits.append([kind == label for kind in KINDS] if label else [1, *unsaid])
    ends = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(ends[-1]), np.concatenate(rows), ends), (len(rows), FEATURES)), np.array(fits)


def fit(features: csr_array, fits: np.ndarray) -> np.ndarray:
    """Multinomial logistic regression on partial labels, in whole steps."""
    by_feature = features.T.tocsr()

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(FEATURES, -1)
        chances = softmax(features @ weights, axis=1)
        likelihoods = (chances * fits).sum(axis=1, keepdims=True)
        slope = by_feature @ (chances - chances * fits / likelihoods) + PENALTY * weights
        return PENALTY / 2 * flat @ flat - np.log(likelihoods).sum(), slope.ravel()

    start = np.zeros(FEATURES * len(KINDS))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ROUNDS}).x
    return np.rint(found.reshape(FEATURES, -1) / WEIGHT_STEP).clip(-127, 127).astype(np.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fit", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    args = parser.parse_args()
    features, fits = labelled(args.fit)
    weights = fit(features, fits)
    print(f"fitted to {len(fits):,} entries")
    features, fits = labelled(args.test)
    found = np.array(list(map(likeliest_kind, features @ weights)))
    for number, kind in enumerate(KINDS[1:], 1):  # each on the outlets that label it
        said, true = (found == number) & (fits[:, number] != UNSAID), fits[:, number] == 1
        right = (said & true).sum()
        print(f"{kind}: {true.sum():,}, precision {right / said.sum():.2f}, recall {right / true.sum():.2f}")
    if args.write:
        np.save(Path(_kinds.__file__).with_name("kinds.npy"), weights)


if __name__ == "__main__":
    main()
