"""Markdown's marks of emphasis, which stay with the words that they enclose."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise

_MARKS = re.compile(r"(?<![*_~])(?:(?<=\S)[*_~]{1,5}|[*_~]{1,5}(?=\S))(?![*_~])")


def may_have_emphasis(text: str) -> bool:
    return (
        "*" in text or "~" in text or ("_" in text and text.count("_") > text.count(" _ "))
    )  # " _ " is a dash


def split_around_emphasis(block: str, split: Callable[[str], Iterable[str]]) -> list[str]:
    """Cuts a block where `split` cuts the same block without its marks."""
    between = _MARKS.split(block)
    plain = "".join(between)
    places = list(accumulate(map(len, between[:-1])))  # of each run of marks, in the plain text
    removed = [0, *accumulate(map(len, _MARKS.findall(block)))]  # before each run
    cuts = []
    for cut in list(accumulate(map(len, split(plain))))[:-1]:
        runs = bisect_left(places, cut)
        # With no space to show its side, as in Chinese, every second run closes the sentence before it.
        if places[runs : runs + 1] == [cut] and not plain[cut - 1].isspace() and runs % 2:
            runs += 1
        cuts.append(cut + removed[runs])
    return [block[start:end] for start, end in pairwise([0, *cuts, len(block)])]
