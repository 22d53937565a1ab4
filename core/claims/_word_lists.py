"""The small words on which a statement turns, and the words that add nothing to one.

Most of the first kind are stop words, so a comparison of terms cannot see them. A language that has no list
of stop words needs no list here: all its words are terms.
"""

# Words that make an event a plan, a possibility or a repetition. Those between two bars mean the same.
HEDGES = {
    "bg": "ще | може могат | трябва | пак",
    "ca": "serà seran | pot poden podria seria",
    "cs": "bude budou | by může mohl mohla mohou",
    "da": "vil ville | skal skulle | kan kunne | igen",
    "de": "wird werden | soll sollen sollte | will wollen | kann können könnte würde | muss müssen | wieder",
    "el": "θα | μπορεί μπορούν | πρέπει",
    "en": """will would shall 'll won't wouldn't | can could may might can't couldn't perhaps maybe possibly
        | must should shouldn't | if whether unless | again | almost nearly
        | expected expects expecting likely poised
        | allegedly reportedly rumoured rumored | unlikely | false falsely
        | denies denied deny | plans planned planning proposed | considers considering""",
    "es": "será serán habrá | puede pueden podría sería",
    "fa": "خواهد خواهند | شاید | باید",
    "fi": "voi voivat voisi ehkä | täytyy",
    "fr": "sera seront aura auront | peut peuvent pourrait serait seraient aurait auraient | doit",
    "he": "יהיה תהיה יהיו | יכול יכולה | שוב",
    "hi": "होगा होगी होंगे जाएगा करेगा | सकता सकती सकते | चाहिए",
    "hu": "fog fogja lesz lesznek | lehet lenne | kell",
    "id": "akan | bisa dapat mungkin | harus | kembali lagi",
    "it": "sarà saranno | può possono potrebbe sarebbe avrebbe | deve",
    "nl": "zal zullen | kan kunnen zou zouden | moet moeten | wil willen",
    "no": "vil ville | skal skulle | kan kunne | igjen",
    "pl": "będzie będą zostanie | może mogą by",
    "pt": "vai vão será serão | pode podem seria | deve",
    "ro": "va vor | poate pot ar | trebuie",
    "ru": "будет будут | может могут бы",
    "sk": "bude budú | by môže môžu",
    "sv": "kommer | ska skulle | kan kunde | igen",
    "th": "จะ | อาจ",
    "uk": "буде будуть | може можуть би",
    "vi": "sẽ",
    "zh": "将 会 將 會 | 可能",
}

# English has these lists too. In other languages a like word counts as a change, which loses no news.
OPPOSITES = """up down | above below | over under | more less | more fewer | most least | before after
    | for against | on off | inside outside | all some | many few | always sometimes | yes no | in out"""

# A verb means something else with one of these or without it: "called the strike", "called off the strike".
PARTICLES = "out off up down away against"

# They say who spoke or when, or only link two words.
NEUTRAL = """a an the that has have had said says say stated states state added adds told announced announces
    confirmed confirms reported reports noted according today yesterday also mr mrs ms official officials
    spokesman spokeswoman spokesperson"""

# A retelling may put one of these for another of its kind.
SMALL_SYNONYMS = "is are was were has have had been | in at on | which who that | because as since"

SYNONYMS = """close shut | resign quit | buy bought purchase acquire | injure hurt wound | begin began start
    | find found discover | arrest detain | fire blaze | rise rose risen increase | fall fell fallen drop
    | repair fix mend | halt stop | big large | home house | lose lost loss | win won | sell sold sale
    | pay paid | die death dead"""

# Verbs that tell how things stand, and so no event.
STATES = """appear appears believe believes claim claims claimed continue continues face faces include
    includes mean means need needs remain remains seem seems set show shows suggest suggests think thinks want
    wants"""

# Capitalised like names in these two languages, but they tell a time.
CALENDAR = """monday tuesday wednesday thursday friday saturday sunday january february march april may june
    july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec montag
    dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz mai juni juli oktober dezember"""

UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
