"""Words whose full stop may or may not end a sentence. The lists are model-written."""

from beamsum.core.text._tokens import word_set

# These stand before a name, so their full stop ends nothing.
TITLES = word_set("""
    Mr Mrs Ms Mx Dr Drs Prof Rev Fr Hon Gov Rep Reps Sens Gen Lt Col Maj Capt Cmdr Adm Sgt Cpl Pvt Pfc Spc
    Brig Det Insp Supt Atty Pres Messrs Mme Mlle Sra Srta Dra Sig Dott Mgr Ing Mt Ft vs v
    ул им гр проф акад κ κα
""")
# In capitals these are no acronyms: "ST. Arden", "MM. Arden et Vale".
SHOUTED_TITLES = frozenset(map(str.upper, TITLES)) | word_set("ST SR JR SEN MM SS DD SRES AV AVV DHR MEVR")

# These lead on to what they cite or compare, which may be a title that starts like a sentence.
INTRODUCING = word_set("""
    bijv bv bzw ca cf cfr ej eg eks esim evt evtl ex excl ggf ie incl inkl lt napr např np ofr resp sog tzn
    tzv tzw vgl viz див напр см
""")

# These stand before a number or a reference. Compared in lower case.
NUMBERING = word_set("""
    abb abs al approx art ca ch chap eq eqn eqs fig figs no nos nr op pp ref refs sec sect tab vol vols
""")

_WEEKDAYS = {
    "da": "man tir tirs ons tor tors fre lør søn",
    "de": "mo di mi do fr sa so",
    "en": "mon tue tues wed weds thu thur thurs fri sat sun",
    "es": "lun mar mié miér jue vie sáb dom",
    "fr": "lun mar mer jeu ven sam dim",
    "it": "lun mar mer gio ven sab dom",
    "nl": "ma di wo do vr za zo",
    "no": "man tir ons tor fre lør søn",
    "pl": "pon wt śr czw pt sob niedz",
    "pt": "seg ter qua qui sex sáb dom",
    "ru": "пн вт ср чт пт сб вс",
    "sv": "mån tis ons tor tors fre lör sön",
}
WEEKDAYS = {language: word_set(words) for language, words in _WEEKDAYS.items()}

# sentencex takes these for abbreviations, in any case. Spelled like this, they are ordinary words and names,
# or abbreviations that no name follows, so before a capital they end a sentence.
# A language's stop words count as well. A language that is not listed shares the English words.
_FINAL_WORDS = {
    "ca": "art auto bis con contra dir dit mar mega micro mini pot pro semi set sol súper tel ultra vol",
    "cs": "atd apod hod kol max min tel tis",
    "da": """
        alm bet bio da dav del din do eng etc fa fork form fru hum kal kap kat km kr lab lign lok mag mat mia
        mio ned nord osv sen sol søn tv Jan
    """,
    "de": "Art Bart Chr etc mag med Mio Mrd MwSt Std usf usw Jan",
    "en": """
        arc ark art cal co col con dept esq etc exec fed fig hr ill ma mar mass may me med min miss mm no nos
        ok op ore pa ref rep reps res rev sec yuk
        Art Bart Fed Ida Jan Ken May No Ok Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec
    """,
    "es": """
        auto bien bis contra extra etc kg km macro mar mega mg micro min mini mm mono poli post pro
        retro semi super ultra uni vice vid
    """,
    "fi": "ilm kom par res",
    "fr": "art etc mm sec sing vol",
    "it": """
        aia ali ama app bar bis boa cab cm eco ecc etc fa fai fan fans file fio gas gel gita go grano ira iva
        kg km laser led lei li long mai mar max me mia mio mm no nodo ore ora par pin pop post pro radar raid
        re rem set sia sol spa sport spot stop su targa te ted tir top tram tv uso va via vip web
        Anas Cgil Cisl Coni Enea Enel Eni Fiat Fifa Inail Inps Irpef Istat Iva Iveco Nasa Nato Ocse Oms Onu
        Opec Rai Ue Uefa Uil Unesco Unicef Usa
    """,
    "nl": """
        al bel best cap cm dat enz etc ex hand kg km lat mand max me mil min mm not or os pan pas pers
        pol rapp rit stat top trim ver vol volt want wet zin
    """,
    "pl": "gal hol itd itp lip mar port rum tur",
    "pt": "col ex",
    "ru": "кг куб долл дол жен мин муж руб сек тел тыс",
    "sk": "atď apod hod kol max min tel tis",
    "uk": "вид год дол коп ред тис чол га",
}
_FINAL_SETS = {language: word_set(words) for language, words in _FINAL_WORDS.items()}


def final_words(language: str) -> frozenset[str]:
    return _FINAL_SETS.get(language, _FINAL_SETS["en"])
