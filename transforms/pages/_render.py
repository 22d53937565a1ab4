"""The templates, and the filters that keep an article's text from becoming markup."""

import re
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import quote

import jinja2

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\]", re.IGNORECASE)
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]{}#]|^[-+]|(?<=\d)[.)](?= )")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "~": "&#126;", "$": "&#36;"})
_LONGEST_LABEL, _LONGEST_ADDRESS = 300, 2000  # characters, so that one huge title cannot fill a page
_MONTHS = "January February March April May June July August September October November December"


def render(template: str, **values: Any) -> bytes:
    return _NOT_IN_XML.sub("", _environment().get_template(template).render(values)).encode()


def web_address(url: str | None) -> str | None:
    """The address, if it is http or https, with nothing in it that could end a link."""
    url = _NOT_IN_XML.sub("", url or "").strip()
    return (
        quote(url, safe="%/:?#@!$&*+,;=[]")
        if _WEB_ADDRESS.match(url) and len(url) <= _LONGEST_ADDRESS
        else None
    )


def cut_short(label: str) -> str:
    """A title or a name at a length that a page has room for."""
    return label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL].rstrip() + "…"


def _markdown(text: str) -> str:
    plain = " ".join(_NOT_IN_XML.sub(" ", text).split())
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", plain).translate(_MARKDOWN_ENTITIES)


def _date(iso: str) -> str:
    """In English whatever the locale, like the rest of the page."""
    time = datetime.fromisoformat(iso)
    day = f"{time.day} {_MONTHS.split()[time.month - 1]} {time.year}"
    return f"{day}, {time:%H:%M} UTC" if time.hour or time.minute else day


def _counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("beamsum.transforms.pages"),
        autoescape=jinja2.select_autoescape(disabled_extensions=["md"], default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        markdown=_markdown, date=_date, counted=_counted, short=cut_short, link=web_address
    )
    return environment
