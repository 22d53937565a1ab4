"""Common English forms that no suffix rule reaches. ROUGE-1.5.5 looks such forms up before it stems.

Each entry is a base form followed by its inflections. Words of up to three letters are never stemmed, so they
are not listed.
"""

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

BASE_FORMS = {form: base for base, *forms in map(str.split, _ENTRIES.split(";")) for form in forms}
