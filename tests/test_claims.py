"""Whether a sentence retells a like one. All text is invented."""

import pytest

from beamsum.core.text import Change, Claim, Comparison

RETELLINGS = """
en The Tolland mill has closed after a boiler fault. | After a boiler fault, the mill at Tolland closed.
en The Tolland mill closed on Monday, its owner said. | The Tolland mill was shut, its owner confirmed.
en Forty-two homes lost power in Averly. | In Averly, 42 homes lost power.
en Prices rose by 3 per cent to £1,200. | Prices rose by 3% to £1200.
en Governor Ines Marlow vetoed the harbour tax on Friday, ending a row. | Marlow vetoed the harbour tax.
en The school will not open on Friday. | The school won't open on Friday.
en The ferry sank in Wendle Sound. | PORT AVERLY (Wire) - The ferry sank in Wendle Sound.
en The inn flooded after the storm. | The inn was flooded following the storm, officials said.
en Rovers and United signed the charter. | United and Rovers signed the charter.
en The old stone bridge collapsed in the flood. | In the flood the old bridge collapsed.
fr Le maire de Vals a démissionné après le vote. | Après le vote, le maire de Vals a démissionné.
de Die Brücke in Selbach ist seit Montag gesperrt. | Seit Montag ist die Brücke in Selbach gesperrt.
"""
CORRECTIONS = """
en The court upheld the ban. | The court has not upheld the ban.
en No passengers were hurt in the crash. | Passengers were hurt in the crash.
en The union will strike on Friday. | The union may strike on Friday.
en The board is expected to approve the sale. | The board approved the sale.
en The fire killed nine people. | The fire killed 11 people.
en The index closed at -3 points. | The index closed at 3 points.
en The deal is worth $5 million. | The deal is worth £5 million.
en The rate moved from 5 to 3. | The rate moved from 3 to 5.
en Exports are up in the north. | In the north, exports are down.
en Selby Rovers beat Averly United at home. | Averly United beat Selby Rovers at home.
en The bishop is in hospital. | The bishop is out of hospital.
en The vote takes place on Monday. | The vote takes place on Thursday.
en The panel approved the dam but not the road. | The panel approved the road but not the dam.
fr Le pont est ouvert aux camions. | Le pont n'est pas ouvert aux camions.
de Der Minister tritt zurück. | Der Minister tritt nicht zurück.
es El tribunal aprobó la fusión. | El tribunal no aprobó la fusión.
ru Мост открыт для грузовиков. | Мост не открыт для грузовиков.
hi पुल यातायात के लिए खुला है। | पुल यातायात के लिए खुला नहीं है।
zh 法院批准了这项合并。 | 法院没有批准这项合并。
"""
OTHER_SUBJECTS = """
en A frost warning is in force for Cobb Valley. | A frost warning is in force for Wendle Valley.
en AVERLY (Wire) - The council closed its schools. | SELBY (Wire) - The council closed its schools.
cs Povodeň zasáhla obec Lhota. | Povodeň zasáhla obec Jedlová.
"""
OTHER_WORDS = """
en The jury convicted the driver of fraud. | The jury acquitted the driver of fraud.
en The minister refused to resign over the leak. | The minister resigned over the leak.
en The minister resigned over the leak. | The minister withdrew after she resigned over the leak.
en The blast left 3 dead and 10 injured. | The blast left 10 dead.
en The union called off the strike. | The union called the strike.
en The port is closing to tankers. | The port is closed to tankers.
fr Le pont fermera aux camions. | Le pont a fermé aux camions.
de Der Rat stimmte für den Plan. | Der Rat stimmte gegen den Plan.
cs Soud fúzi schválil. | Soud fúzi neschválil.
tr Mahkeme birleşmeyi onayladı. | Mahkeme birleşmeyi onaylamadı.
"""


def pairs(table, change):
    return [(line[:2], *line[3:].split(" | "), change) for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("language", "old", "new", "change"),
    pairs(RETELLINGS, Change.NONE)
    + pairs(CORRECTIONS, Change.CORRECTION)
    + pairs(OTHER_SUBJECTS, Change.SUBJECT)
    + pairs(OTHER_WORDS, Change.WORDING),
)
def test_what_a_like_sentence_changes(language, old, new, change):
    assert Comparison(Claim(old, language), Claim(new, language)).change == change
