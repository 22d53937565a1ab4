"""A run's report: its counts, its rejects, and its first summaries with the themes that explain them."""

import math
import os
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, groupby
from typing import Any

from beamsum.schemas import Reject, Sentence, Story, Summary
from beamsum.transforms.pages._card import card_of
from beamsum.transforms.pages._render import render
from beamsum.transforms.reading import counts_lines

_FILES = 20  # listed under a reason
_EXAMPLES = 3  # of a file's rejects, shown with their messages
_POSITIONS = 20  # of its further ones

_STRIPS = 25  # and every document that the summary quotes
_NUMBER_WIDTH = 0.08  # the share of a strip that a sentence's number may cover on the narrowest phone


@dataclass
class _FileRejects:
    """The rejects that have one reason in one file. Only the `first` are held, however many there are."""

    file: str | None
    count: int = 0
    first: list[Reject] = field(default_factory=list)

    def add(self, reject: Reject) -> None:
        self.count += 1
        insort(self.first, replace(reject, record=None), key=_place)
        del self.first[_EXAMPLES + _POSITIONS :]

    @cached_property
    def unit(self) -> str:
        """What its positions count."""
        return "line" if self.file and counts_lines(self.file) else "record"

    @property
    def examples(self) -> list[Reject]:
        return self.first[:_EXAMPLES]

    @property
    def further_positions(self) -> list[int]:
        return [reject.position for reject in self.first[_EXAMPLES:] if reject.position is not None]


def _by_reason(rejects: Iterable[Reject]) -> list[tuple[str, list[_FileRejects]]]:
    """The commonest reason comes first, and so does its worst file, whatever the order of the rejects."""
    found: dict[str, dict[str | None, _FileRejects]] = defaultdict(dict)
    for reject in rejects:
        found[reject.reason].setdefault(reject.file, _FileRejects(reject.file)).add(reject)
    reasons = [
        (reason, sorted(files.values(), key=lambda each: (-each.count, each.file or "")))
        for reason, files in sorted(found.items())
    ]
    return sorted(reasons, key=lambda reason: -sum(each.count for each in reason[1]))


def _place(reject: Reject) -> tuple[int, str, str]:
    return reject.position or 0, reject.id or "", reject.message


@dataclass
class _Choice:
    """A sentence of the summary. `themes` are the ids of its theme and of each sub-theme below that."""

    number: int
    sentence: Sentence
    themes: list[int]
    lane: int = 0  # how many lines below the strip its number stands, to keep clear of the others


@dataclass
class _Strip:
    """One document. `runs` holds the start, length and theme of each stretch of sentences."""

    title: str
    first: int  # the index of its first sentence, which is -1 for a title that may be quoted
    length: int
    runs: list[tuple[int, int, int]]
    choices: list[_Choice]


def _explanation(row: Summary) -> dict[str, Any] | None:
    """None unless the run had `--explain`. `more_documents` counts those that have no room for a strip."""
    themes_at: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    children = defaultdict(list)
    for theme in row.themes:  # parents come before their children
        children[theme.parent].append(theme)
        for member in theme.members:
            themes_at[member.doc_id][member.index].append(theme.id)
    if not themes_at:
        return None
    choices = [
        _Choice(number, sentence, themes_at[sentence.doc_id][sentence.index] or [sentence.theme])
        for number, sentence in enumerate(row.sentences, 1)
    ]
    titles = {each.id: each.title or each.id for each in row.documents if each.id in themes_at}
    quoted = dict.fromkeys(sentence.doc_id for sentence in row.sentences)
    drawn = list(quoted | dict.fromkeys(titles))[: max(len(quoted), _STRIPS)]
    strips = [
        _strip(titles[id], themes_at[id], [each for each in choices if each.sentence.doc_id == id])
        for id in drawn
    ]
    more = len(titles) - len(strips)
    return {"children": children, "choices": choices, "strips": strips, "more_documents": more}


def _strip(title: str, themes_at: dict[int, list[int]], choices: list[_Choice]) -> _Strip:
    first = min(0, *themes_at)
    length = max(themes_at) + 1 - first
    top_theme_at = {index: themes[0] for index, themes in themes_at.items() if themes}
    runs = []
    for theme, stretch in groupby(range(first, first + length), top_theme_at.get):
        indices = list(stretch)
        if theme is not None:
            runs.append((indices[0], len(indices), theme))
    _spread_over_lanes(choices, gap=_NUMBER_WIDTH * length)
    return _Strip(title, first, length, runs, choices)


def _spread_over_lanes(choices: list[_Choice], gap: float) -> None:
    """Puts each choice in the first lane where it is `gap` sentences from the one before."""
    free_from: dict[int, float] = defaultdict(lambda: -math.inf)
    for choice in sorted(choices, key=lambda each: each.sentence.index):
        choice.lane = next(lane for lane in count() if free_from[lane] <= choice.sentence.index)
        free_from[choice.lane] = choice.sentence.index + gap


def report_page(manifest: Any, rows: list[Summary], rejects: Iterable[Reject], failure: str = "") -> bytes:
    """`rows` are the summaries to show, and `rejects` are all those of the run."""
    summaries = [
        {
            "status": row.status if isinstance(row, Story) else None,
            "card": card_of(row),
            "explanation": _explanation(row),
        }
        for row in rows
    ]
    reasons = _by_reason(rejects)
    paths = [each.file for _, files in reasons for each in files if each.file]
    start = os.path.commonprefix(paths)  # noqa: RUF071, since `commonpath` would turn s3:// into s3:/
    return render(
        "report.html",
        "en",  # like the messages that it shows
        manifest=manifest,
        failure=failure,
        summaries=summaries,
        reasons=reasons,
        most_files=_FILES,
        folder=start[: start.rfind("/") + 1],
        shards=[name for name in manifest.files if name.startswith("rejects/")],
    )
