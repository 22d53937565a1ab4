"""What explains a summary: the tree of its themes, and each document as a strip, as in Zha's Figure 1."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count, groupby

from beamsum.schemas import Sentence, Summary, Theme

_STRIPS = 25  # and every document that the summary quotes
_NUMBER_WIDTH = 0.08  # the share of a strip that a sentence's number may cover on the narrowest phone


@dataclass
class Choice:
    """A sentence of the summary. `themes` are the ids of its theme and of each sub-theme below that."""

    number: int
    sentence: Sentence
    themes: list[int]
    lane: int = 0  # how many lines below the strip its number stands, to keep clear of the others


@dataclass
class Strip:
    """One document. `runs` holds the start, length and theme of each stretch of sentences."""

    title: str
    length: int
    runs: list[tuple[int, int, int]]
    choices: list[Choice]


@dataclass
class Branch:
    """A theme, with the numbers of the chosen sentences that are in it, and its sub-themes."""

    theme: Theme
    numbers: list[int]
    children: list["Branch"]


@dataclass
class Explanation:
    """`more_documents` counts those that have no room for a strip."""

    tree: list[Branch]
    strips: list[Strip]
    more_documents: int


def explain(row: Summary) -> Explanation | None:
    """None unless the run had `--explain`."""
    themes_at: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for theme in row.themes:  # parents come before their children
        for member in theme.members:
            themes_at[member.doc_id][member.index].append(theme.id)
    if not themes_at:
        return None
    choices = [
        Choice(number, sentence, themes_at[sentence.doc_id][sentence.index] or [sentence.theme])
        for number, sentence in enumerate(row.sentences, 1)
    ]
    titles = {each.id: each.title or each.id for each in row.documents if each.id in themes_at}
    quoted = dict.fromkeys(sentence.doc_id for sentence in row.sentences)
    drawn = list(quoted | dict.fromkeys(titles))[: max(len(quoted), _STRIPS)]
    strips = [
        _strip(titles[id], themes_at[id], [each for each in choices if each.sentence.doc_id == id])
        for id in drawn
    ]
    return Explanation(_branches(row.themes, None, choices), strips, len(titles) - len(strips))


def _branches(themes: list[Theme], parent: int | None, choices: list[Choice]) -> list[Branch]:
    return [
        Branch(
            theme,
            [choice.number for choice in choices if theme.id in choice.themes],
            _branches(themes, theme.id, choices),
        )
        for theme in themes
        if theme.parent == parent
    ]


def _strip(title: str, themes_at: dict[int, list[int]], choices: list[Choice]) -> Strip:
    length = max(themes_at) + 1
    top_theme_at = {index: themes[0] for index, themes in themes_at.items() if themes}
    runs = []
    for theme, stretch in groupby(range(length), top_theme_at.get):
        indices = list(stretch)
        if theme is not None:
            runs.append((indices[0], len(indices), theme))
    _spread_over_lanes(choices, gap=_NUMBER_WIDTH * length)
    return Strip(title, length, runs, choices)


def _spread_over_lanes(choices: list[Choice], gap: float) -> None:
    """Puts each choice in the first lane where it is `gap` sentences from the one before."""
    free_from: dict[int, float] = defaultdict(float)
    for choice in sorted(choices, key=lambda each: each.sentence.index):
        choice.lane = next(lane for lane in count() if free_from[lane] <= choice.sentence.index)
        free_from[choice.lane] = choice.sentence.index + gap
