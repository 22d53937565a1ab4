"""What a whole table's receipts come to: its manifest, or the reason why the run fails."""

from collections import Counter
from dataclasses import replace

from beamsum.core.inputs import DataError, NoDataError
from beamsum.transforms.enrich._job import Job
from beamsum.transforms.enrich._ledger import Receipt
from beamsum.transforms.plumbing import Tally, merge_tallies
from beamsum.transforms.reading import TROUBLES, Inputs
from beamsum.transforms.writing import Manifest, judge_counts, recorded_inputs

_NULL = "null_"
_TROUBLES = TROUBLES | {
    "null_no_text_field": "some rows have no text field",
    "as_text": "some files have values of several types in one column, which are written as JSON text",
}


def manifest_of(
    job: Job, inputs: Inputs, receipts: list[Receipt], max_rejects: float, reject_bad_files: bool
) -> Manifest:
    """Describes the whole table, and not only what this run added. Raises `DataError` if it is unusable."""
    tally = merge_tallies(receipt.tally() for receipt in receipts)
    counts = tally.counts
    counts["bad_file"] = len({receipt.source for receipt in receipts if receipt.problem})
    if counts["bad_file"] and not (reject_bad_files and counts["used"]):
        raise DataError(_bad_files(tally))
    _check_has_text(tally, job)
    warnings = [f"no input at {pattern}" for pattern in inputs.unmatched] + tally.warnings_of(_TROUBLES)
    if counts["used"]:
        warnings += [
            f"no row has the field {name!r}" for name in job.columns.read[1:] if not counts[f"has {name}"]
        ]
    public = {
        name: n for name, n in counts.items() if name in ("used", "rejected", "summaries") or _NULL in name
    }
    judged = judge_counts(replace(tally, counts=Counter(public)), max_rejects, False, routine_rejects=())
    sizes = {name: size for receipt in receipts for name, size in receipt.files.items()}
    formats = {name.rpartition(".")[2] for name in sizes if not name.startswith("_")}
    return Manifest(
        command="enrich",
        format="+".join(sorted(formats)) or job.format or "jsonl",
        options=job.recorded(),
        counts=dict(judged.counts),
        reject_reasons=dict(sorted(tally.reject_reasons.items())),
        warnings=warnings,
        inputs=recorded_inputs(inputs.files),
        files=sorted(sizes),
        sizes=dict(sorted(sizes.items())),
    )


def _bad_files(tally: Tally) -> str:
    count, first = tally.counts["bad_file"], tally.example("bad_file")
    message = first if count == 1 else f"{count:,} files could not be read, first {first}"
    if tally.counts["used"]:
        message += ". All other rows are enriched; --reject-bad-files lets the run succeed with those"
    return message


def _check_has_text(tally: Tally, job: Job) -> None:
    """Refuses a table with no rows, or one whose rows all show that the text field is mistyped."""
    counts = tally.counts
    if counts["used"] and counts["used"] == counts["null_no_text_field"]:
        raise DataError(f"{tally.example('null_no_text_field')}; name the field with --text-field")
    if not (counts["used"] or counts["rejected"] or job.reading.allow_empty):
        details = "".join(f"; {warning}" for warning in tally.warnings_of(_TROUBLES))
        raise NoDataError(f"the input is empty: it has no rows (--allow-empty accepts that){details}")
