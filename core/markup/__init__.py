"""From HTML to the text that it shows. Slow to import, so import it where HTML is read."""

from beamsum.core.markup._hidden import hidden_elements
from beamsum.core.markup._html import html_to_text, parse_page
from beamsum.core.markup._select import select

__all__ = ["hidden_elements", "html_to_text", "parse_page", "select"]
