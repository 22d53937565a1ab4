"""What a feed's entries mean: their text, address, dates and identity. All texts are invented."""

import base64
import json
from html import escape
from itertools import permutations

import pytest
from reading_support import Reading

NEWS = "The lock at Wend is shut. Barges must wait."
SITE = "https://canal.example/"
NAMESPACES = (
    'xmlns:media="http://search.yahoo.com/mrss/" xmlns:m="http://search.yahoo.com/mrss/" '
    'xmlns:a10="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:dcterms="http://purl.org/dc/terms/"'
)
CAPTION = "A heron stands on the towpath beside the lock, in the mist of an autumn morning long ago."


def rss(*items, head=f"<title>Canal News</title><link>{SITE}</link>"):
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0" {NAMESPACES}><channel>{head}{entries}</channel></rss>'


def atom(entry, head="<title>Canal News</title>", attributes=""):
    root = f'<feed xmlns="http://www.w3.org/2005/Atom" {NAMESPACES} {attributes}>'
    return f"{root}{head}<entry>{entry}</entry></feed>"


def json_feed(*items, **feed):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", **feed, "items": items})


def item(title="Lock shut", text=NEWS, more=""):
    return f"<title>{title}</title><description>{escape(text)}</description>{more}"


@pytest.fixture
def read(save):
    def documents(feed):
        reading = Reading(save(feed.encode(), "saved"))
        assert not reading.rejects
        return reading.documents

    return documents


@pytest.mark.parametrize("flaw", ["", "<category>R&D</category><br>"])
@pytest.mark.parametrize(
    "other",
    [
        f"<media:description>{CAPTION}</media:description><media:title>A heron</media:title>",
        f'<m:content url="a"><m:title>Bird</m:title><m:description>{CAPTION}</m:description></m:content>',
        f"<media:group><media:description><![CDATA[<p>{CAPTION}</p>]]></media:description></media:group>",
        f"<photo><title>A heron</title><description>{CAPTION}</description><link>{SITE}p</link></photo>",
    ],
)
def test_a_photo_lends_nothing_to_its_article(read, other, flaw):
    for document in read(rss(flaw + other + item(), item() + other + flaw)):
        assert (document.title, document.text, document.url) == ("Lock shut", NEWS, None)


def test_a_description_is_the_text_of_a_video_but_not_of_a_photo(read):
    def entry(kind):
        media = f'<media:content url="a" type="{kind}"/><media:description>{CAPTION}</media:description>'
        return atom(f"<title>Lock shut</title><media:group>{media}</media:group>")

    assert [read(entry(kind))[0].text for kind in ("video/mp4", "image/png")] == [CAPTION, "Lock shut"]


def test_a_source_changes_nothing_in_the_entry(read):
    source = f'<source><id>o</id><title>O</title><link href="{SITE}"/><updated>2001-01-01</updated></source>'
    [document] = read(atom(f"{source}<id>own</id><title>The &lt;b&gt; tag &amp;amp; you</title>"))
    assert (document.id, document.title, document.source) == ("own", "The <b> tag &amp; you", "Canal News")
    assert (document.url, document.updated) == (None, None)


def test_base64_files_are_not_text(read):
    picture = base64.b64encode(b"\x89PNG" + bytes(range(256))).decode()
    for feed in (
        atom(f'<summary>{NEWS}</summary><content type="image/png">{picture}</content>'),
        rss(item(text=f'<img src="data:image/png;base64,{picture}">{NEWS}')),
        json_feed({"content_text": f"{NEWS}\n![lock](data:image/png;base64,{picture})"}),
    ):
        assert read(feed)[0].text == NEWS


@pytest.mark.parametrize(
    ("feed", "path"),
    [
        (rss(item(more="<link>/locks/wend</link>")), "locks/wend"),
        (rss(item(more="<link>//canal.example/wend</link>")), "wend"),
        (rss(item(more=f"<guid>{SITE}wend</guid><link/>")), "wend"),
        (rss(item(more="<guid>/wend</guid>")), "wend"),
        (rss(item(more="<guid>77</guid><link>wend</link>")), "wend"),
        (rss(item(more="<guid>77</guid>")), None),
        (rss(item(more=f'<guid isPermaLink="false">{SITE}?p=77</guid>')), None),
        (
            atom('<title>A</title><link href="../wend"/>', f'<link rel="self" href="{SITE}a/b/feed"/>'),
            "a/wend",
        ),
        (atom('<title>A</title><link href="wend"/>', attributes=f'xml:base="{SITE}locks/"'), "locks/wend"),
        (atom("<title>A</title><id>77</id>", attributes=f'xml:base="{SITE}"'), None),
        (atom("<title>A</title><id>tag:canal.example,2026:77</id>"), None),
        (json_feed({"title": "A", "url": "/wend"}, home_page_url=SITE), "wend"),
    ],
)
def test_the_url_is_a_whole_address_or_missing(read, feed, path):
    assert read(feed)[0].url == (path and SITE + path)


@pytest.mark.parametrize("tag", ["a10:updated", "dcterms:modified", "dc:modified"])
@pytest.mark.parametrize("published", ["pubDate", "dc:date"])
def test_rss_has_a_time_of_update_too(read, tag, published):
    [document] = read(rss(item(more=f"<{tag}>2026-04-03</{tag}><{published}>2026-04-02</{published}>")))
    assert (document.published, document.updated) == ("2026-04-02T00:00:00Z", "2026-04-03T00:00:00Z")


@pytest.mark.parametrize(
    ("feed", "source"),
    [
        (rss(item(), head=f"<title> </title><link>{SITE}</link>"), SITE),
        (rss(item(), head=f'<a10:link rel="self" href="{SITE}rss"/>'), "canal.example"),
        (atom("<title>A</title>", "<id>urn:canal</id>"), "urn:canal"),
        (rss(item(more=f"<link>{SITE}wend</link>"), head=""), "canal.example"),
        (rss(item(), head=""), "saved"),
        (json_feed({"title": "A"}, feed_url=f"{SITE}json"), "canal.example"),
    ],
)
def test_a_feed_without_a_title_is_still_named(read, feed, source):
    assert read(feed)[0].source == source


TITLE_LINK = f'<a href="{SITE}wend">Wend lock shuts</a>'
SITE_LINK = '<a rel="nofollow" href="https://canal.example">The Canal</a>'


@pytest.mark.parametrize(
    "footer",
    [
        f"<p>The post {TITLE_LINK} first appeared on {SITE_LINK}.</p>",
        f"<p>Artikkeli {TITLE_LINK} julkaistiin ensimmäisen kerran {SITE_LINK}.</p>",
        f"<p>{TITLE_LINK} yazısı ilk önce {SITE_LINK} üzerinde ortaya çıktı.</p>",
        f' <a href="{SITE}wend#more-7">Weiterlesen →</a>'
        f"<p>Der Beitrag {TITLE_LINK} erschien zuerst auf {SITE_LINK}.</p>",
        " The post Lock shut appeared first on Canal News.",
        "<p>The post Lock&nbsp;shut appeared first on&nbsp;Canal News.</p>",
        "<p>L’article Lock shut est apparu en premier sur Canal News.</p>",
        f'<p><a href="{SITE}wend">Continue reading Lock shut</a></p>',
    ],
)
def test_footers_are_left_out(read, footer):
    link = f"<link>{SITE}wend?utm_source=rss</link>"
    assert read(rss(item(text=NEWS + footer, more=link)))[0].text == NEWS


@pytest.mark.parametrize(
    ("ending", "text"),
    [
        ("The post office row appeared first on Canal News.", None),
        ("Lock shut signs went up, the keeper told Canal News.", None),
        (f'Tolls are listed <a href="{SITE}wend">here</a>', "Tolls are listed here"),
        (
            f'<a href="{SITE}tolls">Tolls rise</a> in May, {SITE_LINK} hears.',
            "Tolls rise in May, The Canal hears.",
        ),
        ("The post van sank. The post Lock shut appeared first on Canal News.", "The post van sank."),
    ],
)
def test_news_that_resembles_a_footer_stays(read, ending, text):
    [document] = read(rss(item(text=f"<p>{NEWS}</p><p>{ending}</p>", more=f"<link>{SITE}wend</link>")))
    assert document.text == f"{NEWS}\n\n{text or ending}"


@pytest.mark.parametrize(
    "shared", ["<guid>n</guid>", f"<link>{SITE}notices</link>", f"<guid>n</guid><link>{SITE}{{}}</link>"]
)
def test_articles_that_share_an_id_get_lasting_ids_of_their_own(read, shared):
    items = [item(f"Lock {n} shut", f"Lock {n} leaks.", shared.format(n)) for n in range(3)]
    ids = {document.title: document.id for document in read(rss(*items))}
    assert len(set(ids.values())) == 3
    corrected = item("Lock 0 shut", "Lock 0 is sound.", shared.format(0))
    for later in (*permutations(items), items[1:], [corrected, *items[1:]], [*items, corrected]):
        assert all(document.id == ids[document.title] for document in read(rss(*later)))


def test_versions_and_ordinary_entries_keep_their_ids(read):
    guid = "<guid>n</guid>"
    versions = [item(more=guid), item("Wend lock shut", more=guid), item(text="It is open.", more=guid)]
    assert [document.id for document in read(rss(*versions, item(more="<guid>o</guid>")))] == list("nnno")


def test_untitled_items_that_share_an_id_differ_by_their_text(read):
    items = [{"id": 7, "content_text": text} for text in ("Lock shut.", "Tolls rise.", "Lock shut.")]
    first, second, third = (document.id for document in read(json_feed(*items)))
    assert first == third != second


def declared(label, text):
    return (f'<?xml version="1.0" encoding="{label}"?>' if label else "") + rss(item(text=text))


RUSSIAN = "Шлюз закрыт на ремонт до весны, и баржи будут ждать у причала."


@pytest.mark.parametrize(
    ("label", "actual", "text"),
    [
        ("utf-16", "utf-8", "L’écluse est fermée."),
        ("utf-16", "utf-8", "L’écluse est fermée.."),  # an even and an odd number of bytes
        ("iso-8859-1", "utf-8", "L’écluse est fermée."),
        ("windows-1251", "utf-8", RUSSIAN),
        ("no-such-thing", "utf-8", RUSSIAN),
        ("hex", "utf-8", RUSSIAN),
        ("utf-8", "cp1252", "L’écluse est fermée."),
        (None, "cp1252", "It’s shut."),
        ("utf-8", "cp1251", RUSSIAN),
        ("utf-8", "cp1252", "The lock cost £30,000, and the gate £15,000."),
        ("utf-8", "gbk", "船闸关闭到春天，驳船将在码头等待。"),
    ],
)
def test_a_wrongly_declared_feed_is_read_with_a_warning(save, label, actual, text):
    reading = Reading(save(declared(label, text).encode(actual), "a.rss"))
    [warning] = reading.tally.warnings
    assert reading.documents[0].text == text
    assert "a.rss: the feed declares" in warning and warning.endswith(f"read as {actual}")


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("windows-874", "ประตูน้ำปิดซ่อม…"),
        ("koi8-r", RUSSIAN),
        ("gbk", "船闸关闭。"),
        ("iso-8859-2", "Śluza stoi."),
    ],
)
def test_a_declared_encoding_is_followed(save, label, text):
    reading = Reading(save(declared(label, text).encode(label.replace("windows-", "cp")), "a.rss"))
    assert reading.documents[0].text == text
    assert label == "windows-874" or not reading.tally.warnings


def test_a_stray_byte_costs_one_character(save):
    reading = Reading(save(declared("utf-8", "L’écluse ~ est fermée.").encode().replace(b"~", b"\x92"), "a"))
    assert reading.documents[0].text == "L’écluse \ufffd est fermée."
    assert "U+FFFD stands for 1 of them" in reading.tally.warnings[0]


def test_the_users_encoding_serves_a_feed_that_declares_none(save):
    path = save(declared(None, "Śluza zamknięta.").encode("cp1250"), "a.rss")
    assert Reading(path, encoding="cp1250").documents[0].text == "Śluza zamknięta."


@pytest.mark.parametrize(
    "content",
    [
        declared("utf-16", NEWS)[:-12],
        rss(item(), "<description><![CDATA[A feed ends in </rss> and").removesuffix(
            "</item></channel></rss>"
        ),
        '<error xmlns:a="http://www.w3.org/2005/Atom"><title>Not found</title></error>',
    ],
)
def test_a_part_of_a_feed_or_an_error_is_a_reject_without_a_warning(save, content):
    reading = Reading(save(content.encode(), "a.rss"))
    assert [reject.reason for reject in reading.rejects] == ["bad_feed"]
    assert not reading.documents and not reading.tally.warnings


def test_a_feed_is_read_under_any_name_and_a_page_about_feeds_is_not(save, tmp_path):
    names = ["canal.md.2026-04-02", "index.html", "news.sh", "a.log", "a.py", "a.csv", "a.parquet", "a.jsonl"]
    for name in names:
        save(f'<?xml version="1.0"?>\n<!-- <b>saved</b> -->\n{rss(item())}'.encode(), f"xml/{name}")
        save(json_feed({"content_text": NEWS}).encode(), f"json/{name}")
    save(f"<h1>Notes</h1>\n{rss(item())}".encode(), "README.md")
    reading = Reading(tmp_path)
    assert [document.text for document in reading.documents] == [NEWS] * 2 * len(names)
    assert "1 in all" in reading.tally.warnings[0] and "README.md" in reading.tally.warnings[0]
