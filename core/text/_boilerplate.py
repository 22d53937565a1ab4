"""Lines that are no part of the article: credits, bylines and calls to action.

News uses the same words ("Getty Images sued", "the bank uses cookies"), so a word alone proves nothing.
A line is boilerplate if it has a form that news never has. Unless it names a speaker, it is also boilerplate
if it tells the reader what to do, describes a picture, is a label with no verb, or is the site speaking.
"""

import re
from collections.abc import Callable

import regex

from beamsum.core.text._language import ENGLISH
from beamsum.core.text._tokens import word_set

# Only a sentence with one of these tokens is looked at,
CUES = word_set("""
    © @ | above below browser caption center centre click contributed continue cookies copyright crawl credit
    email getty http https image images inbox javascript left loaded mail newsletter newsletters photo
    photograph photos pic picture pictured pose poses redistributed reserved right seen shown sign skip story
    subscriber subscribers subscription wayback www
""")
# or with one of these near its start.
OPENING_CUES = word_set("""
    advertisement close contact courtesy download editing enlarge file follow log login media more read
    related reporting share slideshow subscribe try update updated video watch
""")

_Search = Callable[[str], re.Match[str] | None]


def _keyed(patterns: dict[str, str]) -> dict[str, _Search]:
    """Compiles patterns that are tried only where their key occurs, since searching for all is slow."""
    return {key: re.compile(pattern or re.escape(key)).search for key, pattern in patterns.items()}


# Forms that news never has.
_PICTURE = r"(?:file\ )?(?:photo(?:graph)?|image|picture|media)s?"
_SURE_OPENING = re.compile(
    rf"""
    \W*(?:related(?:\ \w+)?\s*: | (?:more|watch|video|credit|courtesy|slideshow)\s*: | file\s*[-–—:]\s
      | read\ (?:more|also|next)(?:\s*(?:[^\w\s,]|$)|\ (?:about|at|from|here|in|of|on|trending)\b)
      | updated?\s*:\ \w*\.?\ ?\d | buy\ photo | please\ try\ again | enlarge\ (?:this|image|photo)
      | {_PICTURE}(?:\ (?:credits?|caption|courtesy)\b|\ (?:copyright|source)\s*[:,]|\s*[:|/])
      | image\ copyright | copyright\ (?:\d{{4}}|\(c\))
      | in\ this\ (?:(?!the\ ).){{0,50}}\b(?:photo(?:graph)?|image|picture)\b
      | this\ (?:(?!the\ ).){{0,50}}\b(?:photo|image|picture),?\ .{{0,60}}shows )
    """,
    re.VERBOSE,
)
_GLUED_LABEL = re.compile(r"CLOSE |\W*(?i:advertisement|read (?:more|also|next)|sign up)(?:\W*$|\W+[A-Z])")
_SURE = _keyed(
    {
        "©": "",
        "| ": r"(?:^| )\| ",
        "pic.twitter": "",
        "://t.co/": "",
        "(@": r"\(@\w+\)(?: (?:on )?\w+ \d\d?, \d{4}| has (?:more|the story)| reports|\W*$)",
        "@": r"@\w+\.[\w.]*\w$",
        "reach": r"\b(?:be reached|reach \w+(?: \w+)?) (?:at|on|by|via) .{0,40}(?:@|://|www\.)",
        "skip ": r"\bskip (?:in (?:\d|skip)|to (?:main|content)|ad\b|\w+ post\b)",
        "all rights reserved": r"all rights reserved\W*$|copyright",
        "redistributed": r"(?:not be published|rewritten).{0,40}redistributed",
        "contributed ": r"contributed (?:reporting|to this (?:report|story|article|post|piece)\b(?!['’]))",
        "getty images": r"(?:[/(:”]|\bvia|\bfor) ?getty images\b(?!['’])",
        "photo": r"\b(?:ap|afp|epa|file|staff|handout) photo\s*(?:[/:)]|by\b|\W*$)|\((?:\w+ )?photo\b",
        "(": r"\((?:\w+ )?(?:image\b|credit\s*:)|\((?:pictured|left|right|above)\)",
        " caption": r"(?:hide|toggle) caption",
        "pictured ": r"pictured (?:above|below|here|left|right)\b|\b(?:is|are) pictured ",
        "file photo": r"\bthis .{0,30}file photo",
        "this story": r"version of this story|this story (?:has been|will be|was) (?:\w+ )?"
        r"(?:updated|corrected|published|posted|amended|edited|produced)",
        "continue": r"continues below|(?:^|\bto |\W )continue reading\W*$|reading the main story",
    }
)
# The same, where the capitals matter: a credit before its caption, and who stands where in a picture.
_AFTER_NAME = r"(?:[A-Z][^\s,]{0,30}|\d), (?:at |far |from )?"
_SURE_BY_CAPITALS = _keyed(
    {
        "Getty Images ": r"Getty Images (?!Holdings|Inc|CEO|Chief)[A-Z\d]",
        "(@": r"\(@\w+\) [A-Z]",
        "left,": _AFTER_NAME + "left,",
        "right,": _AFTER_NAME + "right,",
        " cent": _AFTER_NAME + "cent(?:er|re),",
    }
)

_CALL_TO_ACTION = re.compile(
    r"""
    \W*(?:please\ )?
      (?: (?:sign\ (?:up|in)|log\ ?in|subscribe|click)
          (?:\s*(?:[^\w\s&-]|$)
            | \ (?:above|at|below|for|here|now|on|or|the|this|through|to|today|using|with)\b
            | \ and\ (?:get|receive|save)\b)
        | download\ (?:the|our)\b | e-?mail\ (?:us\b(?!-)|\S+@) | contact\ (?:us|the\ author)\b
        | share\ (?:this\b|on\ (?:\w+\W*$|facebook|twitter|linkedin|whatsapp|pinterest|more))
        | follow\ (?:us\b|@|(?!ups?\b)\w+\ (?:\w+\ )?on\ )
        | skip\ (?:in|to|ad|\w+\ post)\b | get\ (?:the|our)\ .{0,50}(?:app|newsletter)\b
        | (?:read|watch|see|check)\ (?:(?:an?|all|her|his|how|it|more|our|out|part|the|their|what)\b.{0,80}
                                     | (?:\w+\ )?)\bbelow\b(?!\ (?:the|a|zero|\d)) )
    """,
    re.VERBOSE,
)

# With no verb these are labels. With one they are the subject of news: "Photos by the artist sold well."
_LABEL_OPENING = re.compile(
    rf"""
    \W*(?:advertisement|courtesy(?!\ [a-z]+s\b)|enlarge|slideshow
      | copyright\ by|(?:additional\ )?reporting\ by|editing\ by
      | {_PICTURE}\ (?:copyright|source|by|via) | updated?\ \w*\.?\ ?\d+\w* )\b
    """,
    re.VERBOSE,
)
_LABELS = _keyed(
    {
        "://": "",
        "www.": "",
        "@": r"\(@\w+\)|\w@\w+\.\w",
        "getty images": r"getty images(?! [a-z]+s\b)",
        "photo": r"\b(?:ap|afp|epa|file|staff|handout) photo\b",
        "left,": r", (?:at |far |from )?left,",
        "right,": r", (?:at |far |from )?right,",
        " cent": r", (?:at )?cent(?:er|re),",
        " pose": r"\bposes? (?:for (?:a |the )?(?:photo|picture|portrait|camera)|with\b)",
    }
)
_CAPTION_VERB = re.compile(
    r"""\b(?:is|are)\ (?:(?:seen|shown)\ here\b
        | seen\ in\ front\ of\b
        | (?:seen|shown)\ (?:at|in|on|during|outside|near|after)\b(?!.{0,200}\bas\b)
          .{0,200}\b(?:photo|picture|image|video
                      | (?:mon|tues|wednes|thurs|fri|satur|sun)day | \d\d?,?\ (?:\w+\ )?\d{4})
    )""",
    re.VERBOSE,
)

# These are boilerplate when the site says them to its reader.
_SITE_MATTERS = _keyed(
    {
        "://": "",
        "www.": "",
        "@": r"\w@\w+\.\w",
        "sign up for ": r"\bsign up for (?:digital|our|free|the \w+ newsletter)",
        " subscription": r"\b(?:this|digital) subscription",
        "could not be loaded": "",
        "click ": r"\bclick (?:here|on the)",
        "newsletter": r"\b(?:our|free|daily|this) (?:\w+ ){0,3}newsletters?\b",
        "your ": r"\byour (?:inbox|browser|e-?mail|subscription)",
        " cookies": r"\b(?:use|uses|use of) cookies",
        "enable javascript": "",
        "continue reading": "",
        "for subscrib": "",
        "crawl": r"\bcrawl (?:data|of|was)|\bweb crawl",
        "wayback machine": "",
    }
)
_SITE_SPEAKS = re.compile(
    r"""\b(?:we|our|you|your|please|thanks?|click\ here|for\ more|more\ information|subscribers\ only
          | this\ (?:web)?(?:site|page|video|content|article|story|newsletter|subscription|crawl|data)
          | (?:video|media|player|comments|transcript)\ could\ not
          | or\ sign\ up | (?:available|found|online)\ (?:online\ )?at )\b
        | (?:^\W*|,\ )(?:visit|go\ to|see|enable|get)\b""",
    re.VERBOSE,
)
_ATTRIBUTION = re.compile(r"\b(?:said|says|told|tells|warned|warns|wrote|heard|ruled|according to)\b")
_NO_VERBS = ENGLISH.false_verbs | word_set("copyrighted pictured published reserved undated updated")
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z']+(?=[,.;:!?]?(?!\S))")
LONGEST_BYLINE = 14  # words
_BYLINE = regex.compile(r"(?:By|BY|Written by) (?:\p{Lu}[\p{L}.'’-]*+,? ?|and |for |the ){2,12}$")


def is_boilerplate(text: str) -> bool:
    """Judges a sentence that has one of the `CUES`."""
    lower = text.lower()
    if (
        _SURE_OPENING.match(lower)
        or _GLUED_LABEL.match(text)
        or _has(_SURE, lower)
        or _has(_SURE_BY_CAPITALS, text)
    ):
        return True
    suspect = (
        _CALL_TO_ACTION.match(lower)
        or (("seen " in lower or "shown " in lower) and _CAPTION_VERB.search(lower))
        or (_has(_SITE_MATTERS, lower) and _SITE_SPEAKS.search(lower))
        or ((_LABEL_OPENING.match(lower) or _has(_LABELS, lower)) and not _has_verb(text))
    )
    return bool(suspect) and not _ATTRIBUTION.search(lower)


def is_byline(text: str) -> bool:
    return text.startswith(("B", "W")) and len(text) < 100 and bool(_BYLINE.match(text))


def _has(patterns: dict[str, _Search], text: str) -> bool:
    for key in patterns:  # noqa: SIM110 (a generator is slower)
        if key in text and patterns[key](text):
            return True
    return False


def _has_verb(text: str) -> bool:
    """Looks for a verb that reports, outside the names, the addresses and the ", left," of a caption."""
    words = _LOWER_CASE_WORD.findall(re.sub(r"\bleft[,)]", "", text))
    return any(word in ENGLISH.tensed or (word.endswith("ed") and word not in _NO_VERBS) for word in words)
