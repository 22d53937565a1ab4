"""English word lists. They stand in for a part-of-speech tagger, and name no subject."""

STOP_WORDS = """
a about above according across after again against ago ahead all almost along already also although always
am amid among an and another any anyone anything are aren't around as at away be became because become
becomes been before behind being below beside besides between beyond both but by can can't cannot could
couldn't despite did didn't do does doesn't doing don't done down during each either else enough even ever
every everyone everything few for from further get gets getting go goes going gone got had hadn't has hasn't
have haven't having he her here hers herself him himself his how however i if in including indeed inside
instead into is isn't it its itself just least less like many may maybe me meanwhile might more most mr mrs
ms much must my myself near nearly neither never no nobody none nor not nothing now of off often on once one
only onto or other others our ours ourselves out outside over own per perhaps quite rather really said same
say saying says several shall she should shouldn't since so some someone something sometimes soon still such
than that the their theirs them themselves then there therefore these they this those though through
throughout thus to told too toward towards under unless unlike until up upon us very via was wasn't we well
went were weren't what whatever when where whether which while who whom whose why will with within without
won't would wouldn't yes yet you your yours yourself 's 're 've 'll 'd 'm n't
"""

# They carry content, but are no part of a keyphrase: verbs, and words of time, number and degree.
NOT_IN_PHRASES = """
able accept add adds admit agree allow allows announce appear appears apply argue argues arrive ask asks
avoid back began begin begins begun believe believes bought bring brings broke brought build built buy call
calls came carry caught cause causes choose chose come comes consider contain contains continue continues
create decide deny describe develop die discuss drew drove eat ensure enter establish exist expect expects
explain explains fail feel feels fell felt find finds flew follow follows fought found gave give given gives
grew grow grown happen happens hear heard held help helps hit hold holds hope hopes identify improve include
includes insist insists involve involves join keep keeps kept kill knew know known knows laid lead leads
learn leave leaves led left let lets live look looks lose lost made maintain make makes mean means meant meet
met move need needs occur occurs paid prevent produce protect prove provide provides put puts raise ran reach
read receive reduce refuse remain remains remove replace require requires rose run runs sat saw see seek
seeks seem seems seen sees sell send sent serve set sets show shown shows sold sought speak speaks spend spent
spoke start starts stay stood stop struck suggest suggests take taken takes tell tells tend think thinks
thought threw took tries try turn turns understand urge use uses want wants warn warns win wins won write
writes written wrote
adding asking becoming beginning bringing calling causing citing coming finding following giving helping
holding involving keeping killing leaving looking making moving providing putting seeking showing speaking
starting taking telling trying turning using
monday tuesday wednesday thursday friday saturday sunday january february march april june july august
september october november december jan feb aug sept oct nov dec today tomorrow tonight yesterday
morning afternoon evening night day days week weeks weekend month months year years hour hours minute minutes
time times o'clock a.m p.m am pm last next past recent early earlier late later latest current previous
two three four five six seven eight nine ten eleven twelve twenty dozen dozens hundred hundreds thousand
thousands million millions billion billions percent cent half first second third
aboard abroad afloat aground alive apart aside dead eastward northward southward westward
alone available best better big biggest certain clear different due entire far good hard important large
largest likely little lot lots main possible similar sure together unable various whole worse worst
mile miles kilometer kilometers kilometre kilometres feet inch inches acres
thing things way ways kind part example fact number spokesman spokeswoman spokesperson dr sen rep gov gen
people side photo familiar responsible worth wherever whenever
carries chosen detect drawn driven fallen flown recognize recognise regain risen stolen thrown
sgt lt col capt twice overnight nearby abroad anyway somewhat altogether elsewhere
"""

# As a sentence's first word, these lean on the sentence before.
DANGLING_OPENERS = """
he she they it his her their its him them this that these those such but and or so yet nor however also
meanwhile still instead then thus therefore moreover furthermore nevertheless nonetheless besides
otherwise previously
indeed likewise similarly consequently additionally finally later earlier afterward afterwards both neither
others another here plus because which i we you my our your
"""

# Spelled like this, these are no stop words.
NAMES = frozenset({"US", "WHO", "Am"})

# In capitals, these may still be part of a name.
ENDS_OF_NAMES = frozenset({"Day", "People", "Side", "Worth", "Night", "Times", "Way", "Week", "Year"})

# With the words in -ed, these mark a sentence that reports. A caption describes, in the bare present tense.
TENSED = """
am is are was were has have had do does did will would can could may might must shall should cannot 're 've
'll 'd 'm isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't won't wouldn't can't couldn't
said say says told according appear appears believe believes claim claims continue continues expect expects
face faces include includes mean means need needs plan plans remain remains report reports seem seems show
shows suggest suggests think thinks want wants warn warns
ate beat became began bought broke brought built came caught chose cost cut drew drove fell felt fled flew
fought found gave got grew heard held hit hurt kept knew laid led left lost made meant met paid put quit ran
rose sank sat saw sent set shook shot sold sought spent split spoke spread stole stood struck swept swore
taught thought threw took tore underwent went withdrew woke won wore wrote
"""

PERSONAL = "i me my we our you your"

BEFORE_VERBS = """
to will would can could may might must shall should not don't doesn't didn't won't can't cannot he she they we
i you who which also is are was were be been 're
"""

AFTER_VERBS = "a an the his her their its our my your him them it itself themselves this these those up out"

PREPOSITIONS = """
about against among as at between by during for from in into of on over through under via with
"""

# Seldom nouns, so they mostly stand between keyphrases. Their forms in -s count too.
VERBS = """
accelerate accommodate accompany accomplish accumulate accuse achieve acknowledge acquire activate adapt add
adjust admit adopt affect agree alleviate allocate alter analyse analyze announce anticipate apply arise
arrive assess assign assist assume attain attract avert avoid become behave belong bring buy calculate
calibrate choose coincide collect combine compare compensate compete comprise compute conclude confirm connect
consist constitute constrain construct consume contribute convert convey cope correlate correspond create
decide declare decompose deduce defend define deliver demonstrate denote deny depend depict deploy derive
describe destroy determine develop devise differ diminish disappear discover discuss distinguish distribute
divide dominate eliminate embed emerge emit employ enable encode encounter encourage enforce enhance enjoy
ensure entail enter establish evaluate evolve examine exceed exclude execute exert exhibit exist expand
exploit explore expose extend facilitate fail formulate fulfil fulfill generate govern grow happen hear
identify ignore illustrate implement imply impose improve incorporate indicate induce infer inform inhibit
initiate inspire integrate intend interact interpret introduce investigate isolate join kill learn lie locate
lose maintain manage manipulate meet mitigate motivate observe obtain omit operate oppose originate outperform
overcome participate penetrate perform persist possess predict prefer prepare preserve prevent proceed produce
promote propagate propose protect prove publish pursue raise reach react receive recommend recover reduce
refer refine reflect refuse regulate reject relate rely remove replace represent reproduce resemble resist
resolve respond restore restrict retain retrieve reveal satisfy select sell send serve simulate solve spend
stimulate submit succeed suffer suppose suppress survive sustain tackle tend threaten translate transmit treat
undergo understand undertake urge validate vanish vary violate
"""

# These and their plurals fit any text, so they name a subject only after another word: "greenhouse effect".
GENERAL_NOUNS = """
ability absence addition advantage aim amount application approach area article aspect attempt attention
author basis behavior behaviour benefit case challenge change chapter choice combination comparison concept
conclusion condition consequence consideration context contrast contribution decrease degree description
detail difference difficulty discussion effect effort end evidence extent factor feature figure focus form
goal idea impact importance increase influence insight instance interest issue knowledge lack letter level
literature majority manner matter nature objective official order overview paper place point possibility
presence problem purpose question range reason report respect result role section sense series situation step
study table task term type understanding value variety version view work
"""

# These judge a thing or point to it, and are seldom part of its name.
VAGUE_ADJECTIVES = """
actual additional appropriate basic brief common comparable considerable corresponding crucial detailed
difficult distinct easy effective efficient enormous essential excellent existing extensive extra former full
fundamental future great greater huge initial interesting latter limited major minor necessary new notable
novel numerous obvious overall particular popular present prior promising proposed reasonable related relevant
remaining remarkable respective resulting serious significant simple specific straightforward subsequent
substantial successful sufficient suitable typical unique useful usual vast wide
"""

# These join sentences or point to sources. They count as terms, but are no part of a keyphrase.
ASIDES = """
amongst furthermore hence herein moreover nevertheless nonetheless otherwise thereby therein versus whereas
whereby wherein whilst e.g. i.e. etc cf viz vs et eq eqs ref refs
"""
# So are these, but only when spelled like this. "Al Dunn" and "fig tree" are phrases.
SPELLED_ASIDES = frozenset({"al", "Fig", "Figs"})

# These end in -ed, -ing or -ly, but are nouns or can open a noun phrase.
NOT_VERBS_OR_ADVERBS = """
ally anomaly assembly belly bully butterfly daily deadly elderly family fly folly holy jelly lily monopoly
monthly quarterly rally reply supply weekly bed bred breed creed deed feed greed hatred red reed sacred seed
shed sled speed weed bombing building ceiling funding hearing housing king meeting ring ruling
shooting spending spring string training warning wedding wing
"""
