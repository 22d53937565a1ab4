"""`ReadDocuments | Digest | WriteDigest` in a user's own pipeline, on the invented example feeds."""

import json
import re
from dataclasses import replace

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.error_handling import CollectingErrorHandler
from apache_beam.yaml.yaml_transform import expand_pipeline
from digest_support import NEWS, read_lines

from beamsum import transforms
from beamsum.pipelines import main
from beamsum.transforms import Digest, ReadDocuments, WriteDigest

FEEDS = {day: NEWS / f"night-{number}.jsonl" for number, day in ((1, "2025-03-11"), (2, "2025-03-12"))}
FIRST, SECOND = FEEDS


def contents(folder):
    """All of a folder that does not depend on where it is, or on how its rows were dealt into shards."""
    manifest = json.loads((folder / "_manifest.json").read_text().replace(str(folder.parent), "RUNS"))
    tables = {
        table: sorted(map(json.dumps, read_lines(*(folder / table).glob("*.jsonl*"))))
        for table in ("summaries", "state", "seen", "rejects")
    }
    # A link to the night before is relative, so it is longer if that night is in another folder of runs.
    pages = {
        page.name: re.sub(r"\.\./\.\./[^/]+/", "../", page.read_text()) for page in folder.glob("digest.*")
    }
    assert len(pages) == 5 and tables["summaries"] and tables["state"]
    return manifest | dict.fromkeys(["files", "sizes", "started", "seconds"]), tables, pages


@pytest.fixture(scope="module")
def by_command(tmp_path_factory):
    runs = tmp_path_factory.mktemp("command")
    for day, feed in FEEDS.items():
        flags = ["--input", feed, "--until", day, "--previous", runs, "--output", runs / day]
        assert main(["digest", *map(str, flags), "--max-words", "50", "--top", "3"]) == 0
    return runs


@pytest.mark.slow
def test_the_chain_gives_the_commands_folder_and_a_night_can_be_run_again(
    new_pipeline, by_command, tmp_path, caplog
):
    for day in (FIRST, SECOND, SECOND):
        with new_pipeline() as p:
            _ = (
                p
                | ReadDocuments(FEEDS[day], until=day)
                | Digest(previous=tmp_path, max_words=50)
                | WriteDigest(tmp_path / day, top=3, overwrite=True)
            )
        assert contents(tmp_path / day) == contents(by_command / day)
    assert "type hint" not in caplog.text


@pytest.mark.slow
def test_the_chain_in_yaml(new_pipeline, by_command, tmp_path):
    def step(type, **config):
        return {"type": type, "config": config}

    steps = [
        step("ReadDocuments", path=str(FEEDS[SECOND]), until=SECOND),
        step("Digest", previous=str(by_command), max_words=50),
        step("WriteDigest", path=str(tmp_path / SECOND), top=3),
    ]
    providers = [{"include": f"{transforms.__path__[0]}/providers.yaml"}]
    with new_pipeline() as p:
        expand_pipeline(
            p, json.dumps({"pipeline": {"type": "chain", "transforms": steps}, "providers": providers})
        )
    found, expected = contents(tmp_path / SECOND), contents(by_command / SECOND)
    assert found[1:] == expected[1:] and found[0]["counts"] == expected[0]["counts"]


@pytest.mark.slow
def test_stories_from_dicts_go_through_a_users_steps(new_pipeline, by_command, tmp_path):
    records = read_lines(FEEDS[FIRST])
    expected = read_lines(*(by_command / FIRST / "summaries").iterdir())
    with new_pipeline() as p:
        stories = p | beam.Create([*records, records[0]]) | Digest(max_words=50, until=FIRST)
        told = stories | beam.Map(lambda story: (story.rank, story.summary))
        assert_that(told, equal_to([(row["rank"], row["summary"]) for row in expected]))
        _ = (
            stories
            | beam.Filter(lambda story: story.rank > 1)
            | beam.Map(lambda story: replace(story, headline=f"Rank {story.rank} here"))
            | WriteDigest(tmp_path, top=2)
        )
    page = (tmp_path / "digest.md").read_text()
    assert [rank for rank in range(1, 6) if f"Rank {rank} here" in page] == [2, 3]
    assert contents(tmp_path)[0]["reject_reasons"] == {"duplicate_id": 1}


@pytest.mark.slow
def test_a_bad_record_fails_the_night_unless_there_is_a_handler(new_pipeline, tmp_path):
    records = [*read_lines(FEEDS[FIRST])[:2], {"id": "blank", "text": "..."}]
    with pytest.raises(Exception, match=r"empty_text \(id blank\)"), new_pipeline() as p:
        _ = p | beam.Create(records) | Digest()
    with new_pipeline() as p:
        with CollectingErrorHandler() as errors:
            _ = p | beam.Create(records) | Digest(error_handler=errors) | WriteDigest(tmp_path)
        assert_that(errors.output() | beam.Map(lambda reject: reject.id), equal_to(["blank"]))
    assert [reject["id"] for reject in read_lines(*(tmp_path / "rejects").iterdir())] == ["blank"]


@pytest.mark.slow
def test_a_digest_never_goes_on_from_the_folder_that_it_replaces(new_pipeline, by_command):
    for previous, message in ((by_command, "output="), (by_command / SECOND, "same folder")):
        stories = new_pipeline() | ReadDocuments(FEEDS[SECOND]) | Digest(previous=previous)
        with pytest.raises(ValueError, match=message):
            _ = stories | WriteDigest(by_command / SECOND, overwrite=True)


@pytest.mark.slow
def test_write_digest_refuses_rows_that_come_with_no_state(new_pipeline, tmp_path):
    with pytest.raises(ValueError, match="must come from one Digest"):
        _ = new_pipeline() | beam.Create([]) | WriteDigest(tmp_path)
