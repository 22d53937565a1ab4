"""`--config FILE`, with invented files."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from fetch_support import FERRY
from site_support import Entry

DESK = """
page-title = "Café briefing"
mail_to = ["ann@desk.example", "bo@desk.example"]
full-text = true
top = 5

[fetch]
feeds = "feeds.txt"
output = "feeds"

[digest]
input = "feeds"
output = "digests/night"
top = 7

[roundup]
digests = "digests"
output = "week"

[[sections]]
name = "Boats"
include = ["ferry"]
"""
PLACES = ["--input", "in", "--output", "out"]


@pytest.fixture
def config(save):
    return lambda text: save(text.encode() if isinstance(text, str) else text, "desk/desk.toml")


@pytest.fixture
def given(beamsum, config, monkeypatch):
    """Gives what a command is run with: its flags, and Beam's as `beam`."""

    def run(text, command, *flags):
        calls = []
        monkeypatch.setattr("beamsum.pipelines._cli._function_of", lambda _: lambda *call: calls.append(call))
        result = beamsum(command, *flags, "--config", config(text))
        assert (result.status, result.stderr) == (0, "")
        [(args, beam_args)] = calls
        args.beam = beam_args
        return args

    return run


def test_one_file_serves_fetch_digest_and_roundup_from_any_folder(
    beamsum, config, site, tmp_path, monkeypatch
):
    path = config(DESK)
    fair = Entry("2", "Fair opens", "The spring fair opened in the market square.", FERRY.published)
    (path.parent / "feeds.txt").write_text(site.feed("/rss", "Harbour Post", [FERRY, fair]))
    monkeypatch.chdir(tmp_path)
    for command in ("fetch", "digest", "roundup"):
        result = beamsum(command, "--config", "desk/desk.toml")
        assert result.status == 0, result.stderr
    assert len(site.asked("/ferry")) == 1
    for edition in ("digests/night", "week"):
        assert "Café briefing" in (path.parent / edition / "digest.html").read_text(encoding="utf-8")
    shards = (path.parent / "digests/night/summaries").iterdir()
    rows = [json.loads(line) for shard in shards for line in shard.read_bytes().splitlines()]
    assert sorted(row["sections"] for row in rows) == [[], ["Boats"]]


def test_the_command_line_outranks_the_commands_table_and_that_the_top(given):
    assert given(DESK, "roundup").top == 5
    assert given(DESK, "digest").top == 7
    assert given(DESK, "digest", "--top", "9").top == given(DESK, "digest", "--top=9").top == 9
    assert given(DESK, "digest", "--top", "20").top == 20  # the default


def test_a_list_is_replaced_and_not_added_to(given):
    assert given(DESK, "digest").mail_to == ["ann@desk.example", "bo@desk.example"]
    args = given(DESK, "digest", "--mail-to", "cy@desk.example", "--input", "a", "--input", "b")
    assert (args.mail_to, args.input) == (["cy@desk.example"], ["a", "b"])
    assert not given("mute = ['golf']\n[digest]\nmute = []", "digest", *PLACES).mute


def test_a_flag_replaces_its_alternatives_too(given):
    text = "max-words = 40\nquery = 'ferry'"
    args = given(text, "summarize", *PLACES, "--ratio", "20%", "--queries", "q")
    assert (args.max_words, args.ratio, args.query, args.queries) == (None, 0.2, None, "q")
    args = given(text, "evaluate", "--summaries", "s", "--references", "r", "--max-bytes", "665")
    assert (args.max_words, args.max_bytes) == (None, 665)


def test_a_tokenizer_goes_with_its_budget(given):
    text = "max-tokens = 50\ntokenizer = 'tokenizer.json'"
    args = given(text, "summarize", *PLACES, "--max-words", "5")
    assert (args.max_words, args.max_tokens, args.tokenizer) == (5, None, None)
    args = given(text, "summarize", *PLACES, "--max-tokens", "5")
    assert args.max_tokens == 5 and args.tokenizer.endswith("tokenizer.json")


def test_each_kind_of_value(given):
    text = """
        since = 2026-03-01
        until = 2026-03-02T07:00:00+01:00
        max-rejects = "20%"
        story_similarity = 0.4
        page-title = "--top = 100%"
        method-option = { alpha = 0.5 }
        keep = "desk"
        overwrite = true
        index = true
        [digest]
        index = false
    """
    args = given(text, "digest", *PLACES)
    assert (args.since, args.until) == ("2026-03-01T00:00:00Z", "2026-03-02T06:00:00Z")
    assert (args.max_rejects, args.story_similarity, args.page_title) == (0.2, 0.4, "--top = 100%")
    assert (args.method_options, args.keep) == ([("alpha", "0.5")], ["desk"])
    assert (args.overwrite, args.index, args.sections) == (True, False, None)


def test_sections_are_passed_on_as_written(given):
    assert given(DESK, "digest").sections == [{"name": "Boats", "include": ["ferry"]}]


def test_report_takes_its_folder_from_the_command_line(given):
    args = given(DESK, "report", "night")
    assert (args.folder, args.top) == ("night", 5)


def test_only_the_files_relative_paths_start_from_its_folder(given, tmp_path):
    text = f"input = ['a/*.rss', '~/b', 's3://desk/c', '{tmp_path}/d']\nstop-words = 'e'\nquery = 'f'"
    args = given(text, "summarize", "--output", "out")
    desk = tmp_path / "desk"
    assert args.input == [str(desk / "a/*.rss"), str(Path.home() / "b"), "s3://desk/c", f"{tmp_path}/d"]
    assert (args.stop_words, args.query, args.output) == ([str(desk / "e")], "f", "out")


def test_beams_options_reach_every_command_but_fetch(given):
    text = """
        runner = "FlinkRunner"
        job-name = "night"
        experiments = ["a", "b"]
        save_main_session = true
        streaming = false
        [beam]
        object_reuse = true
    """
    rest = ["--job_name=night", "--save_main_session", "--object_reuse=true"]
    assert sorted(given(text, "digest", *PLACES).beam) == sorted(
        ["--runner=FlinkRunner", "--experiments=a", "--experiments=b", *rest]
    )
    typed = ["--runner", "SparkRunner", "--experiment=c"]
    assert given(text, "digest", *PLACES, *typed).beam == [*rest, *typed]
    assert given(text, "fetch", "--feeds", "f", "--output", "o").beam == []


@pytest.mark.parametrize(
    "data",
    [
        DESK.encode("utf-8-sig"),
        DESK.replace("\n", "\r\n").encode("utf-8-sig"),
        DESK.replace("\n", "\r\n").encode("utf-16"),
        DESK.replace("\n", "\r").encode(),
        DESK.replace("[digest]", "\ufeff[digest]").encode(),
    ],
    ids=["bom", "notepad", "powershell", "cr", "joined"],
)
def test_a_file_means_the_same_however_it_is_saved(given, data):
    assert given(data, "digest") == given(DESK, "digest")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("page-titel = 'A'", "the key page-titel is unknown. Did you mean page-title?"),
        ("Top = 3", "Did you mean top?"),
        ("fulltext = true", "Did you mean full-text?"),
        ("runer = 'FlinkRunner'", "Did you mean runner?"),
        ("config = 'other.toml'", "the key config is unknown"),
        ("[digets]\ntop = 3", "Did you mean digest?"),
        ("[[section]]\nname = 'A'", "Did you mean sections?"),
        ("[digest]\nprevius = 'a'", "the key digest.previus is unknown. Did you mean previous?"),
        ("[digest]\nfeeds = 'a'", "feeds is a key of fetch, but stands under [digest]"),
        ("[[digest]]\ntop = 3", "digest must be a table"),
        ("page-title = 'A'\npage_title = 'B'", "page-title and page_title are one key"),
        ("top = 0", "top: expected a whole number of at least 1, not '0'"),
        ("[digest]\nformat = 'csv'", "digest.format: invalid choice"),
        ("since = '01/02/2026'", "since: '01/02/2026' is ambiguous"),
        ("overwrite = 'false'", "overwrite: expected true or false"),
        ("page-title = true", "page-title: expected a value"),
        ("page-title = ['A', 'B']", "page-title: expected one value"),
        ("[mute]\nterm = 'golf'", "mute: expected a text"),
        ("num_workers = 'many'", "num_workers: invalid int value"),
        ("previous = ''", "previous: the path is empty"),
        ('previous = "C:\\news"', "single quotes"),
        ('previous = "C:\\Users"', "single quotes"),
        ("top = 3\npage-title = “A”\n", "line 2, column 14); write straight quotes"),
        ("page-title = Morning\n", "put a text in quotes"),
        ("overwrite = True\n", "write true or false"),
        ("top: 3\n", "write key = value"),
        (DESK.encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file(beamsum, config, text, cause):
    path = config(text)
    result = beamsum("digest", *PLACES, "--config", path)
    [message] = result.stderr.splitlines()
    assert result.status == 2 and message.startswith(f"beamsum digest: {path}: ") and cause in message


@pytest.mark.parametrize(
    ("command", "text", "cause"),
    [
        ("digest", "input = 'in'", "required: --output"),
        ("digest", "input = 'in'\noutput = 'out'\n[beam]\nruner = 'A'", "Did you mean --runner?"),
        ("digest", "input = 'in'\noutput = 'out'\nmax-words = 9\nratio = 0.2", "ratio"),
        ("fetch", "[fetch]\nrunner = 'FlinkRunner'", "fetch runs no Beam"),
    ],
)
def test_the_commands_own_checks_hold(beamsum, config, command, text, cause):
    result = beamsum(command, "--config", config(text))
    assert result.status == 2 and cause in result.stderr


def test_a_missing_file_is_wrong_usage(beamsum, tmp_path):
    result = beamsum("fetch", "--config", tmp_path / "absent.toml")
    assert result.status == 2 and "absent.toml: cannot read it: No such file" in result.stderr


def test_a_mistake_in_the_digests_table_does_not_stop_fetching(given):
    assert given(DESK.replace("top = 7", "tpo = 7"), "fetch").full_text


def test_help_is_true_and_neither_it_nor_a_shared_file_imports_beam(config, site):
    path = config(DESK + "[beam]\nrunner = 'FlinkRunner'")
    (path.parent / "feeds.txt").write_text(site.feed("/rss", "Harbour Post", []))
    script = (
        "import sys; from beamsum.pipelines import main\n"
        "for command in ('summarize', 'digest', 'roundup', 'evaluate', 'report', 'fetch'):\n"
        "    assert main([command, '--config', 'absent.toml', '--help']) == 0\n"
        f"assert main(['fetch', '--config', {str(path)!r}]) == 0\n"
        "assert 'apache_beam' not in sys.modules"
    )
    result = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    pages = [" ".join(page.split()) for page in result.stdout.split("usage:")[1:]]
    assert all("--config FILE" in page for page in pages)
    assert ["pass through" in page for page in pages] == [True] * 5 + [False]
