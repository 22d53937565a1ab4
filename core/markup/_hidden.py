"""The elements of an HTML text that a reader does not see as a part of it."""

import re
from typing import Any

from beamsum.core.markup._select import select

_TAGS = ("template", "noembed", "noframes", "canvas", "datalist", "rt", "rp", "rtc", "annotation")
_CLASSES = ("sr-only", "screen-reader-text", "visually-hidden", "visuallyhidden")  # for screen readers
_SELECTOR = ", ".join([*_TAGS, "dialog:not([open])", "[hidden]", *(f".{name}" for name in _CLASSES)])
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.DOTALL)
_ZERO = re.compile(r"(0+\.?0*|\.0+)([a-z]*|%)")
_OFF_SCREEN = re.compile(r"-(\d{4,}|999)(px|em|rem|pt)")
_NO_AREA = re.compile(r"rect\(([01](px)?[, ]*){4}\)")

# Text without any of these hides nothing, which spares most texts a second parse.
MAY_HIDE = re.compile(rf"<({'|'.join(_TAGS)}|dialog)\b|hidden|sr-only|screen-reader|style\s*=", re.IGNORECASE)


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
