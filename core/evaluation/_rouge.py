"""ROUGE-1, 2, L and SU4 (Lin 2004), with the words that it compares, pooled as ROUGE-1.5.5 does.

In the list of forms that no suffix rule reaches, each entry is a base form followed by its inflections. Words
of up to three letters are never stemmed, so they are not listed.

The words are cut apart from the summarizer's own terms, so that a change to a method cannot move its
yardstick.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise

import regex
import Stemmer
from icu4py.breakers import WordBreaker

from beamsum.core.inputs import normalized

_ENTRIES = """
arise arose arisen; awake awoke; be been were; bear bore born borne; beat beaten; become became;
begin began begun; bend bent; bind bound; bite bitten; bleed bled; blow blew blown; break broke broken;
breed bred; bring brought; build built; burn burnt; buy bought; catch caught; choose chose chosen;
cling clung; come came; creep crept; deal dealt; die dying; do done; draw drew drawn; drink drank drunk;
drive drove driven; eat eaten; fall fell fallen; feel felt; fight fought; find found; flee fled;
fly flew flown; forbid forbade forbidden; foresee foresaw foreseen; forget forgot forgotten;
forgive forgave forgiven; freeze froze frozen; get gotten; give gave given; go went gone goes;
grow grew grown; hang hung; hear heard; hide hidden; hold held; keep kept; know knew known; lay laid;
leap leapt; learn learnt; leave left; lend lent; lie lain lying; lose lost; make made; mean meant;
mislead misled; mistake mistook mistaken; overcome overcame; oversee oversaw overseen;
overtake overtook overtaken; overthrow overthrew overthrown; pay paid; prove proven; rebuild rebuilt;
repay repaid; ride rode ridden; ring rang rung; rise rose risen; say said; see seen; seek sought; sell sold;
send sent; shake shook shaken; shine shone; shoot shot; show shown; shrink shrank shrunk; sing sang sung;
sink sank sunk; slay slew slain; sleep slept; slide slid; speak spoke spoken; speed sped; spend spent;
spin spun; spring sprang sprung; stand stood; steal stole stolen; stick stuck; sting stung;
strike struck stricken; swear swore sworn; sweep swept; swim swam swum; swing swung; take took taken;
teach taught; tear tore torn; tell told; think thought; throw threw thrown; tie tying;
undergo underwent undergone; understand understood; undertake undertook undertaken; uphold upheld;
wake woke woken; wear wore worn; weep wept; withdraw withdrew withdrawn; withhold withheld;
write wrote written;
analysis analyses; bacterium bacteria; child children; crisis crises; criterion criteria; foot feet;
goose geese; half halves; knife knives; mouse mice; phenomenon phenomena; shelf shelves; thief thieves;
tooth teeth; wife wives; wolf wolves;
bad worse worst; big bigger biggest; good better best; heavy heavier heaviest; hot hotter hottest;
large larger largest; late later latest; safe safer safest; wide wider widest
"""

_BASE_FORMS = {form: base for base, *forms in map(str.split, _ENTRIES.split(";")) for form in forms}

# In scripts written without spaces each character is a token, so that scores depend on no dictionary.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_HAS_UNSPACED = regex.compile(_UNSPACED)
_WORD_CHARACTER = r"[\p{L}\p{M}\p{N}]"
_TOKEN = regex.compile(
    rf"[{_WORD_CHARACTER}&&{_UNSPACED}]\p{{M}}*|[{_WORD_CHARACTER}--{_UNSPACED}]+", regex.VERSION1
)

_Tokens = Sequence[str]

_MAX_SKIP = 4


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(normalized("NFC", text.casefold()))


@lru_cache(maxsize=100_000)
def _porter(word: str) -> str:
    # A stemmer is not thread-safe, and making one takes under a microsecond.
    return str(Stemmer.Stemmer("porter", 0).stemWord(word))


def rouge_tokens(text: str, language: str) -> list[str]:
    """Case-folded tokens, stop words kept. English words of four letters or more are stemmed."""
    if language != "en":
        return _tokens(text)
    return [_BASE_FORMS.get(word) or _porter(word) if len(word) > 3 else word for word in _tokens(text)]


def phrase_key(phrase: str, language: str) -> tuple[str, ...]:
    """What two keyphrases must share to match: their tokens, stemmed if English."""
    return tuple(map(_porter, _tokens(phrase)) if language == "en" else _tokens(phrase))


def cut(text: str, max_words: int | None = None, max_bytes: int | None = None) -> str:
    """The start of a text, up to a number of UTF-8 bytes or of words, counted as the word budget counts."""
    start = "".join(islice(_words(normalized("NFC", text)), max_words)).lstrip()
    return start.encode(errors="replace")[:max_bytes].decode(errors="ignore")


def _words(text: str) -> Iterator[str]:
    """Each word with the space before it and the punctuation around it."""
    for chunk in text.split():
        word = " "
        for part in WordBreaker(chunk, "und") if _HAS_UNSPACED.search(chunk) else [chunk]:
            if _TOKEN.search(word) and _TOKEN.search(part):
                yield word
                word = ""
            word += part
        yield word


def rouge(summary: _Tokens, references: Sequence[_Tokens]) -> dict[str, float]:
    """Recall, precision and F1 of each ROUGE, from 0 to 1, under names such as `rouge2_recall`."""
    scores: dict[str, float] = {}
    for name, units in (
        ("rouge1", _unigrams),
        ("rouge2", _bigrams),
        ("rougeSU4", _skip_bigrams_and_unigrams),
    ):
        found, wanted = units(summary), [units(reference) for reference in references]
        hits = sum((found & each).total() for each in wanted)
        scores |= _ratios(name, hits, found.total() * len(wanted), sum(each.total() for each in wanted))
    hits = sum(longest_common_subsequence(summary, reference) for reference in references)
    return scores | _ratios("rougeL", hits, len(summary) * len(references), sum(map(len, references)))


def longest_common_subsequence(first: _Tokens, second: _Tokens) -> int:
    """Its length. One integer holds a row of the usual table, with a zero bit wherever the row steps up."""
    places: dict[str, int] = {}
    for place, token in enumerate(second):
        places[token] = places.get(token, 0) | 1 << place
    row = ones = (1 << len(second)) - 1
    for token in first:
        matches = row & places.get(token, 0)
        row = ((row + matches) | (row - matches)) & ones
    return len(second) - row.bit_count()


def _unigrams(tokens: _Tokens) -> Counter[tuple[str, ...]]:
    return Counter(zip(tokens, strict=True))


def _bigrams(tokens: _Tokens) -> Counter[tuple[str, ...]]:
    return Counter(pairwise(tokens))


def _skip_bigrams_and_unigrams(tokens: _Tokens) -> Counter[tuple[str, ...]]:
    units = _unigrams(tokens)
    for skipped in range(_MAX_SKIP + 1):
        units.update(zip(tokens, tokens[skipped + 1 :], strict=False))
    return units


def _ratios(name: str, hits: int, found: int, wanted: int) -> dict[str, float]:
    return {
        f"{name}_recall": hits / max(wanted, 1),
        f"{name}_precision": hits / max(found, 1),
        f"{name}_f1": 2 * hits / max(found + wanted, 1),
    }
