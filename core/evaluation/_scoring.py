"""Every measure that a group's references allow, for one summary row."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from beamsum.core.evaluation._matching import clustering_accuracy, keyphrase_scores
from beamsum.core.evaluation._references import Reference
from beamsum.core.evaluation._rouge import rouge
from beamsum.core.evaluation._tokens import cut, phrase_key, rouge_tokens
from beamsum.core.records import DataError

Row = Mapping[str, Any]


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
        scores["keyphrases"] = keyphrase_scores(found, wanted, scoring.keyphrases)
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
