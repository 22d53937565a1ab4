"""A page's headline, without the name of the site that its title carries."""

import re

from beamsum.core.web._statements import Statements

_SEPARATOR = re.compile(r" [-|–—·•»/] | :: |\s?[|｜]\s?")
_BARS = {"|", "｜"}  # a dash may be a part of a headline, but a bar hardly ever is


def headline_and_site(stated: Statements, host: str | None) -> tuple[str | None, str | None]:
    """Gives the headline and the site's name, each None if the page does not show it."""
    site = stated.site()
    site_names = {_letters(name) for name in (site, host, host and host.partition(".")[0]) if name}
    headings = [heading for heading in stated.headings() if _letters(heading) not in site_names]
    titles = [title for title in stated.titles() if _letters(title) not in site_names]
    splits = [_split(title, headings, site_names) for title in titles]
    headline = splits[0][0] if splits else next(iter(headings), None)
    return headline, site or next((name for _, name in splits if name), None)


def _split(title: str, headings: list[str], site_names: set[str]) -> tuple[str, str | None]:
    """Cuts a title into the headline and the site's name, where something shows which is which."""
    cuts = list(_SEPARATOR.finditer(title))
    if not cuts or title in headings:
        return title, None
    first, last = title[: cuts[0].start()], title[cuts[-1].end() :]
    for cut in cuts:
        before, after = title[: cut.start()], title[cut.end() :]
        if before in headings and len(before) > len(last):  # a shorter heading is the site's logo
            return before, last
        if after in headings and len(after) > len(first):
            return after, first
    without_last, without_first = title[: cuts[-1].start()], title[cuts[0].end() :]
    if _letters(first) in site_names:
        return without_first, first
    is_after_bar = cuts[-1][0].strip() in _BARS and len(last) < len(without_last)
    if _letters(last) in site_names or last in headings or is_after_bar:
        return without_last, last
    return title, None


def _letters(name: str) -> str:
    """Makes "The Harbour Post" equal to the "harbourpost" of an address."""
    return "".join(filter(str.isalnum, name.casefold())).removeprefix("the")
