"""Invented texts by which an encoder learns how its model behaves."""

UNRELATED = (
    "The harvest of apples was late this year because of a cold spring.",
    "A goalkeeper saved two penalties in the semi-final.",
    "Parliament debated a new law on pensions until midnight.",
    "Astronomers have measured the mass of a distant star.",
    "The orchestra will tour with a symphony by a young composer.",
    "Shares in the airline fell after it warned of lower profits.",
    "A vaccine against the disease is being tested in hospitals.",
    "Heavy snow has closed the mountain roads.",
    "The software update fixes a fault in the phone's camera.",
    "A court has sentenced a burglar to prison.",
    "Teachers want smaller classes in primary schools.",
    "Soldiers have crossed the border, the defence ministry said.",
    "The chef serves a soup of leeks and smoked fish.",
    "Archaeologists found a tomb under the temple.",
    "Whales have returned to the bay to breed.",
    "The actress has married her childhood friend.",
)

# A multilingual model puts each turn in much the same direction in all its languages.
_TURNS = """
    approved/blocked accepted/rejected proposed/approved upheld/overturned imposed/lifted tightened/eased
    rising/falling changed/unchanged opened/closed started/ended threatened/started delayed/cancelled
    winning/losing competing/victorious succeeding/failing buying/selling importing/exporting
    alive/dead injured/killed ill/dead missing/found safe/dangerous damaged/destroyed broken/repaired
    guilty/innocent convicted/acquitted arrested/released arrested/charged charged/convicted convicted/jailed
    admitting/denying hired/fired suspended/fired resigning/staying leaving/returning north/south east/west
"""
OPPOSITES = tuple(tuple(f"They were {word}." for word in turn.split("/")) for turn in _TURNS.split())
