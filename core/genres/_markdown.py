"""Markdown, and wiki text with its `== headings ==`. It reads as its rendered prose."""

import re
from collections.abc import Iterator
from functools import cache
from html import unescape
from typing import TYPE_CHECKING

import numpy as np

from beamsum.core.genres._genre import Genre, between, has_a_sign, in_own_voice, lazily, with_full_stop
from beamsum.core.numerics import Bools, Floats
from beamsum.core.text import DEPENDENT, FRAGMENT, HEADING, STANDS_ALONE, Graph, Layout, Passage, Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINE_END = lazily(r"\r\n?|\n")
_LINE_BREAK = lazily(r"<br ?/?>")
_LINK_END = lazily(r"\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])?")
_WORD_OR_SPACE = lazily(r"\S+| ")
_WIKI_HEADING = lazily(r"(?<!\S)(={2,6}) ?([^\sa-z=][^=\n]{0,100}?) ?\1(?!\S)")
# Each sign is looked for only in a text that has its key, since searching is slow.
_SIGNS = {
    "```": lazily(r"^ {0,3}```", re.MULTILINE),
    "~~~": lazily(r"^~~~\w*\r?$", re.MULTILINE),
    "# ": lazily(r"^#{1,6} +[^\s\d]", re.MULTILINE),
    "](": lazily(r"\]\((?:\w+:|[./#]|[\w-]+[./])"),
    "]: ": lazily(r"^\[[^\]\n]+\]: +\S+[./]", re.MULTILINE),
    "|": lazily(r"^[ \t|:]*-{2,}[ \t:]*\|[ \t|:-]*\r?$|^\|[ :]*-+[ :]*\|", re.MULTILINE),
    "==": _WIKI_HEADING,
    "===": lazily(r"\w\r?\n={3,}\r?$", re.MULTILINE),
    "**": lazily(r"(?<![\w*])\*\*\w[^*\n]{0,200}(?<=\S)\*\*(?![\w*])"),
}
_FRONT_MATTER = lazily(r"\A\ufeff?(---|\+\+\+)\r?\n.*?\n\1\r?$", re.DOTALL | re.MULTILINE)
_TAG = lazily(r"<!--.*?(?:-->|\Z)|<(script|style|pre)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL)
_LEFT_OVER = lazily(r"\[\^\w+\]:?|^\[[ xX]\] |^\[![A-Z]+\]|'{3,}")  # footnotes, tasks, alerts, wiki bold
_ADDRESS = lazily(r"https?://(?:www\.)?([\w.-]*\w)(?:[^\s<>()]*[^\s<>().,;:])?")  # reads as its host
_WIKI_LINK = lazily(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_ABOUT_ITSELF = lazily(
    r"This (?:is an?|project|library|package|module|tool|plugin|crate|repo(?:sitory)?|page|document|guide)\b"
)
_FEWEST_WORDS = 5
_UNASKED_ROW = 0.3  # a factor for its score
_ANSWERS_FROM = 0.5  # a row's nearness to the query, as a share of the nearest sentence's


def _find_in_source(inline: "Token", text: str, place: int, end: int) -> tuple[list[Span], dict[int, int]]:
    """Gives the `spans` and the `past_marks` of a paragraph's `Passage`."""
    spans: list[Span] = []
    past_marks: dict[int, int] = {}
    opened = ""  # the marks since the last piece of text
    is_struck_out = False
    for token in inline.children or ():
        opened += _opening_mark(token)
        if token.type in ("s_open", "s_close"):
            is_struck_out = token.type == "s_open"
        elif token.type in ("softbreak", "hardbreak") and (found := _LINE_END.search(text, place, end)):
            spans.append(found.span())
            place = found.end()
        elif token.type == "image" and (found := _LINK_END.search(text, place, end)):
            place = found.end()

        for piece in _pieces_of(token):
            if (found_at := text.find(piece, place, end)) < 0:
                continue
            if opened and text.endswith(opened, place, found_at):
                past_marks[found_at] = found_at - len(opened)
            opened, place = "", found_at + len(piece)
            if not is_struck_out and (token.type != "html_inline" or _LINE_BREAK.match(piece)):
                spans.append((place - 1 if token.info == "escape" else found_at, place))

        if (closed_at := _after_closing_mark(token, text, place, end)) > place:
            if spans and past_marks.get(spans[-1][1], spans[-1][1]) == place:
                past_marks[spans[-1][1]] = closed_at
            opened, place = "", closed_at
    return spans, past_marks


def _pieces_of(token: "Token") -> list[str]:
    """How a token is spelled in the source. Code is cut at spaces, since a line end may stand for one."""
    if token.type == "text_special":
        return [token.markup]
    if token.type == "code_inline":
        return _WORD_OR_SPACE.findall(token.content)
    return [token.content] if token.type in ("text", "html_inline") and token.content else []


def _opening_mark(token: "Token") -> str:
    if token.type == "link_open":
        return "<" if token.markup == "autolink" else "["
    return token.markup if token.type in ("em_open", "strong_open", "code_inline") else ""


def _after_closing_mark(token: "Token", text: str, place: int, end: int) -> int:
    """Where the token's closing mark ends, or `place` if it has none."""
    if token.type == "link_close" and token.markup != "autolink":
        found = _LINK_END.search(text, place, end)
        return found.end() if found else place
    if token.type in ("link_close", "em_close", "strong_close", "code_inline"):
        mark = ">" if token.type == "link_close" else token.markup
        return place + len(mark) if text.startswith(mark, place, end) else place
    return place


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
    line_starts = [start, *(found.end() for found in _LINE_END.finditer(text, start, end)), end]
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
            spans, past_marks = _find_in_source(token, text, *lines)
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
    text = _LINE_BREAK.sub(" ", _LEFT_OVER.sub("", sentence))
    text = unescape(_WIKI_LINK.sub(r"\1", _ADDRESS.sub(r"\1", text))).strip()
    return with_full_stop(text)


def _graded(sentence: str, words: int, grade: int) -> int:
    """A project's name, or a name from its code, may open a sentence in lower case."""
    opens_with_a_name = grade == FRAGMENT and sentence[0].islower() and sentence.endswith(".")
    is_about_itself = grade == DEPENDENT and _ABOUT_ITSELF.match(sentence)
    if (opens_with_a_name and words >= _FEWEST_WORDS) or is_about_itself:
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
