"""Markdown tables and plots for the benchmarks."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quality_runs import Corpus, Judge, Result, Task

from beamsum.core.evaluation import Estimate

PAGE = Path(__file__).resolve().parents[1] / "docs/measurements.md"


@dataclass(frozen=True)
class Bench:
    """What every section is given."""

    corpora: Path
    judge: Judge
    docs: Path

    def load(self, task: Task) -> Corpus:
        return Corpus.load(self.corpora, task)

    @contextmanager
    def plot(self, name: str, panels: int) -> Iterator[Any]:
        """A row of axes, saved as images/NAME.svg. The same figures give the same bytes."""
        import matplotlib
        from matplotlib.figure import Figure

        with matplotlib.rc_context({"svg.hashsalt": name, "svg.fonttype": "none", "font.size": 9}):
            figure = Figure(figsize=(4 * panels, 2.9), layout="constrained")
            yield figure.subplots(1, panels, squeeze=False)[0]
            (self.docs / "images").mkdir(parents=True, exist_ok=True)
            figure.savefig(self.docs / "images" / f"{name}.svg", metadata={"Date": None, "Creator": None})


def block_pattern(section: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=<!-- begin {section} -->\n).*?(?=<!-- end {section} -->)", re.DOTALL)


def replace_block(page: Path, section: str, parts: Sequence[str]) -> None:
    """The page is read only now, so that prose edited during a run is kept."""
    block = "\n" + "\n\n".join(parts) + "\n\n"
    page.write_text(block_pattern(section).sub(lambda _: block, page.read_text("utf-8")), "utf-8")


def draw(axes: Any, xs: Sequence[float], lines: Mapping[str, Sequence[float]], **labels: str) -> None:
    for (name, ys), marker in zip(lines.items(), "osd^", strict=False):
        axes.plot(xs, ys, marker=marker, markersize=3.5, label=name)
    axes.set(**labels)
    axes.grid(alpha=0.3)
    if len(lines) > 1:
        axes.legend()


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def figure(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} ({estimate.low:.1f}–{estimate.high:.1f})"


def scores(result: Result, beside: Result | None = None) -> str:
    """Such as "39.75/10.60". A score is bold if it differs from that `beside` it by more than the noise."""
    gaps = beside.less(result) if beside else [None] * len(result.estimates)
    marks = ["**" if gap and not within_noise(gap) else "" for gap in gaps]
    return "/".join(
        f"{mark}{estimate.value:.2f}{mark}" for estimate, mark in zip(result.estimates, marks, strict=True)
    )


def within_noise(estimate: Estimate) -> bool:
    return estimate.low <= 0 <= estimate.high


def provenance(judge: Judge) -> str:
    """Whose figures a section prints, and how far the two scorers were apart on them."""
    if judge.scorer is None:
        return "Scored by `beamsum evaluate`."
    gap = max(max(gaps) for gaps in judge.gaps.values())
    return f"Scored independently; `beamsum evaluate` agrees within {gap:.2f}."
