"""The list of feeds, as feed readers and editors save it. The lists are invented, and nothing is fetched."""

import pytest

from beamsum.core.inputs import DataError
from beamsum.pipelines.fetching import read_feed_list

POST, CANAL = "https://post.example/rss", "https://canal.example/?feed=atom&copy=1"
LINES = f"# Café desk\n\n  {POST}#top  # the harbour\n{CANAL}\n"
OPML = f"""<?xml version="1.0" encoding="ENCODING"?>
<opml version="1.0"><head><title>Subscriptions</title></head><body>
  <outline text="Café">
    <outline title="Sea"><outline type="rss" text="Harbour Post" xmlUrl="{POST}" htmlUrl="a"/></outline>
  </outline>
  <outline text="Canal  News" xmlurl=" {CANAL.replace("&", "&amp;")} "/>
  <outline text="Gone" isComment="true"><outline xmlUrl="https://gone.example/"/></outline>
  <outline text="Daily"><outline text="Again" xmlUrl="{POST}"/></outline>
</body></opml>
"""
LISTED = [(POST, "Harbour Post", ("Café", "Sea", "Daily")), (CANAL, "Canal News", ())]


@pytest.fixture
def read(save):
    def run(data):
        feeds = read_feed_list(str(save(data.encode() if isinstance(data, str) else data, "feeds")))
        return [(feed.url.url if feed.url else feed.place, feed.title, feed.folders) for feed in feeds]

    return run


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_means_the_same_however_it_is_saved(read, encoding, line_end):
    def saved(text):
        return text.replace("ENCODING", encoding).replace("\n", line_end).encode(encoding)

    assert read(saved(OPML)) == LISTED
    assert read(saved(LINES)) == [(POST, "", ()), (CANAL, "", ())]


def test_opml_in_an_encoding_of_several_bytes(read):
    data = OPML.replace("ENCODING", "Shift_JIS").replace("Café", "港の話題").encode("shift_jis")
    assert read(data)[0][2] == ("港の話題", "Sea", "Daily")


def test_the_usual_faults_of_exports_are_forgiven(read):
    sloppy = OPML.replace("ENCODING", "UTF-8").replace("&amp;", "&").replace("é", "&eacute;")
    assert read("\n" + sloppy.replace("Harbour Post", "Harbour&nbsp;Post")) == LISTED


@pytest.mark.parametrize(
    "line",
    [
        f"\ufeff{POST}",
        f"feed:{POST}",
        f'"{POST}"',
        f'{POST} "~Harbour Post" local',
        f"{POST}\tHarbour Post",
        "HTTPS://Post.Example/rss",
    ],
)
def test_ways_to_write_a_line(read, line):
    assert read(f"{CANAL}\n{line}\n{POST}") == [(CANAL, "", ()), (POST, "", ())]


def test_a_line_that_is_no_address_is_named_by_its_number_as_it_may_hold_a_password(read):
    assert read(f"{POST}\n\nann:hush@post.example/rss")[1] == ("line 3 of the list", "", ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no feed"),
        ("post.example/rss", "lists no feed"),
        ("<rss><channel><title>A feed, not a list</title></channel></rss>", "lists no feed"),
        ("\n\n<opml><body>\n<outline></body></opml>", "not valid OPML: mismatched tag: line 4"),
    ],
)
def test_a_list_that_cannot_be_used_says_why(read, text, cause):
    with pytest.raises(DataError, match=cause):
        read(text)


def test_folders_reach_the_records_and_a_new_password_repeats_nothing(site, desk):
    feed = site.serve("/json", '{"items": [{"id": "1", "content_text": "The ferry stopped."}]}')
    for password in ("old", "new"):
        outline = f'<outline text="Post" xmlUrl="{feed.replace("://", f"://ann:{password}@")}"/>'
        assert desk.fetch(f'<opml><body><outline text="Sea">{outline}</outline></body></opml>').status == 0
    assert [(one["folder"], one["source"], one["feed"]) for one in desk.records] == [
        (["Sea"], "Post", "Post")
    ]
