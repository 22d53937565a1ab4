"""The words and marks in a run of non-space characters."""

from functools import cache

import regex

from beamsum.core.text._language import language_for

LONGEST_WORD = 99  # characters, so that a token has room for its width
_HYPHENS = "-‐‑"
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d\u00ad]{0,99}"
_CLITIC = r"(?i:s|re|ve|ll|d|m)\b"
_AFTER_APOSTROPHE = rf"(?:['’](?!{_CLITIC})\p{{L}}[\p{{L}}\p{{M}}]{{0,29}}){{1,2}}"
_ELIDED = r"(?i:\p{L}*(?:qu|ll)|un|quest|nessun|tutt|senz|anch|com|cos|dov)['’]"  # qu'il, dell'arte

# What an apostrophe between letters means depends on the language.
_IN_ANY_WORD = rf"\p{{L}}[\p{{L}}\p{{M}}]{{0,29}}{_AFTER_APOSTROPHE}"  # d'Ivoire, м'ясо
_IN_NAMES = rf"(?:[MNT](?=['’]\p{{Lu}})|(?!{_ELIDED})\p{{Lu}}[\p{{L}}\p{{M}}]{{1,29}}){_AFTER_APOSTROPHE}"
_BEFORE_ENDINGS = (
    r"\p{Lu}[\p{L}\p{M}]{0,29}['’]\p{Lu}\p{M}*\p{Ll}[\p{L}\p{M}]{0,29}"  # Ankara'da is two words
)
_WITH_APOSTROPHE = {
    "inside words": _IN_ANY_WORD,
    "inside names": _IN_NAMES,
    "before endings": _BEFORE_ENDINGS,
}


def piece_pattern(language: str) -> regex.Pattern[str]:
    """Gives a pattern whose matches tile a run. Its groups are the piece, `word` and `joint`.

    A word includes its `joint`, the hyphen or dot that joins it to the word before.
    """
    return _compiled(_WITH_APOSTROPHE[language_for(language).apostrophe])


@cache
def _compiled(with_apostrophe: str) -> regex.Pattern[str]:
    return regex.compile(
        rf"""( (?P<word>
                (?P<joint>(?<=[\p{{L}}\p{{M}}\p{{N}}])
                    (?:[{_HYPHENS}]|\.(?=(?:js|com|org|net|io|ai)\b))     # Node.js
                )?
                (?: [A-Za-z]{{1,99}}+(?=[,;:!?)”]|\.?"?$)                  # a plain word, first for speed
                  | (?:\p{{L}}\.){{2,9}}(?!\p{{L}})                      # U.S.
                  | \d{{1,15}}(?:[.,:]\d{{1,15}}){{1,5}}[a-z]{{0,3}}     # 1,250.5 or 1.2bn
                  | \p{{L}}{{1,9}}[nN]['’][tT]\b                         # do not, as one stop word
                  | (?:O|[DL][ae])['’]\p{{Lu}}[\p{{L}}\p{{M}}]{{1,30}}   # O'Brien, where l'Europe is two
                  | {with_apostrophe}                                    # Chang'e
                  | \p{{Lu}}[{_HYPHENS}]\d{{1,4}}\p{{L}}?\b               # F-16
                  | A[{_HYPHENS}]\p{{L}}{{3,30}}\b                       # A-level, though "A" is a stop word
                  | \p{{L}}{{1,15}}(?:\d{{1,4}}\.\d{{1,4}}|\$\p{{L}}{{1,15}})\b    # PM2.5, Ke$ha
                  | (?<![\w{_HYPHENS}])\d[{_HYPHENS}]\p{{Lu}}\p{{Ll}}{{1,30}}\b    # 7-Eleven
                  | \p{{L}}[\p{{L}}\p{{M}}\d]{{0,29}}(?:\+\+\d{{0,2}}|[+\#])(?![\w+\#])  # C++, C#
                  | (?<![\w.])\.NET\b
                  | {_LETTERS}(?:[&״]\p{{L}}{{1,9}}|(?<=[א-ת])"[א-ת]{{1,2}}\b)?
                )
              | (?<=[\p{{L}}\p{{M}}\p{{N}}.+\#])['’]{_CLITIC}
            )
            | [^\p{{L}}\p{{N}}] )""",
        regex.VERBOSE,
    )
