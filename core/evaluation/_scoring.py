"""Each group's scores against its references, and how sure their means are."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from beamsum.core.evaluation._rouge import cut, phrase_key, rouge, rouge_tokens
from beamsum.core.inputs import MISSING, DataError, Lookup, as_label, clean_text, kind_of

RESAMPLES = 2000

_Item = TypeVar("_Item", bound=Hashable)

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Estimate:
    """A figure in percent, and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: NDArray[np.float64]) -> "Estimate":
        """From one of `resample`'s arrays, or the difference of two."""
        low, high = np.percentile(samples[1:], [2.5, 97.5])
        return cls(*(round(100 * float(x), 4) + 0.0 for x in (samples[0], low, high)))  # + 0.0 clears -0.0


def resample(
    scores: Sequence[Mapping[str, float]], weights: Sequence[float] | None = None
) -> dict[str, NDArray[np.float64]]:
    """For each measure, its mean over the groups, followed by its mean in every resample of them.

    The draws depend on the number of groups alone. Two runs listed in the same order of groups are therefore
    resampled alike, and subtracting their arrays is the paired bootstrap.
    """
    names = list(scores[0])
    values = np.array([[group[name] for name in names] for group in scores])
    weight = np.ones(len(scores)) if weights is None else np.asarray(weights, dtype=float)
    random = np.random.RandomState(0)  # the one generator whose stream NumPy never changes
    means = [weight @ values / weight.sum()]
    for _ in range(RESAMPLES):
        drawn = weight * np.bincount(random.randint(len(scores), size=len(scores)), minlength=len(scores))
        means.append(drawn @ values / drawn.sum())
    samples = dict(zip(names, np.array(means).T, strict=True))
    if "stories_recall" in samples:  # B-cubed takes its F1 after averaging, not group by group
        recall, precision = samples["stories_recall"], samples["stories_precision"]
        samples["stories_f1"] = 2 * recall * precision / np.maximum(recall + precision, 1e-300)
    return samples


def _keyphrase_scores(found: Sequence[_Item], wanted: set[_Item], top: int) -> dict[str, float]:
    """Recall, precision and F1 of the first `top` phrases. A shorter list still counts as `top` tries."""
    hits = len(wanted.intersection(found[:top]))
    return {
        "keyphrases_recall": hits / len(wanted),
        "keyphrases_precision": hits / top,
        "keyphrases_f1": 2 * hits / (top + len(wanted)),
    }


def clustering_accuracy(found: Mapping[_Item, Hashable], wanted: Mapping[_Item, Hashable]) -> float:
    """The share of items in the right cluster under the best one-to-one matching (Zha 2002, section 4)."""
    rows: dict[Hashable, int] = {}
    columns: dict[Hashable, int] = {}
    cells = Counter(
        (rows.setdefault(found[item], len(rows)), columns.setdefault(label, len(columns)))
        for item, label in wanted.items()
        if item in found
    )
    confusion = np.zeros((len(rows), len(columns)))
    for cell, count in cells.items():
        confusion[cell] = count
    return float(confusion[linear_sum_assignment(confusion, maximize=True)].sum()) / len(wanted)


def b_cubed(places: Sequence[tuple[str, int] | None]) -> dict[str, float]:
    """Mean B-cubed precision and recall over the documents of one true story.

    `places` gives, for each document, the id and size of the story that it was put in, or None if in none.
    """
    shared = Counter(place for place in places if place is not None)
    return {
        "stories_recall": sum(count**2 for count in shared.values()) / len(places) ** 2,
        "stories_precision": sum(count**2 / size for (_, size), count in sorted(shared.items()))
        / len(places),
    }


@dataclass(frozen=True)
class Reference:
    """With no summaries, keyphrases or labels, it says that document `id` belongs to the story `group`."""

    group: str
    id: str
    summaries: tuple[str, ...] = ()
    keyphrases: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    @property
    def names_a_story(self) -> bool:
        return not (self.summaries or self.keyphrases or self.labels)


def reference_from_record(record: Mapping[str, Any]) -> Reference:
    """Raises `ValueError`, with a message for users, if the record is no reference."""
    fields = Lookup(record)
    group, document = _label(fields.get("group"), "group"), _label(fields.get("id"), "id")
    key = group or document
    if key is None:
        raise ValueError(f"it has no group or id. Its fields are: {fields.names()}")
    reference = Reference(
        group=key,
        id=document or key,
        summaries=_texts(fields, "summaries") + _texts(fields, "summary"),
        keyphrases=_texts(fields, "keyphrases"),
        labels=_labels(fields),
    )
    if reference.names_a_story:
        for name in ("summaries", "summary", "keyphrases", "labels"):
            if fields.get(name) is not MISSING:
                raise ValueError(f"{name} is empty, so there is nothing to score against")
        if group is None or document is None:
            raise ValueError(
                "it needs summaries, summary, keyphrases or labels, or both an id and a group for stories. "
                f"Its fields are: {fields.names()}"
            )
    return reference


def _label(value: Any, name: str) -> str | None:
    try:
        return as_label(value)
    except TypeError:
        raise ValueError(f"{name} must be a string or a number, not {kind_of(value)}") from None


def _list(fields: Lookup, name: str) -> list[Any]:
    value = fields.get(name)
    if value is MISSING or value is None:
        return []
    if name == "summary":
        # A list there could be one summary's sentences, or several summaries.
        if not isinstance(value, str):
            raise ValueError(f"summary must be a string, not {kind_of(value)}. Several go in summaries")
        return [value]
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list, not {kind_of(value)}")
    return value


def _texts(fields: Lookup, name: str) -> tuple[str, ...]:
    texts = _list(fields, name)
    for text in texts:
        if not isinstance(text, str):
            raise ValueError(f"{name} must hold strings, not {kind_of(text)}")
    return tuple(clean_text(text) for text in texts if phrase_key(text, language=""))


def _labels(fields: Lookup) -> tuple[str, ...]:
    labels = [_label(label, "each label") for label in _list(fields, "labels")]
    if None in labels:
        raise ValueError(f"the label of sentence {labels.index(None)} is null or blank")
    return tuple(map(str, labels))


@dataclass(frozen=True)
class Scoring:
    """How to score. The limits cut summaries and references alike."""

    max_words: int | None = None
    max_bytes: int | None = None
    keyphrases: int = 10
    language: str = "auto"  # that of the summary


def score_group(
    row: Row | None, references: Sequence[Reference], scoring: Scoring
) -> dict[str, dict[str, float]]:
    """Scores from 0 to 1, by kind of reference and then by measure. No row scores zero."""
    row = row or {"summary": "", "keyphrases": [], "themes": [], "language": ""}
    language = row["language"] if scoring.language == "auto" else scoring.language

    def tokens(text: str) -> list[str]:
        return rouge_tokens(cut(text, scoring.max_words, scoring.max_bytes), language)

    scores = {}
    if summaries := [tokens(text) for reference in references for text in reference.summaries]:
        scores["rouge"] = rouge(tokens(row["summary"]), summaries)
    if wanted := {phrase_key(text, language) for reference in references for text in reference.keyphrases}:
        found = [phrase_key(phrase["text"], language) for phrase in row["keyphrases"]]
        scores["keyphrases"] = _keyphrase_scores(found, wanted, scoring.keyphrases)
    if labelled := [reference for reference in references if reference.labels]:
        scores["themes"] = {"themes_accuracy": _theme_accuracy(row["themes"], labelled)}
    return scores


def _theme_accuracy(themes: Sequence[Row], references: Sequence[Reference]) -> float:
    found = {
        (member["doc_id"], member["index"]): theme["id"]
        for theme in themes
        if theme["parent"] is None
        for member in theme["members"]
    }
    if themes and not found:
        raise DataError("The themes list no members, so labels cannot be scored. Summarize with --explain.")
    wanted = {(each.id, index): label for each in references for index, label in enumerate(each.labels)}
    if len(wanted) < sum(len(each.labels) for each in references):
        raise DataError(f"The references label a document of group {references[0].group!r} twice.")
    sentences = Counter(document for document, _ in found)
    for reference in references:
        if sentences[reference.id] not in (0, len(reference.labels)):
            raise DataError(
                f"Document {reference.id!r} has {len(reference.labels)} labels but "
                f"{sentences[reference.id]} sentences in the run. Summarize with --sentences-field."
            )
    return clustering_accuracy(found, wanted)
