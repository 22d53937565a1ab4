"""The code of docs/etl.md."""

from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "etl.md"


def recipe(heading):
    """The first Python block under a heading."""
    section = PAGE.read_text(encoding="utf-8").split(f"\n## {heading}\n")[1]
    return section.split("```python\n")[1].split("```")[0]
