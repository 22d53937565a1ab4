"""The small words that the briefing looks for. In a language that a list lacks, its rule does nothing."""

from functools import cache

from beamsum.core.text import fold_word

# They mean another day when they are read a day later.
RELATIVE_DAYS = {
    "ar": "اليوم أمس غدا",
    "bg": "днес вчера утре",
    "ca": "avui ahir demà",
    "cs": "dnes dneska dnešní včera včerejší zítra zítřejší",
    "de": "heute gestern morgen heutigen gestrigen",
    "el": "σήμερα χθες αύριο",
    "en": "today tonight yesterday tomorrow overnight now currently",
    "es": "hoy ayer anoche mañana",
    "fa": "امروز دیروز فردا",
    "fi": "tänään eilen huomenna",
    "fr": "aujourd'hui hui hier demain actuellement",
    "he": "היום אתמול מחר",
    "hi": "आज कल",
    "hu": "ma tegnap holnap",
    "id": "kemarin besok",
    "it": "oggi ieri domani stasera stamattina",
    "ja": "今日 きょう 昨日 きのう 明日 あす",
    "ko": "오늘 어제 내일",
    "nl": "vandaag gisteren morgen vanavond vanochtend",
    "pl": "dziś dzisiaj wczoraj jutro",
    "pt": "hoje ontem amanhã",
    "ro": "azi astăzi ieri mâine",
    "ru": "сегодня вчера завтра",
    "sk": "dnes včera zajtra",
    "sv": "idag igår imorgon",
    "tr": "bugün dün yarın",
    "uk": "сьогодні вчора завтра",
    "zh": "今天 今日 昨天 昨日 明天 明日",
}

# One of these beside one of the `PERIODS` is relative too: "next month", "la semaine dernière".
THIS_LAST_NEXT = {
    "cs": "tento tuto příští minulý minulém minulou",
    "de": """diese dieser diesen diesem nächste nächsten kommende kommenden vergangene vergangenen letzte
        letzten""",
    "en": "this last next",
    "es": "este esta próximo próxima pasado pasada",
    "fr": "ce cette prochain prochaine dernier dernière",
    "it": "questo questa prossimo prossima scorso scorsa",
    "nl": "deze dit volgende volgend vorige vorig",
    "pt": "este esta nesta neste próximo próxima passado passada",
}
# Days, weeks, months and years, between bars.
PERIODS = {
    "cs": "ráno noc | týden týdnu víkend | měsíc měsíci | rok roce",
    "de": "nacht abend | woche wochenende | monat | jahr",
    "en": "morning afternoon evening night | week weekend | month | year",
    "es": "noche tarde | semana | mes | año",
    "fr": "matin soir nuit | semaine | mois | an année",
    "it": "notte | settimana | mese | anno",
    "nl": "nacht | week weekend | maand | jaar",
    "pt": "noite manhã | semana | mês ano",
}

# Anywhere in a sentence, these point back to another. First words are listed in `text`, for more languages.
POINTERS = {
    "cs": "tento tato toto tyto tohoto této těchto tímto tomto tuto také rovněž též však dále dodal dodala",
    "de": "dies diese dieser dieses diesen diesem ebenfalls jedoch zudem außerdem",
    "en": "these such also too however though instead likewise latter",
    "es": "ese esa esos esas estos estas dicho dicha también embargo añadió agregó",
    "fr": "ce cet cette ces celui celle également aussi cependant toutefois néanmoins ajouté ajoute",
    "it": "questo questa questi queste tale tali inoltre però tuttavia aggiunto",
    "nl": "deze dit ook echter bovendien",
    "pt": "esse essa esses essas também porém acrescentou",
}

# Verbs that name a speaker.
SPEECH = {
    "cs": "řekl řekla uvedl uvedla prohlásil prohlásila dodal dodala sdělil sdělila říká",
    "de": "sagte sagt erklärte betonte",
    "en": "said says told tells added adds wrote writes tweeted asked explained recalled warned noted",
    "es": "dijo afirmó declaró explicó señaló añadió",
    "fr": "dit déclaré affirmé expliqué indiqué ajouté précisé souligné",
    "it": "detto dichiarato spiegato aggiunto",
    "nl": "zei zegt aldus",
    "pt": "disse afirmou declarou explicou",
}

# They only join a sentence to the one before, so its start can move past them.
CONNECTIVES = {
    "cs": "Ale | Avšak | Nicméně",
    "de": "Aber | Doch | Und",
    "en": """But | And | Yet | However, | Still, | Notably, | Meanwhile, | In addition, | Additionally,
        | Moreover, | Furthermore, | Indeed, | In fact, | Also, | Interestingly, | Importantly,
        | Nevertheless,""",
    "es": "Pero | Sin embargo, | Además,",
    "fr": "Mais | Cependant, | Toutefois, | Néanmoins, | En outre,",
    "it": "Ma | Tuttavia, | Inoltre,",
    "nl": "Maar",
    "pt": "Mas | Porém, | No entanto,",
}

# They open a sentence that turns to another subject.
DIGRESSIONS = {
    "cs": "Z dalších zpráv | Mimochodem",
    "de": "Weitere Meldungen | Übrigens",
    "en": "In other | Elsewhere | Separately | In unrelated | In a separate | Also in the news | And finally",
    "es": "En otras noticias | En otro orden | Por otra parte",
    "fr": "Par ailleurs | Dans un autre | Dans le reste",
}

# The rest is English alone.
PRONOUNS = "he she they him her them his their"
TITLES = "mr mrs ms miss dr prof sir sen rep gov gen lt sgt capt col rev"
PRESENT = "is are says say remains remain still yet been"
FUTURE = "will 'll won't may expected scheduled due plans"
BACKGROUND = "previously formerly founded born"

# "The" needs no introduction before these.
SELF_EVIDENT = """afternoon air area autumn beginning city coast country day east economy end environment
    evening fall first future government ground head hospital internet last latest media moment month moon
    morning most nation next night north only past planet police public region sea season second sky south
    spring state summer sun third time top way weather week weekend west winter world year"""

# They stand for people whom a name can introduce: "the Rovers … the team".
COLLECTIVES = "couple duo group pair team trio"

# They stand for an event, a text or a person that must have been told.
STAND_INS = """accident announcement attack case change comment comments couple deal decision discovery duo
    episode event finding findings group incident issue letter man measure measures men message move news pair
    post problem remarks report result results situation statement study suspect team trio tweet victim
    victims video woman women"""


@cache
def listed(words: str) -> frozenset[str]:
    """The words of a list, as `Word.text` spells them."""
    return frozenset(map(fold_word, words.split()))


@cache
def phrases(alternatives: str) -> tuple[str, ...]:
    """The phrases of a list that has bars between them."""
    return tuple(filter(None, (phrase.strip() for phrase in alternatives.split("|"))))
