"""Stop words for languages other than English, by ISO 639-1 code: lower case, NFC, separated by spaces.

Words are cut at apostrophes and hyphens, so elided forms and suffixes stand bare. Chinese, Japanese and Thai
list the pieces that ICU's word breaker yields.
"""

from functools import cache

# Function words, auxiliaries and the reporting verbs of news.
STOP_WORDS: dict[str, str] = {
    "ar": (
        "في من إلى الى على عن مع حتى منذ بين عند لدى خلال بعد قبل حول ضد دون نحو عبر فوق تحت أمام و أو او "
        "أم ثم بل لكن ولكن لكنه إن أن ان إنه أنه انه إنها أنها انها بأن وأن لأن لان كما إذا اذا إذ لو لا لم "
        "لن ما ليس ليست ولا ولم وما قد لقد وقد فقد سوف هل هو هي هم هن هما أنا نحن أنت وهو وهي وهم هذا هذه "
        "ذلك تلك هؤلاء وهذا وهذه هنا هناك الذي التي الذين والذي والتي كان كانت كانوا يكون تكون وكان وكانت "
        "تم يتم كل بعض أي اي غير أيضا أيضاً ايضا فقط جدا أكثر حيث حين عندما بينما فيما مما بما كيف متى أين "
        "لماذا ماذا له لها لهم به بها بهم فيه فيها منه منها منهم عليه عليها عنه إليه وفي ومن وعلى ومع إلا "
        "الا أما مثل كذلك لذلك قال قالت قالوا يقول تقول وقال وقالت أضاف وأضاف وأضافت وأوضح وأشار ذكر وذكرت "
        "صرح بحسب حسب وفقا وفق"
    ),
    "bg": (
        "а аз ако бе без беше би бил била били било бъде бъдат бяха в вас ваш вече ви вие все всеки всички "
        "всичко всяка във върху ги го да дали до докато дори е един една едно за заради защо защото и из "
        "или им има имат имаше как каква какво както какъв като кога когато което които кой който коя която "
        "къде където към ли между ме мен ми много може могат мой му на над най нас наш не него негов "
        "неговата неговите нея ни ние нито нищо но някои някой няколко няма обаче около освен от още пак по "
        "повече под поради после пред преди през при с са само се себе си след сме според срещу сте съм със "
        "също своя своята своите та така такива там те тези техните ти то това тогава този той тази трябва "
        "тук тъй тя тях у чрез че ще я каза казаха казва заяви заявиха съобщи съобщава добави посочи"
    ),
    "ca": (
        "a això així al als algun alguna alguns algunes allà allò altra altre altres amb aquell aquella "
        "aquells aquelles aquest aquesta aquests aquestes aquí ara cada cap com contra d de del dels des "
        "després durant abans el els ell ella ells elles em en encara entre era eren es és essent està "
        "estan estava estar et fins fou ha han has havia havien haver he hem hi ho i ja jo l la les li llur "
        "m mateix mateixa me més mentre meu meva molt molta molts moltes n ne ni no només nosaltres nostre "
        "nostra ens o on pel pels per però perquè pot poden podria qual quals quan quant que què qui quin "
        "quina s se segons sense ser serà seran seria seu seus seva seves si sí sigui sobre som són sota t "
        "també tampoc tan tant te té tenen tot tota tots totes tu un una uns unes us va van vaig vam "
        "vosaltres doncs dit diu diuen dir afirmat afirma afegit explicat assegurat declarat"
    ),
    "cs": (
        "a aby ale ani aniž ano asi až bez bude budou by bych byl byla byli bylo byly být co což či další "
        "do dokud dále ho i já jak jaké jako je jeho jej její jejich jejím jemu jen jenž jež ještě ji jich "
        "jim již jsem jsi jsme jsou jste jí k kam kde kdo kdy když ke která které kterého kterém kterou "
        "který kterých kterým kteří kvůli každý má mají mezi mi mít měl měla měli mělo mohl mohla mohou "
        "může my mě na nad nám nás náš naše ne nebo nebyl nebyla nebylo nejsou není než nich nic ním ní něj "
        "něm něco některé několik o od on ona oni ono pak po pod podle pokud pouze pro proti proto protože "
        "proč před přes při s se sebe si své svého svou svůj svých svým ta tak také takže tam tato te tedy "
        "ten tento teď této tím to toho tohoto tom tomto tomu toto tu tuto ty tyto těchto též u už v ve "
        "velmi více však všech všechny vy z za zatímco zda ze že během řekl řekla řekli říká uvedl uvedla "
        "uvedli uvádí dodal dodala sdělil prohlásil"
    ),
    "da": (
        "ad af al alle allerede alt altså anden andet andre at bare blandt blev blevet blive bliver både da "
        "de dem den denne der deres derfor det dette dig din disse dit dog du efter eller en end endnu er "
        "et flere for fordi fra få får fik før gennem godt ham han hans har havde have haft hen hende "
        "hendes her hos hun hvad hvem hver hvilke hvilken hvilket hvis hvor hvordan hvorfor hvornår i "
        "ifølge igen ikke ind inden ingen intet jeg jer jeres jo kan kun kunne lige lidt man mange med "
        "meget mellem men mens mere mest mig min mine mit mod må måtte ned nej nogen noget nogle nok nu når "
        "og også om op os over på samme samt selv selvom siden sig sin sine sit skal skulle som stadig så "
        "sådan til ud uden under var ved vi vil ville vores være været siger sagde sagt fortæller fortalte "
        "oplyser oplyste tilføjer"
    ),
    "de": (
        "ab aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim bereits "
        "bin bis bist da dabei dafür damit dann daran darauf das dass daß dazu dem den denen denn der deren "
        "des dessen die dies diese diesem diesen dieser dieses doch dort du durch ein eine einem einen "
        "einer eines einige er es etwa etwas für gab gegen gewesen gibt habe haben hat hatte hatten hätte "
        "hier ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im immer in ins ist ja jede jeder jedoch jetzt "
        "kann kein keine keinen können konnte könnte laut man mehr mein meine mich mir mit muss müssen nach "
        "nicht nichts noch nun nur ob oder ohne schon sehr sei seien sein seine seinem seinen seiner seit "
        "selbst sich sie sind so soll sollen sollte sondern sowie über um und uns unser unsere unter viel "
        "viele vom von vor während war wäre waren warum was wegen weil welche welcher wenn wer werde werden "
        "wie wieder will wir wird wo wollen worden wurde wurden würde zu zudem zufolge zum zur zwar "
        "zwischen sagte sagten sagt gesagt erklärte teilte berichtete betonte"
    ),
    "el": (
        "ο η το οι τα του της των τον την τη τους τις ένας μια μία ένα ενός μιας έναν και κι ή είτε ούτε "
        "αλλά όμως ωστόσο ενώ αν εάν όταν ότι πως που πού πώς γιατί επειδή καθώς αφού ώστε όπως όπου να θα "
        "δεν δε μη μην ας σε στο στον στη στην στα στους στις στων με για από απ προς κατά μετά πριν χωρίς "
        "μέχρι έως ως σαν παρά αντί μεταξύ επί υπό μέσα μέσω πάνω κάτω είναι ήταν είμαι είμαστε έχει έχουν "
        "έχω έχουμε είχε είχαν μπορεί μπορούν πρέπει εγώ εσύ εμείς εσείς μου σου μας σας αυτός αυτή αυτό "
        "αυτοί αυτές αυτά αυτού αυτής αυτών αυτόν αυτήν αυτούς εκείνος εκείνη εκείνο οποίος οποία οποίο "
        "οποίοι οποίες οποίου οποίων τι ποιος ποια κάθε κάποιος κάποια κάτι όλοι όλα όλες όλο άλλος άλλη "
        "άλλο άλλα πολύ πιο μόνο ακόμη ακόμα ήδη επίσης εδώ εκεί τώρα τότε έτσι όχι ναι όσο τόσο σύμφωνα "
        "είπε είπαν λέει δήλωσε ανέφερε αναφέρει πρόσθεσε τόνισε"
    ),
    "es": (
        "a al algo algún alguna algunas algunos allí ante antes aquel aquella aquí así aún aunque además "
        "ahora cada como cómo con contra cual cuál cuales cuando cuándo cuyo de del desde después donde "
        "dónde durante e el él ella ellas ello ellos en entre era eran es esa esas ese eso esos esta está "
        "estaba estaban están estar estas este esto estos estoy fue fueron fuera ha haber había habían "
        "habrá hacia han hasta hay he hemos haya la las le les lo los más me mi mí mis mientras misma mismo "
        "mucha muchas mucho muchos muy nada ni no nos nosotros nuestra nuestro o otra otras otro otros para "
        "pero poco por porque pues puede pueden podría que qué quien quién quienes se sea según ser será "
        "serán sería si sí sido siendo sin sino sobre solo sólo son soy su sus tal también tampoco tan "
        "tanto te tiene tienen tenía toda todas todo todos tras tu tú u un una unas uno unos usted y ya yo "
        "embargo dijo dijeron dice dicen dicho afirmó añadió agregó señaló explicó aseguró indicó declaró "
        "informó"
    ),
    "fa": (
        "و در به از که را با این آن برای تا بر هم نیز یا اما ولی اگر چون زیرا پس سپس هر همه هیچ یک یکی چند "
        "برخی دیگر دیگری خود من تو او ما شما آنها آنان ایشان وی اینها همین همان چنین چه چرا چگونه کجا اینکه "
        "آنکه آنچه است هست هستند نیست نیستند بود بوده بودند باشد باشند شد شده شدند شود شوند شدن می نمی ها "
        "های هایی ای ی اند ام تر ترین میشود می‌شود می‌شوند می‌کند می‌کنند می‌تواند کرد کرده کردند کند کنند "
        "کردن کنیم دارد دارند داشت داشته داد داده دهد خواهد خواهند باید نباید شاید نه بله بی بدون بین میان "
        "روی زیر پیش قبل بعد درباره سوی طی توسط مانند جز حتی فقط تنها بسیار خیلی بیشتر بیش هنوز اکنون اینجا "
        "آنجا همچنین بنابراین البته وقتی بلکه یعنی طبق گفت گفته گفتند می‌گوید افزود اظهار"
    ),
    "fi": (
        "ja sekä tai vai mutta vaan eli että jotta koska kun jos vaikka kuin kuten sillä joten siis myös "
        "vain jo vielä nyt sitten niin näin noin kuitenkin lisäksi edelleen hyvin erittäin ehkä aina ei en "
        "et emme ette eivät eikä olla olen olet on olemme olette ovat oli olivat ollut olleet ole olisi "
        "olevan ollaan voi voivat voisi voidaan pitää täytyy minä minun minua sinä sinun hän hänen häntä "
        "hänet hänelle hänellä me meidän meillä te teidän he heidän heitä heille heillä se sen sitä siinä "
        "siitä siihen sille siksi ne niiden niitä niissä niistä tämä tämän tätä tässä tästä tähän tällä "
        "nämä näiden näitä tuo tuon joka jonka jota jossa josta johon jolla jolloin jotka joiden joita "
        "joissa mikä minkä mitä missä mistä mihin miksi miten milloin kuka kaikki kaikkien jokin jotain "
        "mitään muu muut muun muiden muita itse oma oman kanssa mukaan jälkeen ennen aikana yli alle kautta "
        "vuoksi takia ilman vastaan välillä asti siellä täällä sanoi sanoo sanoivat kertoi kertoo totesi "
        "toteaa"
    ),
    "fr": (
        "à a afin ai ainsi alors après au aucun aucune aura auraient aurait auront aussi autre autres aux "
        "avaient avait avant avec avoir avons ayant c ça car ce ceci cela celle celles celui cependant ces "
        "cet cette ceux chaque chez ci comme comment contre d dans de déjà depuis des dès donc dont du elle "
        "elles en encore entre es est et étaient était étant été être eu eux fait fut furent ici il ils j "
        "je jusqu l la là laquelle le lequel les lesquels leur leurs lors lorsqu lorsque lui m ma mais me "
        "même mêmes mes moi moins mon n ne ni non nos notre nous on ont ou où par parce parmi pas pendant "
        "peu peut peuvent plus plusieurs pour pourquoi pourrait puis qu quand que quel quelle quelles "
        "quelque quelques quels qui quoi s sa sans se selon sera seraient serait seront ses si soit sommes "
        "son sont sous suis sur t ta te tes toi ton tous tout toute toutefois toutes très tu un une vers "
        "vos votre vous y doit également dit disent déclaré déclare affirmé affirme ajouté ajoute indiqué "
        "précisé expliqué"
    ),
    "he": (
        "של את על עם אל מן עד בין לפני אחרי לאחר אצל ללא בלי נגד מול תחת לפי פי כדי בגלל בשל למרות לגבי "
        "במהלך תוך כמו או אבל אך אלא אולם כי אם גם רק אף כן לא אין יש עוד כבר מאוד יותר פחות כך כאשר אשר כש "
        "אז לכן בנוסף זאת זה זו אלה אלו הזה הזאת הזו האלה אני אתה אנחנו אנו אתם הוא היא הם הן לי לך לו לה "
        "לנו להם להן בו בה בהם אותו אותה אותם אותי אותנו שלי שלו שלה שלנו שלהם עליו עליה עליהם ממנו ממנה "
        "מהם עצמו עצמה היה הייתה היתה היו יהיה תהיה יהיו להיות אינו אינה אינם יכול יכולה ניתן צריך כל כמה "
        "מה מי איך למה מדוע מתי איפה כאן שם פה עכשיו כעת עדיין שוב אחר אחרים אחד אחת שהוא שהיא שהם שלא ולא "
        "וגם וכן והוא והיא ואת ועל וכי בכל לכל מכל ב ה ו ל מ ש כ אמר אמרה אמרו אומר אומרת מסר מסרה נמסר "
        "הוסיף הוסיפה ציין לדברי לדבריו"
    ),
    "hi": (
        "का के की को में से पर ने तक लिए लिये द्वारा साथ बाद पहले बीच बारे दौरान बिना ओर तरह और या तथा एवं "
        "व लेकिन परन्तु परंतु किन्तु किंतु मगर बल्कि कि क्योंकि यदि अगर तो भी ही जब तब जबकि हालांकि हालाँकि "
        "इसलिए फिर अब अभी नहीं न ना मत है हैं था थी थे थीं हूँ हूं हो होता होती होते होना होने होगा होगी "
        "होंगे हुआ हुई हुए रहा रही रहे गया गई गयी गए गये जा जाता जाती जाते जाने जाएगा कर करता करती करते "
        "करना करने करेगा किया किए किये दिया दी दिए लिया सकता सकती सकते चाहिए चुका चुके वाला वाली वाले मैं "
        "मुझे मेरा मेरे हम हमें हमारे आप तुम वह वे वो यह ये इस उस इन उन इसे उसे इन्हें उन्हें इसका इसकी "
        "इसके उसका उसकी उसके उनका उनकी उनके इनके उसने उन्होंने इसमें इससे अपना अपनी अपने जो जिस जिन जिसे "
        "जिसमें जिसके जिससे जिन्हें कोई किसी कुछ सब सभी हर एक कई अन्य बहुत अधिक केवल क्या कौन क्यों कैसे कब "
        "कहाँ यहाँ यहां वहाँ वहां जहाँ जहां ऐसा ऐसे ऐसी जैसे जैसा कहा कहना कहते बताया अनुसार मुताबिक"
    ),
    "hu": (
        "a az egy és s vagy de hogy ha mert mint mivel míg bár pedig azonban viszont hanem illetve valamint "
        "tehát ezért így úgy is sem se nem ne igen már még csak majd most akkor aztán itt ott nagyon több "
        "sok minden mindig más másik egyik néhány olyan ilyen én te ő mi ti ők őt őket neki nekik nekem "
        "vele róla maga magát saját ez ezt azt ezek azok ennek annak ebben abban ezzel azzal erre arra "
        "erről arról ettől attól ehhez ahhoz ezen azon ezeket azért e aki akik akit ami amit amely amelyek "
        "amelyet amelynek amelyben amikor ahol ahogy mely melyik ki kik mit miért hogyan hol mikor van "
        "vannak volt voltak volna lesz lesznek lenne lett lehet legyen nincs kell kellett fog fogja meg el "
        "fel be le át után előtt alatt között közben miatt mellett nélkül által felé ellen óta során "
        "szerint számára keresztül belül ban ben án ra re nak nek mondta mondja elmondta közölte hozzátette "
        "nyilatkozta írta"
    ),
    "id": (
        "ada adalah adanya agar akan aku anda antara apa apabila apakah atas atau bagaimana bagi bahkan "
        "bahwa banyak beberapa begitu belum berbagai bisa boleh bukan dalam dan dapat dari daripada "
        "demikian dengan di dia dirinya hal hanya harus hingga ia ialah ini itu jadi jika juga kalau kami "
        "kamu kapan karena ke kembali kemudian kepada ketika kini kita lagi lain lainnya lalu lebih maka "
        "mana masih masing maupun melalui memang mengapa menjadi mereka merupakan meski meskipun mungkin "
        "namun nya oleh pada paling para per pernah pula pun saat saja sama sambil sampai sangat saya "
        "sebagai sebelum sebelumnya sebuah secara sedang sedangkan sehingga sejak sekarang sekitar selain "
        "selama seluruh sementara semua sendiri seorang seperti serta setelah setiap siapa sini suatu sudah "
        "supaya tak tanpa tapi telah tentang terhadap tersebut tetapi tidak untuk yaitu yakni yang kata "
        "katanya berkata mengatakan ujar ujarnya tutur ungkap menurut menambahkan menyatakan menjelaskan"
    ),
    "it": (
        "a ad agli ai al all alla alle allo alcuni alcune altra altre altri altro anche ancora avere aveva "
        "avevano avrebbe abbiamo c che chi ci ciò come con contro così cui d da dagli dai dal dall dalla "
        "dalle degli dei del dell della delle dello deve di dopo dove durante e è ed egli era erano essa "
        "essere essi fa fino fra fu furono già gli ha hanno ho i il in inoltre invece io l la le lei li lo "
        "loro lui ma me mentre mi mia mio molti molto ne negli nei nel nell nella nelle nello né noi non "
        "nostra nostro o ogni oltre per perché però più poi poco potrebbe possono può qua qualche quale "
        "quali quando quanto quasi quel quell quella quelle quelli quello quest questa queste questi questo "
        "qui quindi sarà saranno sarebbe se sé secondo sempre senza si sia siamo solo sono sopra sotto sta "
        "stanno stata state su sua sue sugli sui sul sull sulla sulle suo suoi ti tra tu tutta tuttavia "
        "tutte tutti tutto un una uno viene vengono verso vi voi detto dice disse dichiarato affermato "
        "aggiunto spiegato riferito"
    ),
    "ja": (
        "の に は を た が で て と し れ さ も な い か だ や へ ば ず ね よ ら り る っ う ん せ つ き く "
        "ある あり あっ いる おり する した しま せる なる なり なら なか なく ない れる られる です ます "
        "まし ま ろう たい たち てい てく でき できる こと もの ため よう ところ とき ほか うち から まで "
        "より など だけ ほど しか でも では ので ながら たり という といった として について によって "
        "により による において における に対して に対し に関する とともに これ それ あれ この その あの "
        "どの ここ そこ これら それら こう そう どう 何 私 我々 彼 彼女 彼ら また および 及び または そして "
        "しかし ただし ただ さらに なお 一方 すでに まだ もう とても 的 等 氏 さん 中 後 同 約 お ご 述 べ "
        "語 話 言 言う いう よる われ ろうと"
    ),
    "ko": (
        "이 그 저 이것 그것 이는 이를 이에 이런 그런 이러한 그러한 이번 이날 이후 여기 거기 것 것이 것은 "
        "것을 것으로 것이다 것이라고 수 등 등을 등이 등의 등에 및 또 또는 또한 혹은 그리고 그러나 하지만 "
        "그런데 그래서 따라서 그러면 한편 다만 즉 특히 더 덜 가장 매우 잘 안 못 다 모두 모든 각 다른 어떤 "
        "같은 같이 함께 다시 이미 아직 바로 약 중 때 때문에 뒤 후 전 동안 위해 위한 대해 대한 관한 통해 "
        "따라 따른 의해 인해 나 나는 내 내가 우리 우리는 저는 그는 그가 그의 그를 그녀 그녀는 그들 그들은 "
        "이들 이들은 자신의 은 는 가 을 를 의 에 에서 에게 로 으로 와 과 도 만 까지 부터 보다 고 며 라고 "
        "이라고 이다 있다 있는 있고 있을 있으며 있었다 있습니다 없다 없는 하다 한다 하는 한 할 하고 하며 해 "
        "했다 했고 했습니다 합니다 된다 되는 된 될 됐다 되었다 않다 않는 않은 않았다 아니라 입니다 말했다 "
        "밝혔다 전했다 덧붙였다 설명했다 따르면"
    ),
    "nl": (
        "aan af al alle alleen alles als altijd andere ben bij binnen daar daarom daarna dan dat de deze "
        "die dit doen door dus echter een één eens elk elke en er ge geen geweest haar had hadden heb "
        "hebben heeft hem hen het hier hij hoe hun ie iets ik in is ja je jij jullie kan kon konden kunnen "
        "maar mag me meer men met mij mijn moest moet moeten na naar nadat niet niets nog nu of om omdat "
        "onder ons onze ook op over reeds s sinds t te tegen terwijl tijdens toch toen tot tussen u uit uw "
        "van vanaf veel volgens voor vooral waar waarbij waarin waarom wanneer want waren was wat we wel "
        "welke werd werden wie wij wil willen worden wordt zal ze zeer zelf zelfs zich zij zijn zo zoals "
        "zonder zou zouden zullen zei zeiden zegt zeggen gezegd aldus meldt meldde verklaarde vertelde"
    ),
    "no": (
        "alle allerede alt andre annen annet at av bare blant ble bli blir blitt både da de deg dem den "
        "denne der dere deres derfor det dette din disse ditt du eller en enn er et ett etter flere for "
        "fordi fra få får fikk før gjennom ha hadde ham han hans har hatt henne hennes her hos hun hva hvem "
        "hver hvilke hvilken hvis hvor hvordan hvorfor i ifølge igjen ikke ikkje ingen inn ja jeg eg jo kan "
        "kun kunne litt man mange med meg mellom men mens mer mest min mine mitt mot mye må måtte ned nei "
        "noe noen nok nå når og også om opp oss over på samme samt seg selv siden sin sine sitt skal skulle "
        "slik som så til under ut uten var ved vi vil ville vår våre være vært å ein eit dei frå ho vart "
        "vere imidlertid likevel sier sa sagt forteller fortalte opplyser opplyste"
    ),
    "pl": (
        "a aby albo ale ani aż bardzo bez bo by być był była było byli były będzie będą chociaż ci co czy "
        "czyli dla dlaczego dlatego do gdy gdyż gdzie go i ich im inne innych iż ja jak jakie jako je "
        "jednak jego jej jest jestem jeszcze jeśli jeżeli już ją każdy kiedy kilka kto która które którego "
        "której który których którym którzy którą lecz lub ma mają miał miała mi między mnie mogą może "
        "można mu my mój na nad nam nas nasz nasze natomiast nawet nic nich nie niego niej nim niż o od "
        "około on ona one oni ono oraz po pod podczas ponad ponieważ poza przed przez przy również się "
        "sobie swoje swoich swojego swojej są ta tak takie także tam te tego tej temu ten teraz też to tu "
        "tutaj tych tylko tym tę u w we według więc więcej wiele wszystkie wszystko wszyscy wśród wobec z "
        "za ze że żeby zaś został została zostało zostały zostanie powiedział powiedziała mówi mówił dodał "
        "dodała stwierdził poinformował poinformowała podkreślił"
    ),
    "pt": (
        "a à ao aos às agora ainda além algum alguma alguns algumas ali antes apenas após aquela aquele "
        "aqui as assim até cada com como contra contudo cujo da das de dela dele deles depois desde dessa "
        "desse desta deste deve do dos durante e é ela elas ele eles em embora enquanto entre então era "
        "eram essa essas esse esses esta está estão estar estas estava estavam este estes eu foi foram for "
        "fosse há havia isso isto já lá lhe lhes lo la mais mas me menos mesma mesmo meu minha muita muitas "
        "muito muitos na nas não nem nessa nesse nesta neste no nos nós nossa nosso num numa o onde os ou "
        "outra outras outro outros para pela pelas pelo pelos pode podem pois por porém porque quais qual "
        "qualquer quando quanto que quem são se segundo seja sem sendo ser será serão seria seu seus sido "
        "só sob sobre sua suas também tão tem têm tendo ter teve tinha toda todas todo todos tudo um uma "
        "umas uns vai vão você disse disseram diz dizem afirmou afirma acrescentou declarou explicou "
        "informou"
    ),
    "ro": (
        "a acea aceasta această aceea acei acel acela acest acesta aceste acestea acestei acestor acestui "
        "acești aceşti acolo acum ai aici al ale alt alte altă am apoi ar are asta astfel asupra atunci au "
        "avea avut aș ca care că când cât către ce cea cei cel cele celor chiar ci cine conform cu cum da "
        "dacă dar de deci deja deoarece despre deși din dintre dintr doar după ea ei el ele era erau este e "
        "eu fi fie fiecare fiind foarte fost fără i iar îi îl în înainte însă între într încă își l la le "
        "li lor lui mai mea meu mi mult multe mulți ne nici noi nostru nu numai o ori pe pentru peste poate "
        "pot potrivit prin printre până s sa sale sau să său se spre sub sunt și şi te toate tot totuși "
        "toți trebuie tu un una unde unei unele unii unor unui unul va vor voi vă spus spune spun declarat "
        "afirmat adăugat precizat transmis"
    ),
    "ru": (
        "а без более бы был была были было быть будет будут в во вам вас ведь весь вот все всё всего всех "
        "вы где да даже для до его ее её ему если есть еще ещё же за затем здесь и из или им их к ко как "
        "какой когда кто кроме которая которого которое которой котором которую которые который которых ли "
        "либо лишь между меня мне много может могут можно мой мы на над нам нас наш не него нее неё ней нем "
        "нём нет ни них ним но ну о об однако около он она они оно от очень перед по под пока после потому "
        "почему поэтому при про против с со сам свой своей своего своих свои свою себе себя сейчас согласно "
        "среди так также такие такой там те тем теперь то тогда того тоже только том тот тут ты у уже хотя "
        "чем через что чтобы эта эти этих это этого этой этом этот эту я является словам сказал сказала "
        "говорит заявил заявила заявили сообщил сообщила сообщили сообщает отметил отметила добавил "
        "рассказал"
    ),
    "sk": (
        "a aby aj ak ako aká aké aký ale alebo ani asi až áno bez bol bola boli bolo bude budú by byť cez "
        "čo či do ďalší ďalšie ešte ho i iba ich im iné ja je jeho jej jemu ju k kam každý kde keď keďže "
        "kedy kto ktorá ktoré ktorého ktorej ktorí ktorom ktorú ktorý ktorých ktorým ku kvôli kým lebo len "
        "ma má majú mal mala mali malo mať medzi mi mňa mohol môže môžu mu my na nad nám nás náš naše nebol "
        "nebola nebolo než nich nie niečo niekoľko niektoré nič no ním ňom o od okrem on ona oni ono po "
        "počas pod podľa pokiaľ potom pre prečo pred preto pretože pri proti s sa seba si sme so som ste sú "
        "svoj svoje svojho svojich svoju ta tá tak takže tam táto teda tejto ten tento teraz tie tieto tiež "
        "to toho tohto tom tomto tomu toto tu túto ty tým u už v vo veľmi viac však všetci všetko všetky vy "
        "z za zatiaľ zo že povedal povedala hovorí uviedol uviedla uviedli dodal dodala vyhlásil informoval "
        "informovala"
    ),
    "sv": (
        "alla allt alltså andra annan annat att av bara bland blev bli blir blivit både de dem den denna "
        "deras dess dessa dessutom det detta dig din dit ditt dock du då där därför efter eftersom ej eller "
        "en enligt er ett fick flera från få får för före genom ha hade haft han hans har henne hennes hon "
        "honom hos hur här i icke igen in ingen inget inga innan inom inte ja jag ju kan kommer kunde kunna "
        "man med medan mellan men mer mest mig min mina mitt mot mycket många måste ned nej ni nu när någon "
        "något några och också om oss på redan samma samt sedan sig sin sina sitt själv ska skall skulle "
        "som så sådan sådana till trots under upp ur ut utan vad var vara varför varit varje vars vem vi "
        "vid vilka vilken vilket vill ville vår våra vårt än ännu är även åt över säger sa sade sagt "
        "berättar berättade uppger uppgav"
    ),
    "th": (
        "ที่ ซึ่ง อัน และ หรือ แต่ กับ แก่ แด่ ต่อ ของ ใน บน ใต้ จาก ถึง โดย เพื่อ สำหรับ ตาม ด้วย ระหว่าง "
        "ตั้งแต่ จน เมื่อ ขณะ หลัง ก่อน เพราะ เนื่องจาก จึง ดัง นั้น ถ้า หาก แม้ ว่า คือ เป็น อยู่ มี ได้ "
        "ให้ ไป มา จะ ก็ แล้ว ยัง กำลัง เคย ต้อง ควร อาจ คง สามารถ ถูก ไม่ ใช่ ไว้ ขึ้น ลง ออก เข้า การ "
        "ความ นี้ นี่ นั่น โน้น เหล่า ทั้ง ทั้งนี้ ทั้งหมด ทุก บาง แต่ละ หลาย อื่น อีก มาก กว่า ที่สุด "
        "เท่านั้น เพียง แค่ เลย กัน เอง อย่าง เช่น ส่วน รวม พร้อม เกี่ยว นอกจาก อย่างไร ก็ตาม อะไร ใคร ไหน "
        "ทำไม ใด ผม ฉัน เรา เขา เธอ มัน คุณ ท่าน พวก ตน นาย นาง ครับ ค่ะ คะ นะ ๆ ฯ ทำ ทำให้ กล่าว บอก ระบุ "
        "เผย เป็นการ"
    ),
    "tr": (
        "acaba ama ancak artık aslında ayrıca az bana bazı belki ben beni benim beri bile bir biri birçok "
        "birkaç biz bize bizim böyle bu buna bunda bundan bunlar bunları bunu bunun burada bütün çok çünkü "
        "da daha de değil diğer diye dolayı en eğer fakat gibi göre hangi hatta hem henüz hep hepsi her "
        "herhangi hiç için içinde ile ilgili ise işte kadar karşı kendi kendisi kez ki kim mi mı mu mü "
        "nasıl ne neden nerede niçin o olan olarak oldu olduğu olduğunu olacak olmak olması olup olur "
        "oluyor ona ondan onlar onları onların onu onun orada önce öyle rağmen sadece sen siz sonra şey "
        "şimdi şöyle şu tarafından tüm üzere üzerine var ve veya ya yani yine yok zaten arasında eden "
        "edildi edilen etti etmek nin nın nun nün in ın un ün e a ye yi yı ı i te ta den dan ten tan nde "
        "nda dedi diyor söyledi belirtti açıkladı kaydetti bildirdi konuştu"
    ),
    "uk": (
        "а або аби адже але б би без біля більше був була були було бути буде будуть в вам вас вже ви весь "
        "від він вона вони воно все всі всіх де для до дуже є ж же з за завдяки зараз згідно зі і із й його "
        "йому її їй їм їх коли крім лише має мають мене мені ми між мій може можуть можна на навіть над нам "
        "нас наш не неї нього ним них ні ніж о однак от ось перед під після по поки понад при про проте "
        "проти саме свій своє свого своєї свої своїх свою себе собі серед та так такий також такі там те "
        "теж тепер ти тим ті тільки то тобто того тоді той тому треба тут у уже усі хоча хто це цей ці цих "
        "цього цієї цьому цю ця через чи чим чого чому ще що щоб щодо я як яка яке який яким яких які якого "
        "якої якому яку якщо словами сказав сказала каже заявив заявила заявили повідомив повідомила "
        "повідомили повідомляє зазначив зазначила додав розповів"
    ),
    "vi": (
        "và hoặc hay nhưng mà thì là của cho với về từ đến tới tại ở trong ngoài trên dưới giữa sau trước "
        "bằng bởi vì do nên nếu tuy dù để khi lúc rằng như theo cùng qua vào ra lên xuống lại đã đang sẽ "
        "vừa mới từng vẫn còn cũng đều chỉ rất quá lắm khá hơn nhất không chưa chẳng đừng có được bị phải "
        "cần hãy các những mọi mỗi một vài nhiều ít cả này đó đây kia ấy nọ nào gì ai đâu sao vậy thế bao "
        "tôi ta chúng mình bạn họ nó hắn ông bà anh chị em cô cái chiếc sự việc điều nhau khác nữa rồi ngay "
        "luôn chứ à ạ nhé ư thôi nhằm khoảng song nói biết"
    ),
    "zh": (
        "的 地 得 了 着 著 过 過 是 在 有 和 与 與 及 以及 或 或者 而 而且 并 並 并且 並且 但 但是 然而 "
        "不过 不過 因为 因為 由于 由於 所以 因此 如果 虽然 雖然 就 都 也 还 還 又 再 才 只 很 更 最 已 已经 "
        "已經 曾 正在 将 將 会 會 要 能 可 可以 可能 应 應 不 没 沒 没有 沒有 未 被 把 让 讓 给 給 对 對 "
        "对于 對於 关于 關於 向 从 從 到 于 於 为 為 为了 為了 以 由 自 至 跟 比 之 其 其中 其他 所 等 上 "
        "下 中 内 內 后 後 前 时 時 里 裡 来 來 去 我 你 您 他 她 它 我们 我們 你们 你們 他们 他們 她们 "
        "她們 们 們 自己 这 這 那 这个 這個 这些 這些 那些 这样 這樣 这种 這種 此 该 該 各 每 某 一 一个 "
        "一個 一些 个 個 些 什么 什麼 怎么 怎麼 谁 誰 吗 嗎 呢 则 則 却 卻 即 仍 此外 同时 同時 不是 不会 "
        "不會 他的 他說 说 說 称 稱 表示 指出 据 據 根据 根據"
    ),
}


@cache
def stop_words_of(language: str) -> frozenset[str]:
    return frozenset(STOP_WORDS.get(language, "").split())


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


@cache
def negations_of(language: str) -> frozenset[str]:
    """The words that negate, in lower case."""
    return frozenset(NEGATIONS.get(language, "").split())
