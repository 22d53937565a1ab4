"""Prints constraints.txt with each of beamsum's dependencies at the oldest version that it allows.

`make test-floors` installs from this list, so that the floors in pyproject.toml are tested.
"""

import re
import sys
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
# The others are Beam's, or are not installed with the tests.
_EXTRAS = ("delta", "documents", "tokenizer", "web", "writer")
_FLOOR = re.compile(r"(?P<name>[\w.-]+)(?:\[.*\])?\s*[>=~]=\s*(?P<version>[\w.]+)")


def at_floors(dependencies: list[str], constraints: list[str]) -> list[str]:
    """Pins each dependency to its floor, and keeps the other pins, which are for the tests' own tools."""
    floors = {}
    for dependency in dependencies:
        floor = _FLOOR.match(dependency)
        if not floor:
            sys.exit(f"{dependency} in pyproject.toml needs a floor, such as >=1.2")
        floors[_normalized(floor["name"])] = floor["version"]
    pins = [line.partition("==") for line in constraints if not line.startswith("#")]
    versions = {_normalized(name): version for name, _, version in pins if version} | floors
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


if __name__ == "__main__":
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pinned = (CHECKOUT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    extras = [dependency for name in _EXTRAS for dependency in project["optional-dependencies"][name]]
    print(*at_floors(project["dependencies"] + extras, pinned), sep="\n")
