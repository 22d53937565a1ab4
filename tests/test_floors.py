"""The list of oldest versions that `make test-floors` installs."""

import runpy
from pathlib import Path

import pytest

at_floors = runpy.run_path(str(Path(__file__).parents[1] / "scripts/floors.py"))["at_floors"]


def test_a_floor_replaces_its_pin_and_other_pins_stay():
    dependencies = ["Big_Lib[fast]>=2.1,<3", "unpinned>=0.4"]
    constraints = ["# a==comment", "big-lib==2.9.0", "", "tool==7.0"]
    assert at_floors(dependencies, constraints) == ["big-lib==2.1", "tool==7.0", "unpinned==0.4"]


def test_a_dependency_with_no_floor_is_refused():
    with pytest.raises(SystemExit, match="loose<3 in pyproject"):
        at_floors(["loose<3"], [])
