"""Finds the words of a parsed Markdown paragraph in its source. The parser does not say where they are."""

import re
from typing import TYPE_CHECKING

from beamsum.core.text import Span

if TYPE_CHECKING:
    from markdown_it.token import Token

LINE_END = re.compile(r"\r\n?|\n")
LINE_BREAK = re.compile(r"<br ?/?>")
_LINK_END = re.compile(r"\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])?")
_WORD_OR_SPACE = re.compile(r"\S+| ")


def find_in_source(inline: "Token", text: str, place: int, end: int) -> tuple[list[Span], dict[int, int]]:
    """Gives the `spans` and the `past_marks` of a paragraph's `Passage`."""
    spans: list[Span] = []
    past_marks: dict[int, int] = {}
    opened = ""  # the marks since the last piece of text
    is_struck_out = False
    for token in inline.children or ():
        opened += _opening_mark(token)
        if token.type in ("s_open", "s_close"):
            is_struck_out = token.type == "s_open"
        elif token.type in ("softbreak", "hardbreak") and (found := LINE_END.search(text, place, end)):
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
            if not is_struck_out and (token.type != "html_inline" or LINE_BREAK.match(piece)):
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
