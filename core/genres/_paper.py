"""Papers, reports and manuals. What matters is what the authors did and found, or what a manual is for."""

import re
from collections.abc import Iterator

import numpy as np

from beamsum.core.genres._genre import WITHOUT_POSITION, Genre, capitalized, in_own_voice, lazily, matching
from beamsum.core.numerics import Bools, Floats
from beamsum.core.text import (
    BOILERPLATE,
    DEPENDENT,
    FRAGMENT,
    STANDS_ALONE,
    Graph,
    Layout,
    Passage,
    ascii_words,
    word_set,
)

_WORK = (
    r"(?:paper|work|study|article|report|thesis|letter|note|review|survey|chapter|analysis|research|trial)"
)
_ADVERBS = r"(?:(?:\w+ly|also|then|thus|first|further|here|now|therefore|have) )*"
_OFFERS = r"(?:propos|introduc|present|develop|describ|design|deriv|devis|formulat|construct|defin|argu)"
_STUDIES = (
    r"(?:investigat|stud[yi]|explor|examin|analy[sz]|evaluat|compar|assess|measur|consider|address|tackl"
    r"|extend|conduct|review|report|appl[yi]|provid|aim|test|estimat|establish|characteri[sz]|focus)"
)
_FINDS = r"(?:show|demonstrat|f(?:i|ou)nd|prov(?=e)|observ|conclud|identif|reveal|recommend|discover)"
_AUTHORS = rf"(?:[Ww]e|(?:[Tt]his|[Oo]ur|[Tt]he present) {_WORK})"

_OFFER = lazily(rf"\b{_AUTHORS} {_ADVERBS}{_OFFERS}|\b(?:is|are) (?:proposed|presented|introduced)\b")
_STUDY = lazily(
    rf"\b{_AUTHORS} {_ADVERBS}{_STUDIES}|\b[Ii]n this {_WORK}|^Here,? we"
    r"|(?:aim|purpose|goal|objective) of this"
)
_FINDING = lazily(
    rf"\b{_AUTHORS} {_ADVERBS}{_FINDS}"
    rf"|\b(?:results|findings|experiments|data) {_ADVERBS}(?:{_FINDS}|suggest|indicat)"
    r"|^(?:In (?:conclusion|summary)|Overall|(?i:conclusions?|results|findings|interpretation):)"
)
_OWN_WORK = lazily(r"^(?:We|Our) ")
_SIGNPOST = lazily(
    r"\b(?:Section|Chapter|Figure|Fig\.|Table|Appendix|Eq\.) ?[\dA-Z(]|organi[sz]ed as follows|https?://"
    r"|\b[Ww]e (?:thank|are grateful)"
)
_STANDS_ALONE = lazily(rf"(?:This|In this) {_WORK}\b|(?:In|For|To) [^,.]{{1,40}}, we ")

_ABOUT_ITSELF = lazily(
    r"Th(?:is|e (?:aim|purpose|goal) of this) (?:\w+ )?(?:document|manual|guide|handbook|report|tutorial|book"
    r"|specification|policy|plan|proposal|memo) (?:\w+ly )?(?:is (?:an?|to)|describes|explains|covers|tries"
    r"|presents|sets out|gives|provides|defines|specifies|documents|summari[sz]es|introduces|answers|aims)\b"
)
_NOTICE = lazily(
    r"(?i)©|\bcopyright\b[^.]{0,9}\d{4}|all rights reserved|permission is (?:\w+ )?granted"
    r"|without any warranty|distributed in the hope|(?:general public|documentation|copy of the) licen"
)
_NOT_PROSE = lazily(r"""[^.!?。！？।؟)"'”’»]$|^\d+(?:\.\d+)+ [A-Z]|[{}\\|=<>]|\$(?!\d)|://|\S@\S""")
_LINK_ASIDE = lazily(r" ?\(https?://[^()\s]*\)")
_FEWEST_WORDS = 6

_AS_AUTHORS = r"(?:propose|introduce|present|investigate|demonstrate|derive|analy[sz]e|study)"
# What tells a paper from an opinion column, which also says "we": one sure sign, or two of the others.
# A pattern is tried only on a text that has one of its words.
_SIGNS = [
    (word_set(words), lazily(pattern), weight)
    for words, pattern, weight in (
        ("we", rf"\b[Ww]e {_ADVERBS}{_AS_AUTHORS}\b", 2),
        ("paper thesis work study", r"[Tt]his (?:paper|thesis)\b|In this (?:work|study)\b", 2),
        ("we", rf"\b[Ww]e {_ADVERBS}(?:{_OFFERS}|{_STUDIES}|{_FINDS})", 1),
        ("this", rf"[Tt]his {_WORK} {_ADVERBS}(?:{_OFFERS}|{_STUDIES}|{_FINDS}|focus)", 1),
        ("our", r"\b[Oo]ur (?:results|method|approach|model|findings|experiments|analysis|algorithm)", 1),
        ("proposed", r"proposed (?:method|model|approach|algorithm|framework|system)", 1),
        ("al art ci confidence", r"et al\b|state.of.the.art|95% (?:CI|confidence)", 1),
        ("existing", r"xisting (?:methods|approaches|work)", 1),
        ("work works", r"(?:ecent|vious|[Pp]rior) work", 1),
        ("experiments experimental", r"xperiment(?:s show|al results)", 1),
        (
            "methods results findings conclusion conclusions",
            r"(?i:methods|results|findings|conclusions?):",
            1,
        ),
    )
]
_SECTION_WORDS = word_set("introduction conclusion conclusions recommendations")
_SIGN_WORDS = _SECTION_WORDS.union(*(words for words, _, _ in _SIGNS))
_SECTION = lazily(
    r"^[ \t#]*(?:[\dIVX]+\.? +)?(abstract|executive summary|introduction|methods?|methodology"
    r"|results|findings"
    r"|discussion|conclusions?|recommendations|references)[ \t]*\r?$",
    re.IGNORECASE | re.MULTILINE,
)
_BACK_MATTER = lazily(
    r"^[ \t#]*(?:[\dIVX]+\.? +)?(?:references|bibliography|acknowledge?ments?)[ \t]*\r?$",
    re.IGNORECASE | re.MULTILINE,
)
_CLOSING_SECTIONS = ("abstract", "executive", "conclusion", "findings", "recommendations")
_CITATION = lazily(r" ?\[\d+(?:[,–-] ?\d+)*\](?=[.,;:]|$)| \([A-Z][^()]{2,200},? (?:19|20)\d\d[a-z]?\)")
# These tie a claim to the sentences before it, which a summary does not have.
_LEAD_IN = lazily(
    rf"(?:(?:In (?:this|the present) {_WORK}|Here(?:in)?|To this end|To do (?:so|this)|Therefore"
    r"|Thus|Hence|Instead"
    r"|Finally|Specifically|In particular|Further(?:more)?|Moreover|In addition|Additionally|First"
    r"|(?:To \w+|(?:Motivated|Inspired) by|Based on) (?:this|these|that)(?: \w+){0,2}),? )+(?=we )",
    re.IGNORECASE,
)
_CLAUSE_START = lazily(
    r"(?<!\band)(?<!\bor)(?<!\bin)(?<!\bof)(?<!\bon)(?<!\bto)(?<!\bboth)(?:[;:] | \((?!\d)"
    r"|,? (?:which|where(?:by)?|while|in order to|so that|such that|as well as)\b"
    r"|(?<!ed),? (?:by \w+ing|via|using)\b|, (?:and (?:we|then|show)|thus|thereby|\w+ing)\b)"
)
_CHARACTERS_PER_SIGN = 3000  # at most, or a long column would gather two by chance
_FEWEST_SECTIONS = 3
_FEWEST_WORDS_OF_FINDING = 18

# Factors for a sentence's score.
_OFFERED, _STUDIED, _FOUND, _SIGNPOSTED = 3.0, 2.0, 2.0, 0.3
_OWN = 1.5
_IN_CLOSING_SECTION = 2.0
_LATER_CLAIM, _CLAIMS_COUNTED = 0.7, 5  # for each claim before it, up to so many


def is_paper(text: str) -> bool:
    own = _SIGN_WORDS.intersection(ascii_words(text))
    if own & _SECTION_WORDS and len({name.lower() for name in _SECTION.findall(text)}) >= _FEWEST_SECTIONS:
        return True
    signs = (
        sum(weight * len(sign.findall(text)) for words, sign, weight in _SIGNS if own & words) if own else 0
    )
    quotation_marks = text.count('"') + text.count("“")  # a "we" between them is not the writer's
    return signs >= max(2, len(text) / _CHARACTERS_PER_SIGN, quotation_marks / 2)


def _passages(text: str) -> Iterator[Passage]:
    back = _BACK_MATTER.search(text, len(text) // 2)
    yield Passage([(0, back.start() if back else len(text))])
    if back:
        yield Passage([(back.start(), len(text))], grade=BOILERPLATE)


def _tidied(sentence: str, language: str) -> str:
    text = _CITATION.sub("", sentence)
    return capitalized(text[lead_in.end() :]) if (lead_in := _LEAD_IN.match(text)) else text


def _graded(sentence: str, words: int, grade: int) -> int:
    if grade == DEPENDENT and _STANDS_ALONE.match(sentence):
        return STANDS_ALONE
    return in_own_voice(sentence, words, grade)


def _by_wording(graph: Graph) -> Floats:
    cues = [matching(graph, pattern) for pattern in (_SIGNPOST, _OFFER, _STUDY, _FINDING, _OWN_WORK)]
    return np.select(cues, [_SIGNPOSTED, _OFFERED, _STUDIED, _FOUND, _OWN], 1.0)


def _weigh(graph: Graph) -> Floats:
    """By wording, and more under a heading such as "Conclusions", where authors sum up."""
    inside, found = False, []
    for row in range(len(graph.doc)):
        if graph.grades[row] > DEPENDENT and (heading := _SECTION.match(graph.text(row))):
            inside = heading[1].lower().startswith(_CLOSING_SECTIONS)
        elif graph.index[row] == 0:
            inside = False
        found.append(inside)
    return _by_wording(graph) * np.where(found, _IN_CLOSING_SECTION, 1.0)


def _must_tell(graph: Graph) -> list[Bools | Floats]:
    """The contribution, which authors state before they go into its parts, and then a finding."""
    if graph.query_text or len(graph.articles) > 1:
        return []
    by_wording, is_finding = _by_wording(graph), matching(graph, _FINDING)
    is_claim = by_wording > 1
    by_place = _LATER_CLAIM ** is_claim.cumsum().clip(max=_CLAIMS_COUNTED)
    return [
        is_claim * by_wording * by_place,
        is_claim & is_finding & (graph.words >= _FEWEST_WORDS_OF_FINDING),
    ]


# Every short sentence is an aside, which would only fill up the budget beside the contribution.
_TUNING = WITHOUT_POSITION.changed(
    gains={"score_power": 1.0, "aside_density": 1.0, "aside_words": float(_FEWEST_WORDS_OF_FINDING)}
)

PAPER = Genre(
    name="paper",
    layout=Layout(_passages, _tidied, _graded),
    weigh=_weigh,
    must_tell=_must_tell,
    clause_start=_CLAUSE_START,
    tuning=_TUNING,
)


def _without_links(sentence: str, language: str) -> str:
    return _LINK_ASIDE.sub("", sentence)


def _graded_in_document(sentence: str, words: int, grade: int) -> int:
    """A page's layout is lost, so only its words tell prose from a notice, a title or a line of code."""
    if grade == BOILERPLATE or _NOTICE.search(sentence):
        return BOILERPLATE
    if _ABOUT_ITSELF.match(sentence):
        return STANDS_ALONE if sentence.endswith(".") else grade
    is_prose = words >= _FEWEST_WORDS and not _NOT_PROSE.search(sentence)
    return in_own_voice(sentence, words, grade) if is_prose else max(grade, FRAGMENT)


def _purpose(graph: Graph) -> list[Floats]:
    """The first sentence in which a document says what it is."""
    return [] if graph.query_text else [matching(graph, _ABOUT_ITSELF) / np.arange(1, len(graph.doc) + 1)]


DOCUMENT = Genre(
    name="document", layout=Layout(_passages, _without_links, _graded_in_document), must_tell=_purpose
)
