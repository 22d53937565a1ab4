"""Whether a run may be committed: every record is accounted for, and not too many were rejected."""

from collections import Counter
from dataclasses import replace

from beamsum.core.inputs import DataError, RejectedDataError
from beamsum.transforms.plumbing import Tally

_OUTCOMES = ("used", "rejected", "filtered", "seen")
_NEVER_COUNTED = ("empty_file",)  # an hour without news may leave one


def judge_counts(tally: Tally, max_rejects: float, is_whole: bool, routine_rejects: tuple[str, ...]) -> Tally:
    """Gives the tally with its counts in the manifest's order, or raises `DataError` if the run must fail."""
    counts = tally.counts
    outcomes = sum(counts[name] for name in _OUTCOMES)
    if is_whole and outcomes != counts["read"]:
        detail = ", ".join(f"{counts[name]} {name}" for name in _OUTCOMES)
        raise DataError(f"{counts['read']} records were read, but the run accounts for {detail}")
    _check_rejects(tally, outcomes - counts["filtered"], max_rejects, routine_rejects + _NEVER_COUNTED)
    _check_unread(tally, max_rejects)
    ordered = {"read": outcomes, **{name: counts[name] for name in (*_OUTCOMES, "summaries")}}
    others = {name: counts[name] for name in sorted(counts.keys() - ordered.keys())}
    return replace(tally, counts=Counter(ordered | others))


def _check_rejects(tally: Tally, records: int, max_rejects: float, routine_rejects: tuple[str, ...]) -> None:
    routine = sum(tally.reject_reasons[name] for name in routine_rejects)
    rejected, records = tally.counts["rejected"] - routine, records - routine
    if rejected <= max_rejects * records * (1 + 1e-12):
        return
    reasons = [pair for pair in tally.reject_reasons.items() if pair[0] not in routine_rejects]
    commonest = sorted(reasons, key=lambda pair: (-pair[1], pair[0]))[:3]
    causes = "; ".join(f"{count:,} {name}, first {tally.example(name)}" for name, count in commonest)
    which = "records within the dates" if tally.counts["filtered"] else "records"
    raise RejectedDataError(
        f"{rejected:,} of {records:,} {which} were rejected, over the share that "
        f"--max-rejects allows ({max_rejects:g}): {causes}"
    )


def _check_unread(tally: Tally, max_rejects: float) -> None:
    """An unreadable file is only one reject, so its size must stand for the records that it may hold."""
    if tally.unread_bytes > max_rejects * tally.input_bytes:
        raise RejectedDataError(
            f"{tally.unread_bytes:,} of the input's {tally.input_bytes:,} bytes could not be read, over the "
            f"share that --max-rejects allows ({max_rejects:g}): first {tally.example('unread_bytes')}"
        )
