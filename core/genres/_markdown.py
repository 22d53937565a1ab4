"""Markdown, and wiki text with its `== headings ==`. It reads as its rendering does, without the code."""

import re
from collections.abc import Iterator
from functools import cache
from html import unescape
from typing import TYPE_CHECKING

import numpy as np

from beamsum.core.genres._genre import Genre, between, has_a_sign, in_own_voice, with_full_stop
from beamsum.core.genres._markdown_source import LINE_BREAK, LINE_END, find_in_source
from beamsum.core.matrices import Graph
from beamsum.core.numerics import Bools, Floats
from beamsum.core.text import DEPENDENT, FRAGMENT, HEADING, STANDS_ALONE, Layout, Passage

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_WIKI_HEADING = re.compile(r"(?<!\S)(={2,6}) ?([^\sa-z=][^=\n]{0,100}?) ?\1(?!\S)")
# Each sign is looked for only in a text that has its key, since searching is slow.
_SIGNS = {
    "```": re.compile(r"^ {0,3}```", re.MULTILINE),
    "~~~": re.compile(r"^~~~\w*\r?$", re.MULTILINE),
    "# ": re.compile(r"^#{1,6} +[^\s\d]", re.MULTILINE),
    "](": re.compile(r"\]\((?:\w+:|[./#]|[\w-]+[./])"),
    "]: ": re.compile(r"^\[[^\]\n]+\]: +\S+[./]", re.MULTILINE),
    "|": re.compile(r"^[ \t|:]*-{2,}[ \t:]*\|[ \t|:-]*\r?$|^\|[ :]*-+[ :]*\|", re.MULTILINE),
    "==": _WIKI_HEADING,
    "===": re.compile(r"\w\r?\n={3,}\r?$", re.MULTILINE),
    "**": re.compile(r"(?<![\w*])\*\*\w[^*\n]{0,200}(?<=\S)\*\*(?![\w*])"),
}
_FRONT_MATTER = re.compile(r"\A\ufeff?(---|\+\+\+)\r?\n.*?\n\1\r?$", re.DOTALL | re.MULTILINE)
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|pre)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL)
_LEFT_OVER = re.compile(r"\[\^\w+\]:?|^\[[ xX]\] |^\[![A-Z]+\]|'{3,}")  # footnotes, tasks, alerts, wiki bold
_ADDRESS = re.compile(r"https?://(?:www\.)?([\w.-]*\w)(?:[^\s<>()]*[^\s<>().,;:])?")  # reads as its host
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_ABOUT_ITSELF = re.compile(
    r"This (?:is an?|project|library|package|module|tool|plugin|crate|repo(?:sitory)?|page|document|guide)\b"
)
_FEWEST_WORDS = 5
_UNASKED_ROW = 0.3  # a factor for its score
_ANSWERS_FROM = 0.5  # a row's nearness to the query, as a share of the nearest sentence's


def is_markdown(text: str) -> bool:
    return has_a_sign(text, _SIGNS)


def _passages(text: str) -> Iterator[Passage]:
    front_matter = _FRONT_MATTER.match(text)
    start = front_matter.end() if front_matter else int(text.startswith("\ufeff"))
    for heading in () if "```" in text else _WIKI_HEADING.finditer(text, start):
        yield from _blocks(text, start, heading.start())
        yield Passage([heading.span(2)], grade=HEADING)
        start = heading.end()
    yield from _blocks(text, start, len(text))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import

    # Without `text_join`, each piece of text is spelled as in the source, and so can be found there.
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")


def _blocks(text: str, start: int, end: int) -> Iterator[Passage]:
    """Parses a part of the text. The parser gives each block's lines, and no finer place."""
    line_starts = [start, *(found.end() for found in LINE_END.finditer(text, start, end)), end]
    header: list[str] = []
    cells: list[str] = []
    opening, lines = "", (start, end)
    for token in _parser().parse(text[start:end]):
        if token.map:
            lines = line_starts[token.map[0]], line_starts[token.map[1]]
        if token.type == "inline" and opening in ("th_open", "td_open"):
            (header if opening == "th_open" else cells).append(_plain(token))
        elif token.type == "inline":
            grade = HEADING if opening == "heading_open" or _is_only_links(token) else None
            spans, past_marks = find_in_source(token, text, *lines)
            yield Passage(spans, grade=grade, is_one_block=True, past_marks=past_marks)
        elif token.type == "tr_close" and any(cells):
            yield Passage([lines], grade=STANDS_ALONE, wording=_row(header, cells))
        elif token.type == "html_block":
            yield Passage(list(between(_TAG, text, *lines)))
        elif token.type == "table_close":
            header = []
        opening, cells = token.type, [] if token.type == "tr_close" else cells


def _plain(inline: "Token") -> str:
    shown = ("text", "text_special", "code_inline")
    return "".join(token.content for token in inline.children or () if token.type in shown).strip()


def _is_only_links(inline: "Token") -> bool:
    """Tells a menu, or an entry of a table of contents."""
    depth = 0
    for token in inline.children or ():
        depth += {"link_open": 1, "link_close": -1}.get(token.type, 0)
        if not depth and token.type in ("text", "code_inline") and any(map(str.isalnum, token.content)):
            return False
    return True


def _row(header: list[str], cells: list[str]) -> str:
    """Words a table's row so that it stands alone: "Plan: Free; Rate limit: 10"."""
    named = zip(header, cells, strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)


def _tidied(sentence: str, language: str) -> str:
    text = LINE_BREAK.sub(" ", _LEFT_OVER.sub("", sentence))
    text = unescape(_WIKI_LINK.sub(r"\1", _ADDRESS.sub(r"\1", text))).strip()
    return with_full_stop(text)


def _graded(sentence: str, words: int, grade: int) -> int:
    """A project's name, or a name from its code, may open a sentence in lower case."""
    opens_with_a_name = grade == FRAGMENT and sentence[0].islower() and sentence.endswith(".")
    if (opens_with_a_name and words >= _FEWEST_WORDS) or (
        grade == DEPENDENT and _ABOUT_ITSELF.match(sentence)
    ):
        return STANDS_ALONE
    return in_own_voice(sentence, words, grade)


def _table_rows(graph: Graph) -> Bools:
    spans = [(each.document.text, span) for each in graph.articles for span in each.spans.tolist()]
    return np.array([text.find("|", start, end) >= 0 for text, (start, end) in spans])


def _weigh(graph: Graph) -> Floats:
    """Tables hold details, which matter only to someone who asks."""
    return np.where(_table_rows(graph) & (graph.query is None), _UNASKED_ROW, 1.0)


def _must_tell(graph: Graph) -> list[Bools]:
    """The row that best answers the query. Rows are short and alike, so the search would pass it over."""
    relevance = graph.relevance()
    if relevance is None:
        return []
    of_rows = relevance * _table_rows(graph)
    return [(of_rows == of_rows.max()) & (of_rows >= _ANSWERS_FROM)]


MARKDOWN_LAYOUT = Layout(_passages, _tidied, _graded)
MARKDOWN = Genre(name="markdown", layout=MARKDOWN_LAYOUT, weigh=_weigh, must_tell=_must_tell)
