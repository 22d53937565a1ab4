"""The place and the agency with which a report may open."""

import re

import regex

# Such as "PORT AVERLY (Wire) - " or "(CNN) ". The place is in capitals, or is followed by its agency.
_DATELINE = regex.compile(
    r"""(?: (?P<place>\p{Lu}[\p{Lu}.'’\s]{2,30})(?:,[\w.,'’\s]{2,30})?
            (?:\([^()]{2,30}\))?\s*(?:[-–—]+\s|[–—:])
          | (?P<place>\p{Lu}[\w.,'’\s]{1,40})?\([^()]{2,30}\)\s*[-–—]+
          | \(\p{Lu}\w{1,20}\)
        )\s*(?=[\p{Lu}\p{N}"“'‘])""",
    regex.VERBOSE,
)
# A quick test, for most sentences. A hyphen counts only before a space.
_MARK_OF_DATELINE, _LONGEST_DATELINE = re.compile(r"[(:–—-](?:(?<!-)| )"), 100


def split_dateline(text: str) -> tuple[str, str]:
    """The place that a dateline names, which may be empty, and the text after the dateline."""
    dateline = _MARK_OF_DATELINE.search(text, 0, _LONGEST_DATELINE) and _DATELINE.match(text)
    return (dateline["place"] or "", text[dateline.end() :]) if dateline else ("", text)
