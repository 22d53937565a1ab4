"""News, and any other plain prose. Its rules are the defaults, in `core/text/` and `core/settings/`."""

from beamsum.core.genres._genre import Genre

_ATTRIBUTIONS = (" said", " says", " told ")
_CHARACTERS_PER_ATTRIBUTION = 2500  # at most; a typical article has one for every 600


def reports(text: str) -> bool:
    """Whether a text keeps telling what people said, as news does and a paper or a manual does not."""
    found = 0
    for attribution in _ATTRIBUTIONS:
        found += text.count(attribution)
        if found * _CHARACTERS_PER_ATTRIBUTION >= len(text):  # the first is mostly enough
            return True
    return False


NEWS = Genre(name="news")
