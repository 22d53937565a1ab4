"""The manual's examples print what it shows, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/*.md")])
EXAMPLE = re.compile(r"```python\n((?:(?!```).)*)```\n\n```text\n(.*?)```", re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", ["api.md", "summarize.md", "writer.md"])
def test_examples_print_what_the_page_shows(name, capsys):
    text = text_of(ROOT / "docs" / name)
    examples = EXAMPLE.findall(text)
    assert len(examples) == text.count("```text") > 0
    for code, printed in examples:
        exec(code, {"__name__": "__main__"})
        assert capsys.readouterr().out == printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_opens_with_what_the_command_prints(beamsum, monkeypatch):
    command, printed = re.search(r"\$ beamsum (.*)\n([^`]*)```", text_of(ROOT / "README.md")).groups()
    monkeypatch.chdir(ROOT)
    assert beamsum(*command.split()).stdout.split() == printed.split()
