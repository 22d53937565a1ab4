"""HTML as plain text: what a reader sees of it, with superscripts and subscripts that mean the same."""

import re
from typing import Any

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from beamsum.core.inputs._values import clean_text

_TAGS = ("template", "noembed", "noframes", "canvas", "datalist", "rt", "rp", "rtc", "annotation")
_CLASSES = ("sr-only", "screen-reader-text", "visually-hidden", "visuallyhidden")  # for screen readers
_SELECTOR = ", ".join([*_TAGS, "dialog:not([open])", "[hidden]", *(f".{name}" for name in _CLASSES)])
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.DOTALL)
_ZERO = re.compile(r"(0+\.?0*|\.0+)([a-z]*|%)")
_OFF_SCREEN = re.compile(r"-(\d{4,}|999)(px|em|rem|pt)")
_NO_AREA = re.compile(r"rect\(([01](px)?[, ]*){4}\)")

# Text without any of these hides nothing, which spares most texts a second parse.
_MAY_HIDE = re.compile(
    rf"<({'|'.join(_TAGS)}|dialog)\b|hidden|sr-only|screen-reader|style\s*=", re.IGNORECASE
)

_HAS_RAISED = re.compile(r"<su[pb][\s>]", re.IGNORECASE)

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
_NOTE_MARKS = re.compile(r"""(?<=[.,;:!?"”’»。，])[⁰¹²³⁴-⁹]+(?:[,⁻][⁰¹²³⁴-⁹]+)*""")
_SIGNS = {"TM": "™", "SM": "℠"}

_CITED, _INDENTED, _UNQUOTED, _SPACE = "\ufdd3", "\ufdd4", "\ufdd5", "\ufdd6"
_QUOTE_MARKS = re.compile("[\ufdd3-\ufdd6]")
_BLOCKQUOTE = re.compile(r"<(/?)blockquote\b([^<>]*)>", re.IGNORECASE)
_CITES = re.compile(r"cite|quote|border-(left|right):\s*(?!none|0)", re.IGNORECASE)
_LEADS_TO_QUOTE = re.compile(r"(\d[:.]\d\d|\d{4}|@|wrote).*[:：]$")
_SIGNATURE_MARK = re.compile(r"(?<=>)--(?: |&nbsp;|\xa0)(?=\s*<)")
_CONTEXT_OF_QUOTE, _DEEPEST_QUOTE = 200, 20

# These become paragraphs: they seldom end in a full stop, and indenting nested lists is quadratic.
_BLOCK = re.compile(r"<(/?)(?:ul|ol|li|dt|dd)(?=[\s/>])", re.IGNORECASE)
# These get unknown names, such as x-a: HTML reopens each unclosed one in every later paragraph, which is
# quadratic too.
_STYLE = re.compile(r"<(/?)([abisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])", re.IGNORECASE)
_DIVISION = re.compile(r"(?=</?div[\s/>])", re.IGNORECASE)  # many editors write one for each paragraph
_BLANK_LINE = re.compile(r"\n\s*\n")


def select(root: Any, selector: str) -> list[Any]:
    """Lists the elements under `root` that match a CSS selector."""
    found = root.query_selector_all(selector)
    return list(found[:]) if len(found) else []  # the slice is linear; resiliparse 2's iteration is quadratic


def hidden_elements(body: Any) -> list[Any]:
    """Lists the elements under `body` that their tag, an attribute or an inline style hides."""
    styled = [element for element in select(body, "[style]") if _is_styled_away(element)]
    return [*select(body, _SELECTOR), *styled]


def _is_styled_away(element: Any) -> bool:
    style = _declarations(element.getattr("style") or "")

    def has(pattern: re.Pattern[str], *names: str) -> bool:
        return any(pattern.fullmatch(style.get(name, "")) for name in names)

    def is_inherited(name: str) -> bool:
        """A child may undo such a property: layouts set a font size of 0 just to close up gaps."""
        return name not in element.html.partition(">")[2].lower()

    return (
        style.get("display") == "none"
        or style.get("content-visibility") == "hidden"
        or (style.get("visibility") in ("hidden", "collapse") and is_inherited("visibility"))
        or (has(_ZERO, "font-size") and is_inherited("font-size"))
        or has(_ZERO, "opacity")
        or (style.get("overflow") == "hidden" and has(_ZERO, "height", "max-height", "width", "max-width"))
        or has(_OFF_SCREEN, "left", "top", "margin-left", "text-indent")
        or has(_NO_AREA, "clip")
    )


def _declarations(style: str) -> dict[str, str]:
    """Reads an inline style. The later of two values counts, unless only the first is important."""
    pairs = [part.partition(":") for part in _COMMENT.sub("", style.lower()).split(";")]
    pairs.sort(key=lambda pair: "!" in pair[2])
    return {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs}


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


def raised(text: str) -> str:
    """Spells a raised number so that it does not run into the one before it: 10⁶, not 106."""
    return text if text.strip(_PLAIN + ",") else text.translate(_RAISE)


def without_note_marks(text: str) -> str:
    """Drops the raised numbers after a clause, which lead to notes and would hide a sentence's end."""
    return _NOTE_MARKS.sub("", text)


def _subscript(text: str, before: str, after: str) -> str:
    """Joins it to its word, as plain text writes CO2, unless digits would run together."""
    if not (before[-1:].isdigit() or before.endswith(("/", "⁄")) or after.isdigit()):
        return text
    return f"_{text}" if text.strip(_PLAIN) else text.translate(_LOWER)


def html_to_text(html: str) -> str:
    """What a browser shows, with a blank line between paragraphs and no scripts, styles or image texts."""
    if "<" not in html:  # RSS cannot say that a description is plain text
        html = _BLANK_LINE.sub("<p>", html)
    html = _STYLE.sub(r"<\1x-\2", clean_text(html))
    has_raised = _HAS_RAISED.search(html)
    if has_raised or _MAY_HIDE.search(html):
        html = _edit_tree(html)  # before the lists are flattened, which would free their hidden items
    simple = _DIVISION.sub("<p></p>", _BLOCK.sub(r"<\1p", html))
    text: str = extract_plain_text(f"<body>{simple}", alt_texts=False, skip_elements=["title"])
    if has_raised:
        for _ in range(_DEEPEST):
            text = _INNERMOST.sub(_spell, text)
        text = _MARKS.sub("", text)
    return text.strip()


def mail_to_text(html: str) -> str:
    """As `html_to_text`, with ">" before each line that the mail quotes."""
    marked = _BLOCKQUOTE.sub(_quote_mark, _QUOTE_MARKS.sub("", html))
    lines: list[str] = []
    blocks: list[bool] = []  # whether each open one is a quotation. Editors use the tag to indent, too
    last = ""
    for line in html_to_text(_SIGNATURE_MARK.sub("--" + _SPACE, marked)).split("\n"):
        if line.strip() in (_CITED, _INDENTED):
            blocks.append(line.strip() == _CITED or bool(_LEADS_TO_QUOTE.search(last[-_CONTEXT_OF_QUOTE:])))
        elif line.strip() == _UNQUOTED:
            del blocks[-1:]
        elif line.strip() or (lines and lines[-1]):
            depth = sum(blocks[:_DEEPEST_QUOTE]) if line.strip() else 0
            lines.append("> " * depth + _QUOTE_MARKS.sub("", line.replace(_SPACE, " ")))
            last = line.strip() or last
    return "\n".join(lines).rstrip()


def _quote_mark(tag: re.Match[str]) -> str:
    mark = _UNQUOTED if tag[1] else _CITED if _CITES.search(tag[2]) else _INDENTED
    return f"{tag[0]}<p>{mark}</p>" if tag[1] else f"<p>{mark}</p>{tag[0]}"  # outside, as it may be hidden


def parse_page(html: str) -> Any:
    """Parses a whole page as a browser does, but with its bold, italic and other styles as plain spans."""
    return HTMLTree.parse(_STYLE.sub(lambda tag: tag[0] if tag[2] in "aA" else f"<{tag[1]}span", html))


def _edit_tree(html: str) -> str:
    """Gives the HTML without hidden elements and footnote links, and with both ends of raised text marked.

    What a superscript or a subscript means depends on the text around it, so it is spelled only in the text.
    """
    tree = HTMLTree.parse(f"<body>{html}")
    if tree.body is None:
        return html
    notes = [mark for mark in select(tree.body, _FOOTNOTE) if _NOTE_NUMBERS.fullmatch(mark.text.strip())]
    for element in (*hidden_elements(tree.body), *notes):
        if element.parent is not None:  # it may be listed twice
            element.parent.remove_child(element)
    for element in select(tree.body, "sup, sub"):
        if element.first_child is not None:
            start = tree.create_text_node(_SUP if element.tag == "sup" else _SUB)
            element.insert_before(start, element.first_child)
            element.append_child(tree.create_text_node(_END))
    return str(tree.body.html)
