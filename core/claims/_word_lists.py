"""The small words on which a statement turns, and the words that add nothing to one.

Most of the first kind are stop words, so a comparison of terms cannot see them. A language that has no list
of stop words needs no list here: all its words are terms.
"""

NEGATIONS = {
    "ar": "لا لم لن ما ليس ليست ولا ولم وما غير دون",
    "bg": "не нито нищо няма без",
    "ca": "no ni cap mai sense tampoc",
    "cs": "ne nebyl nebyla nebylo nejsou není nemá nikdy žádný žádná žádné nic ani aniž bez",
    "da": "ikke aldrig ingen intet nej uden",
    "de": "nicht nichts kein keine keinem keinen keiner keines nie niemals weder ohne",
    "el": "δεν δε μη μην όχι ούτε χωρίς",
    "en": """not no never none nobody nothing nowhere neither nor without cannot hardly barely scarcely lack
        lacks lacked lacking n't ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't
        mustn't needn't shouldn't wasn't weren't won't wouldn't arent didnt doesnt dont isnt wasnt""",
    "es": "no ni nada nunca jamás ningún ninguna ninguno sin tampoco",
    "fa": "نه نیست نیستند نمی نباید هیچ بدون بی",
    "fi": "ei en et emme ette eivät eikä ilman",
    "fr": "ne n pas non ni aucun aucune jamais sans",
    "he": "לא אין אינו אינה אינם שלא ולא ללא בלי",
    "hi": "नहीं न ना मत बिना",
    "hu": "nem ne sem se nincs nélkül",
    "id": "tidak tak bukan belum tanpa",
    "it": "non né nessun nessuna nessuno senza",
    "ja": "ない なか なく ず せ せん ん ません",
    "ko": "안 못 없다 없는 않다 않는 않은 않았다 아니라",
    "nl": "niet niets geen nooit zonder",
    "no": "ikke aldri ikkje ingen nei uten",
    "pl": "nie nic nigdy brak ani bez",
    "pt": "não nem nunca nenhum nenhuma sem",
    "ro": "nu nici fără",
    "ru": "не нет ни никогда без",
    "sk": "nie nič ani bez nebol nebola nebolo",
    "sv": "inte aldrig ej ingen inget inga nej utan",
    "th": "ไม่ มิ ไม่ได้ ไม่มี",
    "tr": "değil değildir yok hiç hayır",
    "uk": "не ні немає без",
    "vi": "không chưa chẳng",
    "zh": "不 没 没有 未 无 非 不是 不会 不能 并未 沒 沒有 無 不會",
}
NEGATION_LAST = "fa hi ja ko tr"  # the languages that put it after what it negates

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
