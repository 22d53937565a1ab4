"""HTML in the text field of a record."""

from beamsum.core.inputs import BadRecord, html_to_text


def has_markup(text: str) -> bool:
    """Tells, cheaply, a text that should have been read with `--html`."""
    return "</p>" in text or "</div>" in text


def without_markup(html: str) -> str:
    """The text that the HTML shows. Raises `BadRecord` if there is none."""
    text = html_to_text(html)
    if not text:
        raise BadRecord("empty_text", "the HTML shows no text")
    return text
