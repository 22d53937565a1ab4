"""Lines that are no part of the article: credits, bylines and calls to action."""

import re

import regex

from beamsum.core.text._tokens import word_set

# Only a sentence with one of these tokens is looked at.
CUES = word_set("""
    © @ | ad advertisement above afp ap below browser caption center centre click close contact contributed
    continue cookies copyright courtesy crawl credit download editing email enlarge file follow getty http
    https image images inbox javascript left loaded log login mail media more newsletter newsletters photo
    photograph photos pic picture pictured pose poses read redistributed related reporting reserved right
    seen share shown sign skip slideshow story subscribe subscriber subscribers subscription try update
    updated video watch wayback www
""")
_OPENING = re.compile(
    r"""
    \W*(?:advertisement|related(?:\ \w+)?\s*:|read\ (?:more|also|next)|(?:more|watch|video|credit)\s*:
      | updated?\s*:?\ \w*\.?\ ?\d | file\s*[-–—:] | buy\ photo | please\ try\ again
      | (?:file\ )?(?:photo(?:graph)?|image|picture|media)s?
        (?:\ (?:credit|caption|copyright|source|by|via|courtesy)\b|\s*[:|/])
      | (?:courtesy|enlarge|slideshow)\b | copyright\ (?:\d{4}|\(c\)|by\b)
      | share\ (?:this|on)\b | follow\ (?:us\b|@|\w+\ (?:\w+\ )?on\ )
      | (?:please\ )?(?:sign\ (?:up|in)|log\ ?in|subscribe|click|download\ (?:the|our)|e-?mail\ (?:us|\S+@)
                       |contact\ (?:us|the\ author))\b
      | (?:additional\ )?reporting\ by | editing\ by | get\ (?:the|our)\ .{0,50}(?:app|newsletter)\b
      | in\ this\ .{0,50}\b(?:photo|image|picture) | this\ .{0,50}\b(?:photo|image|picture)\ .{0,60}shows
      | (?:read|watch|see|check)\ .{0,80}\bbelow\b )
    """,
    re.VERBOSE,
)
# Each pattern is tried only on a sentence that holds its key, since searching for all at once is slow.
_ANYWHERE = {
    key: re.compile(pattern or re.escape(key)).search
    for key, pattern in {
        "©": "",
        "| ": r"(?:^| )\| ",
        "://": "",
        "www.": "",
        "pic.twitter": "",
        "@": r"\(@\w+\)|\w@\w+\.\w",
        "skip ": r"\bskip (?:in|to|ad|\w+ post)\b",
        "all rights reserved": "",
        "redistributed": r"(?:not be published|rewritten).{0,40}redistributed",
        "contributed ": r"contributed (?:reporting|to this)",
        "getty images": "",
        "photo": r"\b(?:ap|afp|epa|file|staff|handout) photo|\((?:\w+ )?photo\b",
        "(": r"\((?:\w+ )?(?:image|credit)\b|\((?:pictured|left|right|above)\)",
        " caption": r"(?:hide|toggle) caption",
        "pictured ": r"pictured (?:above|below|here|left|right)|\b(?:is|are) pictured ",
        "left,": r", (?:at |far |from )?left,",
        "right,": r", (?:at |far |from )?right,",
        " cent": r", (?:at )?cent(?:er|re),",
        " seen ": r"\b(?:is|are) seen (?:at|on|during|outside|near|here|after)\b",
        " seen in ": r"\b(?:is|are) seen in (?!.*\bas\b)",
        "sign up for ": r"\bsign up for (?:digital|our|free|the \w+ newsletter)",
        " subscription": r"\b(?:this|digital) subscription",
        " shown ": r"\b(?:is|are) shown (?:at|during|outside|near|here|after)\b",
        " pose": r"\bposes? (?:for (?:a |the )?(?:photo|picture|portrait|camera)|with\b)",
        "this story": r"version of this story|this story (?:has been|will be|was)",
        "could not be loaded": "",
        "click ": r"\bclick (?:here|on the)",
        "newsletter": r"\b(?:our|free|daily|this) (?:\w+ ){0,3}newsletters?\b",
        "your ": r"\byour (?:inbox|browser|e-?mail|subscription)",
        " cookies": r"\b(?:we use|uses|use of) cookies",
        "enable javascript": "",
        "continue": r"continues below|continue reading",
        "for subscrib": "",
        "crawl": r"\bcrawl (?:data|of|was)|\bweb crawl",
        "wayback machine": "",
    }.items()
}
_BYLINE = regex.compile(r"(?:By|BY|Written by) (?:\p{Lu}[\p{L}.'’-]*,? ?|and |for |the ){2,12}$")


def is_boilerplate(text: str) -> bool:
    lower = text.lower()
    if _OPENING.match(lower) or text.startswith("CLOSE "):
        return True
    return any(_ANYWHERE[key](lower) for key in filter(lower.__contains__, _ANYWHERE))


def is_byline(text: str) -> bool:
    return text[0] in "BW" and len(text) < 100 and bool(_BYLINE.match(text))
