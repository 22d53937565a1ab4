"""A story that goes back to an earlier state: the bridge is closed, open, and closed again.

The third report has nothing that readers have not had. It is news because something else was said last.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import dropwhile

from beamsum.core.inputs import time_of
from beamsum.core.news._memory import name_of
from beamsum.core.news._merging import lead_article, marked
from beamsum.core.news._revisions import is_reissue
from beamsum.core.news._seen import COPY, Seen
from beamsum.core.news._state import Told, ToldStory, lead_of, shortened
from beamsum.core.summary import Group
from beamsum.core.text import Article, Claim, Comparison, gist_of

_MOST_CHECKED = 50  # of the told sentences, of tonight's leads, and of an article's sentences
_ON_THE_SUBJECT = 2  # terms that a later sentence shares with a lead


def sort_out_returns(
    sets: list[Group], earlier: list[ToldStory]
) -> tuple[list[Group], list[ToldStory], list[Seen]]:
    """A story's sets of copies and its memory, in which nothing that it goes back to counts as told.

    A copy of an earlier night's article that goes back to nothing is left out, and given as seen.
    """
    if len(sets) + len(earlier) == 1 and all(group.copy_of is None for group in sets):
        return sets, earlier, []
    statements = _Statements(sets, earlier)
    kept, seen, untold = [], [], set[str]()
    for group in map(statements.led_by_its_return, sets):
        returns = dict(statements.returns_in(group))
        untold.update(returns)
        if group.copy_of is not None and not returns:
            seen.append(Seen.of(lead_article(group).document, COPY, group.copy_of))
        else:
            kept.append(
                replace(group, told=tuple(each for each in group.told if each not in returns.values()))
            )
    earlier = [
        replace(story, told=[each for each in story.told if each.text not in untold]) for story in earlier
    ]
    return kept, earlier, seen


class _Statements:
    """What a story has told, in that order, and then the leads of tonight's articles."""

    def __init__(self, sets: list[Group], earlier: list[ToldStory]) -> None:
        self._told = [each for story in earlier for each in story.told][-_MOST_CHECKED:]
        self._openings = {night.lead for story in earlier for night in story.timeline}
        articles = (lead_article(group) for group in sets if group.copy_of is None)
        leads = [_lead_as_told(article) for article in articles if time_of(article.document)]
        self._leads = sorted(leads, key=lambda lead: (lead.time, lead.text))[-_MOST_CHECKED:]
        self._claim: Callable[[str, str], Claim] = cache(Claim)

    def led_by_its_return(self, group: Group) -> Group:
        """A set of copies with its latest reissue as the original, if the story has moved in between."""
        if len(group.articles) == 1:
            return group
        original = lead_article(group)
        lead = lead_of(original)
        reissues = [each for each in group.articles if time_of(each.document) and is_reissue(each, [lead])]
        latest = max(reissues, key=lambda each: time_of(each.document) or "", default=original)
        between = self._leads_between(lead.time, time_of(latest.document))
        if not any(self._may_overturn(each.text, lead.text, lead.language) for each in between):
            return group
        return replace(
            group, articles=marked([latest, *(each for each in group.articles if each is not latest)])
        )

    def returns_in(self, group: Group) -> Iterator[tuple[str, str]]:
        """Each told sentence that was overturned and that the article says again, with its own sentence."""
        if not self._told:
            return
        article = lead_article(group)
        name, time, language = name_of(article.document), time_of(article.document), article.language
        sentences = [" ".join(article.sentence(index).split()) for index in article.prose()[:_MOST_CHECKED]]
        by_gist = {gist_of(sentence): sentence for sentence in reversed(sentences)}
        for place, told in enumerate(self._told):
            sentence = by_gist.get(gist_of(told.text)) or self._retelling(told.text, sentences[0], language)
            if sentence is None or any(each.text == told.text for each in self._told[place + 1 :]):
                continue
            is_lead, is_fresh = sentence == sentences[0], sentence not in group.told
            for later in self._since(place, time):
                is_own = later.article == name
                if gist_of(later.text) in by_gist or not (
                    is_own or group.is_reissue or (is_lead and is_fresh)
                ):
                    continue
                # Only a report that is made again word for word shows that other words meant a change.
                is_made_again = group.is_reissue or (is_own and (is_fresh or group.copy_of is not None))
                overturns = self._may_overturn if is_lead and is_made_again else self._overturns
                if overturns(later.text, told.text, language):
                    yield told.text, sentence
                    break

    def _since(self, place: int, until: str | None) -> list[Told]:
        """What was said after a told sentence, and no later than a time."""
        since, following = self._told[place].time, self._told[place + 1 :]
        of_later_nights = list(dropwhile(lambda each: shortened(each.text) not in self._openings, following))
        told = [
            each
            for each in following
            if _are_in_order(since, each.time, until)
            if each in of_later_nights or (since and each.time and since < each.time)
        ]
        return told + self._leads_between(since, until)

    def _leads_between(self, since: str | None, until: str | None) -> list[Told]:
        return [lead for lead in self._leads if since and until and since < (lead.time or "") < until]

    def _compare(self, earlier: str, later: str, language: str) -> Comparison:
        return Comparison(self._claim(earlier, language), self._claim(later, language))

    def _retelling(self, told: str, lead: str, language: str) -> str | None:
        pair = self._compare(told, lead, language)
        return lead if pair.is_on_one_fact and pair.repeats else None

    def _overturns(self, later: str, earlier: str, language: str) -> bool:
        """Whether it corrects the earlier sentence, or puts another word in the place of one."""
        pair = self._compare(earlier, later, language)
        only_adds = bool(pair.gained) and not pair.lost
        is_edited = pair.is_on_one_fact and pair.is_small_edit and not (only_adds or pair.repeats)
        return is_edited or pair.corrects

    def _may_overturn(self, later: str, earlier: str, language: str) -> bool:
        """Whether it says something else on the same subject. Words cannot show whether both can hold."""
        pair = self._compare(earlier, later, language)
        return pair.shared >= _ON_THE_SUBJECT and not pair.repeats


def _lead_as_told(article: Article) -> Told:
    lead = lead_of(article)
    return Told(lead.text, name_of(article.document), lead.time)


def _are_in_order(*times: str | None) -> bool:
    known = list(filter(None, times))
    return known == sorted(known)
