"""Has the writer word the stories that an edition shows in full. One worker asks, so its limits hold."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, AsSingleton

from beamsum.core.news import Told
from beamsum.core.summary import Options, assignment_for, with_outcome
from beamsum.core.writer import Evidence, Outcome, with_context
from beamsum.schemas import Story
from beamsum.transforms.digest._publish import FrontStories
from beamsum.transforms.plumbing import WithSeveralCollections, restored
from beamsum.transforms.stages import RunWriter


@dataclass
class StoryEvidence:
    """A story's lines and, in a digest, what its state is to keep of each one that is cited."""

    id: str
    lines: list[Evidence]
    as_told: list[Told]


@dataclass(kw_only=True, eq=False)
class WriteStories(WithSeveralCollections):
    """Takes the ranked `stories` and their `evidence`. Gives the `stories` again, and what was `cited`."""

    writer: RunWriter
    options: Options
    top: int
    sections: Iterable[dict[str, Any]]

    def expand(self, inputs: dict[str, beam.PCollection[Any]]) -> dict[str, Any]:
        stories = inputs["stories"] | "Restore" >> beam.Map(restored)
        front = stories | FrontStories(self.top, self.sections)
        wanted = AsSingleton(front | "Wanted" >> beam.Map(_ids_with_angles))
        evidence = AsList(inputs["evidence"] | "Evidence" >> beam.Filter(_is_wanted, wanted))
        asked = front | "Ask" >> beam.Map(_ask, evidence, self.writer, self.options)
        outcomes = AsSingleton(asked | "Outcomes" >> beam.Map(lambda both: both[0]))
        return {
            "stories": stories | "Written" >> beam.Map(_with_outcome, outcomes).with_output_types(Story),
            "cited": AsSingleton(asked | "Cited" >> beam.Map(lambda both: both[1])),
        }


def _ids_with_angles(front: Any) -> set[str]:
    return {id for row in front for id in (row.group, *(each.story for each in row.angles))}


def _is_wanted(evidence: Any, ids: set[str]) -> bool:
    return evidence.id in ids


def _ask(front: Any, found: list[Any], writer: RunWriter, options: Options) -> Any:
    """A story that is only a title has nothing to be written from."""
    lines = {each.id: each.lines for each in found}

    def evidence_for(row: Story) -> list[Evidence]:
        return with_context(lines.get(row.group, []), row, (lines.get(each.story, []) for each in row.angles))

    rows = [row for row in front if row.sentences or len(lines.get(row.group, ())) > 1]
    results = writer.get().write(
        [assignment_for(row, evidence_for(row), options, options.query) for row in rows]
    )
    written = (each for each in results if not isinstance(each, str))
    used = {(one.doc_id, one.text) for each in written for said in each.sentences for one in said.sources}
    cited = {
        each.id: [
            told
            for line, told in zip(each.lines, each.as_told, strict=False)
            if (line.citation.doc_id, line.citation.text) in used
        ]
        for each in found
    }
    return {row.group: outcome for row, outcome in zip(rows, results, strict=True)}, cited


def _with_outcome(row: Any, outcomes: dict[str, Outcome]) -> Any:
    return with_outcome(row, outcomes[row.group]) if row.group in outcomes else row
