"""First words that lean on the sentence before, in other languages. Listed like the stop words."""

DANGLING_OPENERS: dict[str, str] = {
    "ar": "هو هي هم وهو وهي وهم لكن ولكن لكنه كما كذلك أيضا لذلك وهذا وهذه ذلك ثم وأضاف وأضافت وتابع بدوره",
    "bg": "той тя те то това тези но обаче също освен затова така тогава междувременно там и а",
    "ca": (
        "ell ella ells elles això aquest aquesta aquests aquestes però també tanmateix així mentrestant "
        "llavors i"
    ),
    "cs": (
        "on ona oni ten ta ti to tento tato toto tyto ale avšak nicméně také proto mezitím navíc jeho její "
        "jejich a dodal"
    ),
    "da": (
        "han hun hans hendes dette denne disse men dog også derfor desuden samtidig imens derefter "
        "alligevel og"
    ),
    "de": (
        "er sie ihm ihr dies diese dieser dieses aber doch jedoch auch außerdem zudem dabei deshalb daher "
        "unterdessen dennoch danach damit und"
    ),
    "el": (
        "αυτός αυτή αυτό αυτοί αυτές αυτά εκείνος εκείνη αλλά όμως ωστόσο επίσης επιπλέον έτσι παράλληλα και"
    ),
    "es": (
        "él ella ellos ellas esto eso ello ese esa estos estas pero además también tampoco asimismo "
        "entonces así y añadió agregó"
    ),
    "fa": "او وی آنها آنان ایشان اما ولی همچنین بنابراین سپس البته لذا و",
    "fi": "hän he hänen heidän se ne tämä nämä mutta kuitenkin myös lisäksi siksi silti samalla sitten ja",
    "fr": (
        "elle ils elles celui celle ceux celles cela ceci ces mais cependant toutefois pourtant néanmoins "
        "aussi ainsi puis ensuite donc et"
    ),
    "he": "הוא היא הם הן זה זאת אלה אבל אך אולם גם בנוסף לכן בינתיים לדבריו לדבריה",
    "hi": ("वह वे उसने उन्होंने उन्हें उसे उनके उनका उनकी उसके यह ये इसके इससे लेकिन परन्तु किन्तु मगर हालांकि इसलिए और फिर"),
    "hu": (
        "ő ők ez ezt ezek ennek ezzel de azonban viszont ugyanakkor emellett ezért eközben továbbá "
        "hozzátette és"
    ),
    "id": "ia dia mereka beliau ini itu namun tetapi tapi juga selain sementara kemudian lalu sedangkan dan",
    "it": (
        "egli lui lei loro essi ciò questo questa questi queste ma però tuttavia inoltre anche intanto "
        "quindi poi invece e"
    ),
    "ja": "彼 彼女 彼ら これ それ この その これら しかし だが ただ ただし また さらに そして 一方 なお",
    "ko": (
        "그는 그녀는 그들은 이들은 그 이는 이에 이어 그러나 하지만 그런데 또 또한 그리고 한편 따라서 그래서 "
        "다만"
    ),
    "nl": (
        "hij zij ze hun dit dat deze die maar echter ook bovendien daarom daarna daarnaast ondertussen "
        "intussen toch en"
    ),
    "no": (
        "han hun hans hennes dette denne disse men imidlertid også derfor dessuten samtidig likevel "
        "deretter og"
    ),
    "pl": (
        "on ona oni one jego jej ich to ten ta te ale jednak natomiast także również ponadto dlatego "
        "tymczasem dodał i a"
    ),
    "pt": (
        "ele ela eles elas isso isto esse essa esses essas mas porém contudo entretanto também além assim "
        "então e"
    ),
    "ro": "el ea ei ele acesta aceasta aceștia acestea asta dar însă totuși astfel apoi iar și",
    "ru": "он она они оно его её ее их это этот эта эти но однако также кроме поэтому затем тогда и а",
    "sk": (
        "on ona oni ten tá to tento táto toto tieto ale avšak tiež preto medzitým navyše jeho jej ich a dodal"
    ),
    "sv": "han hon hans hennes detta denna dessa men dock också även därför dessutom samtidigt därefter och",
    "th": "เขา เธอ มัน พวก นี่ นั่น แต่ และ นอกจาก ทั้งนี้ ส่วน ซึ่ง",
    "tr": "o onlar onun ona bu bunlar bunun buna bunu ama ancak fakat ayrıca oysa böylece çünkü ve",
    "uk": "він вона вони воно його її їх це цей ця ці але однак проте також крім тому водночас потім і а",
    "vi": "họ nó hắn đó đây nhưng tuy song còn cũng và vậy",
    "zh": (
        "他 她 它 他们 他們 她们 她們 这 這 这些 這些 那 该 該 但 但是 然而 不过 不過 此外 另外 同时 同時 "
        "因此 而"
    ),
}
