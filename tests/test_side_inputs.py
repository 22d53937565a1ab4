"""No collection is both a side input and the main input of a later step.

The local engine can take such a step for the collection's producer. The side input is then empty, in some
runs and not in others: see `side_copy`.
"""

import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.worker.bundle_processor import DATA_INPUT_URN
from digest_support import NEWS


@pytest.fixture
def used_both_ways(monkeypatch):
    """Collects the steps that have such a side input, from each pipeline that is run."""
    found, run_stages = [], FnApiRunner.run_stages

    def checked(runner, context, stages):
        steps = [step for stage in stages for step in stage.transforms]
        read = {name for step in steps if step.spec.urn == DATA_INPUT_URN for name in step.outputs.values()}
        both = read & {name for stage in stages for name in stage.side_inputs()}
        found.append(sorted(step.unique_name for step in steps if both & set(step.inputs.values())))
        return run_stages(runner, context, stages)

    monkeypatch.setattr(FnApiRunner, "run_stages", checked)
    return found


def test_no_command_uses_a_collection_both_ways(beamsum, used_both_ways, tmp_path):
    source = "--input", NEWS / "night-1.jsonl"
    for name, arguments in {
        "groups": ("summarize", *source, "--group-by", "group"),
        "nights/1": ("digest", *source, "--index", "--mute-outlets", "Valley Voice"),
        "week": ("roundup", "--digests", tmp_path / "nights"),
    }.items():
        assert beamsum(*arguments, "--output", tmp_path / name, "--format", "parquet").status == 0
    assert used_both_ways == [[], [], []]
