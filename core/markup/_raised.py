"""Superscripts and subscripts as plain text that means the same: 10⁶, 1st, CO2, and no footnote marks.

What one means depends on the text around it. So its ends are marked in the tree, and it is spelled once the
tree has become text.
"""

import re
from typing import Any

from beamsum.core.markup._select import select

HAS_RAISED = re.compile(r"<su[pb][\s>]", re.IGNORECASE)

_SUP, _SUB, _END = "\ufdd0", "\ufdd1", "\ufdd2"  # Unicode reserves these for a program's own use
_MARKS = re.compile(f"[{_SUP}{_SUB}{_END}]")
_INNERMOST = re.compile(f"([{_SUP}{_SUB}])([^{_SUP}{_SUB}{_END}]*){_END}")
_DEEPEST = 3  # levels of nesting that are spelled
_CONTEXT = 16  # characters before a superscript that decide its meaning
_LONGEST = 12  # characters; a longer superscript is small print
_PLAIN = "0123456789+-−–=()"
_RAISE, _LOWER = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾"), str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_LINK = 'x-a[href*="#"]'  # html_to_text renames <a>
_FOOTNOTE = f'{_LINK} > sup, sup > {_LINK}, sup > * > {_LINK}, sup.reference, sup.fn, sup[class*="footnote"]'
_NOTE = re.compile(r"(\[[^\[\]]*\][, ]*)+|[*†‡§]+|[,–( )]+")  # or what stood between linked marks
_NOTE_NUMBERS = re.compile(r"\(?(\d{1,3}|[a-z])([,–-] ?\d{1,3})*\)?")
_AFTER_CLAUSE = re.compile(r"""[.,;:!?"”’»。，、！？」][)\]]?\Z""")
_AFTER_PRICE = re.compile(r"[$€£] ?\d[\d,]*\.?\Z")  # its cents may be raised
_ENDING = re.compile(r"[^\W\d_]{2,}\.?|[aeoèéºªrd]\.?|-[^\W\d_]+")  # 1st, 2e, Mme, 1o, 5-й
_SIGNS = {"TM": "™", "SM": "℠"}


def footnote_links(body: Any) -> list[Any]:
    """Lists the superscripts that lead to a note."""
    return [mark for mark in select(body, _FOOTNOTE) if _NOTE_NUMBERS.fullmatch(mark.text.strip())]


def mark_raised(tree: Any) -> None:
    """Marks both ends of each superscript and subscript, for `spell_raised`."""
    for element in select(tree.body, "sup, sub"):
        if element.first_child is not None:
            start = tree.create_text_node(_SUP if element.tag == "sup" else _SUB)
            element.insert_before(start, element.first_child)
            element.append_child(tree.create_text_node(_END))


def spell_raised(text: str) -> str:
    """Replaces each marked stretch by its plain spelling."""
    for _ in range(_DEEPEST):
        text = _INNERMOST.sub(_spell, text)
    return _MARKS.sub("", text)


def _spell(match: re.Match[str]) -> str:
    inner = match[2].strip()
    before = match.string[max(match.start() - _CONTEXT, 0) : match.start()]
    if not inner:
        return match[2]
    if len(inner) > _LONGEST and not _NOTE.fullmatch(inner):
        return f" {match[2].lstrip()}" if before[-1:].strip() else match[2]
    after = match.string[match.end() : match.end() + 1]
    spelled = _superscript(inner, before) if match[1] == _SUP else _subscript(inner, before, after)
    return match[2].replace(inner, spelled, 1) if spelled or after.isalnum() else ""


def _superscript(text: str, before: str) -> str:
    is_ending = bool(_ENDING.fullmatch(text))
    follows_clause = _AFTER_CLAUSE.search(before) and not _AFTER_PRICE.search(before)
    is_ordinal = is_ending and before[-2:-1].isdigit() and text in ("o", "a")  # as in Spanish "1.o"
    if _NOTE.fullmatch(text) or (follows_clause and _NOTE_NUMBERS.fullmatch(text) and not is_ordinal):
        return ""
    if not text.strip(_PLAIN):
        return text.translate(_RAISE)
    if is_ending or not any(map(str.isalnum, text)):
        return _SIGNS.get(text, text)
    return f"^{text}" if re.fullmatch(r"[-−]?[\w.,]+", text) else f"^({text})"


def _subscript(text: str, before: str, after: str) -> str:
    """Joins it to its word, as plain text writes CO2, unless digits would run together."""
    if not (before[-1:].isdigit() or before.endswith(("/", "⁄")) or after.isdigit()):
        return text
    return f"_{text}" if text.strip(_PLAIN) else text.translate(_LOWER)
