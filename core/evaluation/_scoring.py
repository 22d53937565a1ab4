"""Each group's scores against its references, and how sure their means are.

Words are cut here apart from the summarizer's terms, so that a change to a method cannot move its yardstick.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import regex
import Stemmer
from icu4py.breakers import WordBreaker
from scipy.optimize import linear_sum_assignment

from beamsum.core.inputs import MISSING, DataError, Lookup, as_label, clean_text, kind_of, normalized
from beamsum.core.numerics import Floats

# Forms that no suffix rule reaches, each after its base. Words of up to three letters are never stemmed.
_ENTRIES = """
arise arose arisen; awake awoke; be been were; bear bore born borne; beat beaten; become became;
begin began begun; bend bent; bind bound; bite bitten; bleed bled; blow blew blown; break broke broken;
breed bred; bring brought; build built; burn burnt; buy bought; catch caught; choose chose chosen;
cling clung; come came; creep crept; deal dealt; die dying; do done; draw drew drawn; drink drank drunk;
drive drove driven; eat eaten; fall fell fallen; feel felt; fight fought; find found; flee fled;
fly flew flown; forbid forbade forbidden; foresee foresaw foreseen; forget forgot forgotten;
forgive forgave forgiven; freeze froze frozen; get gotten; give gave given; go went gone goes;
grow grew grown; hang hung; hear heard; hide hidden; hold held; keep kept; know knew known; lay laid;
leap leapt; learn learnt; leave left; lend lent; lie lain lying; lose lost; make made; mean meant;
mislead misled; mistake mistook mistaken; overcome overcame; oversee oversaw overseen;
overtake overtook overtaken; overthrow overthrew overthrown; pay paid; prove proven; rebuild rebuilt;
repay repaid; ride rode ridden; ring rang rung; rise rose risen; say said; see seen; seek sought; sell sold;
send sent; shake shook shaken; shine shone; shoot shot; show shown; shrink shrank shrunk; sing sang sung;
sink sank sunk; slay slew slain; sleep slept; slide slid; speak spoke spoken; speed sped; spend spent;
spin spun; spring sprang sprung; stand stood; steal stole stolen; stick stuck; sting stung;
strike struck stricken; swear swore sworn; sweep swept; swim swam swum; swing swung; take took taken;
teach taught; tear tore torn; tell told; think thought; throw threw thrown; tie tying;
undergo underwent undergone; understand understood; undertake undertook undertaken; uphold upheld;
wake woke woken; wear wore worn; weep wept; withdraw withdrew withdrawn; withhold withheld;
write wrote written;
analysis analyses; bacterium bacteria; child children; crisis crises; criterion criteria; foot feet;
goose geese; half halves; knife knives; mouse mice; phenomenon phenomena; shelf shelves; thief thieves;
tooth teeth; wife wives; wolf wolves;
bad worse worst; big bigger biggest; good better best; heavy heavier heaviest; hot hotter hottest;
large larger largest; late later latest; safe safer safest; wide wider widest
"""

_BASE_FORMS = {form: base for base, *forms in map(str.split, _ENTRIES.split(";")) for form in forms}

# In scripts written without spaces each character is a token, so that scores depend on no dictionary.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_HAS_UNSPACED = regex.compile(_UNSPACED)
_WORD_CHARACTER = r"[\p{L}\p{M}\p{N}]"
_TOKEN = regex.compile(
    rf"[{_WORD_CHARACTER}&&{_UNSPACED}]\p{{M}}*|[{_WORD_CHARACTER}--{_UNSPACED}]+", regex.VERSION1
)

_Tokens = Sequence[str]

_GAPS = {"rouge1": [0], "rouge2": [1], "rougeSU4": [0, 1, 2, 3, 4, 5]}  # SU4 skips up to four words


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(normalized("NFC", text.casefold()))


@lru_cache(maxsize=100_000)
def _porter(word: str) -> str:
    # A stemmer is not thread-safe, and making one takes under a microsecond.
    return str(Stemmer.Stemmer("porter", 0).stemWord(word))


def _rouge_tokens(text: str, language: str) -> list[str]:
    """Case-folded tokens, stop words kept. English words of four letters or more are stemmed."""
    if language != "en":
        return _tokens(text)
    return [_BASE_FORMS.get(word) or _porter(word) if len(word) > 3 else word for word in _tokens(text)]


def _phrase_key(phrase: str, language: str) -> tuple[str, ...]:
    """What two keyphrases must share to match: their tokens, stemmed if English."""
    return tuple(map(_porter, _tokens(phrase)) if language == "en" else _tokens(phrase))


def _cut(text: str, max_words: int | None = None, max_bytes: int | None = None) -> str:
    """The start of a text, up to a number of UTF-8 bytes or of words, counted as the word budget counts."""
    start = "".join(islice(_words(normalized("NFC", text)), max_words)).lstrip()
    return start.encode(errors="replace")[:max_bytes].decode(errors="ignore")


def _words(text: str) -> Iterator[str]:
    """Each word with the space before it and the punctuation around it."""
    for chunk in text.split():
        word = " "
        for part in WordBreaker(chunk, "und") if _HAS_UNSPACED.search(chunk) else [chunk]:
            if _TOKEN.search(word) and _TOKEN.search(part):
                yield word
                word = ""
            word += part
        yield word


def _rouge(summary: _Tokens, references: Sequence[_Tokens]) -> dict[str, float]:
    """ROUGE-1, 2, SU4 and L (Lin 2004), pooled over the references as in ROUGE-1.5.5."""
    scores: dict[str, float] = {}
    for name, gaps in _GAPS.items():
        found, wanted = _units(summary, gaps), [_units(reference, gaps) for reference in references]
        hits = sum((found & each).total() for each in wanted)
        scores |= _ratios(name, hits, found.total() * len(wanted), sum(each.total() for each in wanted))
    hits = sum(longest_common_subsequence(summary, reference) for reference in references)
    return scores | _ratios("rougeL", hits, len(summary) * len(references), sum(map(len, references)))


def longest_common_subsequence(first: _Tokens, second: _Tokens) -> int:
    """Its length. One integer holds a row of the usual table, with a zero bit wherever the row steps up."""
    places: dict[str, int] = {}
    for place, token in enumerate(second):
        places[token] = places.get(token, 0) | 1 << place
    row = ones = (1 << len(second)) - 1
    for token in first:
        matches = row & places.get(token, 0)
        row = ((row + matches) | (row - matches)) & ones
    return len(second) - row.bit_count()


def _units(tokens: _Tokens, gaps: Iterable[int]) -> Counter[tuple[str, str]]:
    """Counts the pairs of tokens that lie so far apart. At a gap of 0, a pair is one word."""
    return Counter(pair for gap in gaps for pair in zip(tokens, tokens[gap:], strict=False))


def _ratios(name: str, hits: int, found: int, wanted: int) -> dict[str, float]:
    return {
        f"{name}_recall": hits / max(wanted, 1),
        f"{name}_precision": hits / max(found, 1),
        f"{name}_f1": 2 * hits / max(found + wanted, 1),
    }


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
    def of(cls, samples: Floats) -> "Estimate":
        """From one of `resample`'s arrays, or the difference of two."""
        low, high = np.percentile(samples[1:], [2.5, 97.5])
        return cls(*(round(100 * float(x), 4) + 0.0 for x in (samples[0], low, high)))  # + 0.0 clears -0.0


def resample(
    scores: Sequence[Mapping[str, float]], weights: Sequence[float] | None = None
) -> dict[str, Floats]:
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
    recall = sum(count**2 for count in shared.values()) / len(places) ** 2
    precision = sum(count**2 / size for (_, size), count in sorted(shared.items())) / len(places)
    return {"stories_recall": recall, "stories_precision": precision}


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
    return tuple(clean_text(text) for text in texts if _phrase_key(text, language=""))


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
        return _rouge_tokens(_cut(text, scoring.max_words, scoring.max_bytes), language)

    scores = {}
    if summaries := [tokens(text) for reference in references for text in reference.summaries]:
        scores["rouge"] = _rouge(tokens(row["summary"]), summaries)
    if wanted := {_phrase_key(text, language) for reference in references for text in reference.keyphrases}:
        found = [_phrase_key(phrase["text"], language) for phrase in row["keyphrases"]]
        hits = len(wanted.intersection(found[: scoring.keyphrases]))
        # A shorter list still counts as so many tries.
        scores["keyphrases"] = _ratios("keyphrases", hits, scoring.keyphrases, len(wanted))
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
