"""From HTML to the text that it shows. Slow to import, so import it where HTML is read."""

from beamsum.core.markup._html import html_to_text

__all__ = ["html_to_text"]
