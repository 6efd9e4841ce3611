"""Stop words for the most used languages, and the negations to spare in the other languages' lists."""

# Function words only. English leaves out "us" and "may": without case they are also a country and a month.
FUNCTION_WORDS = {
    "en": """
        a an the this that these those each every either some any all both such other another own same i me my
        mine myself we our ours ourselves you your yours yourself yourselves he him his himself she her hers
        herself it its itself they them their theirs themselves who whom whose which what when where why how
        there here am is are was were be been being have has had having do does did doing will would shall
        should can could might must 's 'm 'd 'll 're 've ca wo about above across after along among
        around as at before below between by down during for from in into of off on onto out over through to
        toward towards under until up upon via with within and or but so yet if then than because although
        though while whereas whether since also again just too very once further more most much many
    """,
    "de": """
        der die das des dem den ein eine einer eines einem einen dieser diese dieses diesem diesen jener jene
        jenes jeder jede jedes jedem jeden alle allem allen aller alles solche solcher andere anderen anderer
        einige ich mich mir du dich dir er ihn ihm sie es wir uns ihr euch ihnen sich man selbst mein meine
        meiner meines meinem meinen dein deine deiner deines deinem deinen sein seine seiner seines seinem
        seinen ihre ihrer ihres ihrem ihren unser unsere unserer unseres unserem unseren euer eure wer wen wem
        wessen was welche welcher welches welchem welchen dessen deren denen wann wo wie warum da dort hier
        bin bist ist sind seid sei war warst waren wäre wären gewesen haben habe hast hat habt hatte hatten
        hätte hätten gehabt werden werde wirst wird werdet wurde wurden würde würden worden geworden können
        kann kannst konnte konnten könnte müssen muss muß musste sollen soll sollte sollten wollen will wollte
        ab an am ans auf aus bei beim bis durch für gegen hinter in im ins mit nach neben seit über um unter
        von vom vor während wegen zu zum zur zwischen und oder aber denn sondern doch dass daß ob wenn weil
        als obwohl damit also dann so auch noch schon nur sehr wieder mehr etwas dabei dafür daher daran
        darauf davon dazu
    """,
    "es": """
        el la los las lo un una unos unas al del este esta esto estos estas ese esa eso esos esas aquel
        aquella aquello aquellos aquellas cada todo toda todos todas otro otra otros otras mismo misma algún
        alguna algunos algunas algo tal yo me mí tú te ti él ella ello ellos ellas le les se nosotros nosotras
        nos vosotros vosotras os usted ustedes mi mis tu tus su sus nuestro nuestra nuestros nuestras vuestro
        vuestra suyo suya que qué quien quién quienes cual cuál cuales cuyo cuya cuando cuándo donde dónde
        como cómo aquí allí ahí ser soy eres es somos sois son era eras éramos eran fue fui fueron sea sean
        será serán sería sido siendo estar estoy estás está estamos están estaba estaban estuvo haber he has
        ha hemos han hay había habían hubo haya habrá habría a ante bajo con contra de desde durante en entre
        hacia hasta para por según sobre tras y e o u pero sino si porque aunque pues mientras también ya muy
        más tan así entonces
    """,
    "fr": """
        le la les l' un une des du de d' au aux ce cet cette ces c' ceci cela ça celui celle ceux celles
        chaque tout toute tous toutes autre autres même mêmes quelque quelques tel telle je j' me m' moi tu te
        t' toi il elle on nous vous ils elles se s' soi lui leur leurs eux y en mon ma mes ton ta tes son sa
        ses notre nos votre vos qui que qu' quoi dont où quand comment pourquoi quel quelle quels quelles
        lequel laquelle lesquels ici là être suis es est sommes êtes sont étais était étions étiez étaient fut
        furent sera seront serait seraient soit soient été étant avoir ai as a avons avez ont avais avait
        avions aviez avaient eut aura auront aurait auraient ait eu ayant à après avant avec chez contre dans
        depuis entre jusque jusqu' par parmi pendant pour selon sous sur vers et ou mais donc car si comme
        lorsque lorsqu' puisque puisqu' parce alors ainsi aussi encore déjà puis très
    """,
    "it": """
        il lo la i gli le l' un uno una un' questo questa questi queste quest' quello quella quelli quelle
        quel quei quell' ogni tutto tutta tutti tutte altro altra altri altre stesso stessa alcuni alcune
        qualche io me mi m' tu te ti t' lui lei egli esso essa noi ci c' voi vi v' loro essi esse si s' sé li
        ne mio mia miei mie tuo tua tuoi tue suo sua suoi sue nostro nostra nostri nostre vostro vostra che
        chi cui quale quali quando dove come perché qui qua lì là essere sono sei è siamo siete ero era erano
        fu furono sarà saranno sarebbe sia siano stata stato stati state avere ho hai ha abbiamo avete hanno
        aveva avevano ebbe avrà avrebbe abbia avuto a ad al allo alla ai agli alle all' da dal dallo dalla dai
        dagli dalle dall' di d' del dello della dei degli delle dell' in nel nello nella nei negli nelle nell'
        su sul sullo sulla sui sugli sulle sull' con col per tra fra contro dopo durante verso e ed o od ma
        però se mentre quindi anche ancora già così poi molto più
    """,
    "nl": """
        de het een deze dit die dat elk elke ieder iedere alle alles andere enkele sommige zulke ik me mij jij
        je jou u hij hem zij ze haar wij we ons jullie hen hun zich zelf men mijn jouw uw zijn onze wie wat
        welk welke waar wanneer hoe waarom er hier daar ben bent is was waren geweest hebben heb hebt heeft
        had hadden gehad worden word wordt werd werden geworden zullen zal zult zou zouden kunnen kan kunt kon
        konden moeten moet moest aan achter bij door in met na naar naast om onder op over sinds te tegen
        tijdens tot tussen uit van vanaf via voor en of maar want dus als dan omdat terwijl hoewel toen ook
        nog al reeds zo toch weer zeer meer iets
    """,
    "pt": """
        o a os as um uma uns umas este esta isto estes estas esse essa isso esses essas aquele aquela aquilo
        aqueles aquelas cada todo toda todos todas tudo outro outra outros outras mesmo mesma algum alguma
        alguns algumas eu me mim tu te ti você vocês ele ela eles elas lhe lhes se si nós vós vos meu minha
        meus minhas teu tua seu sua seus suas nosso nossa nossos nossas dele dela deles delas que quem qual
        quais cujo cuja quando onde como porque aqui ali aí lá ser sou és é somos são era eram foi fui foram
        seja sejam será serão seria sido sendo estar estou está estamos estão estava estavam esteve ter tenho
        tem temos têm tinha tinham teve haver há havia houve ao aos à às de do da dos das em no na nos nas num
        numa por pelo pela pelos pelas para com contra desde entre até após sob sobre durante deste desta
        desse dessa neste nesta nesse nessa e ou mas pois embora enquanto também já ainda muito mais tão assim
        então
    """,
    "ru": """
        я меня мне мной ты тебя тебе тобой он его него ему нему им ним нём нем она её ее неё нее ей ней оно мы
        нас нам нами вы вас вам вами они их них ими ними себя себе собой сам сама сами мой моя моё мое мои
        твой наш наша наши ваш свой своя своё свое свои своей своего своих свою этот эта это эти этого этой
        этому этом этим этих эту тот та то те того той тому том тем тех ту такой такая такие весь вся всё все
        всего всей всех всем каждый другой другие кто что кого чего чем который которая которое которые
        которого которой которых какой где куда когда как почему здесь там тут быть был была было были буду
        будет будут есть в во на с со к ко у о об от до из за по под над при про для через между перед после
        около и а но или либо если чтобы хотя потому поэтому так также тоже же ли бы вот уже ещё еще только
        даже ведь очень более тогда потом
    """,
}

NEGATIONS = {
    "af": "nie geen nooit niks sonder",
    "ar": "لا لم لن ليس ليست لست لسنا ليسوا ما غير بدون دون ولا ولم ولن فلا بلا أبدا ابدا",
    "bg": "не няма никога нищо никой нито без",
    "bn": "না নয় নেই নাই নি ছাড়া",
    "br": "ne ket na nann ebet hep biskoazh morse netra",
    "ca": "no mai ni res cap ningú sense tampoc",
    "cs": "ne není nejsou nejsem nejsi nebyl nebyla nebyli nebyly nikdy nic nikdo ani bez žádný",
    "da": "ikke ej nej ingen intet aldrig uden hverken",
    "el": "δεν δε μη μην όχι οχι ποτέ ποτε ούτε ουτε χωρίς χωρις τίποτα τιποτα "
    "κανείς κανεις κανένας ου ουκ ουχ",
    "eo": "ne nek neniam nenio neniu sen",
    "et": "ei ära mitte pole ilma ega",
    "eu": "ez gabe",
    "fa": "نه نیست نيست نیستند نيستند نیستم نيستم نمی نمي نبود نشده ندارد ندارند "
    "نباید نبايد هرگز هیچ هيچ بدون بی بي",
    "fi": "ei en et emme ette eivät eikä älä ilman koskaan",
    "ga": "ní níl níor ná nach nár gan",
    "gl": "non nin nunca nada ninguén sen",
    "gu": "ન ના નથી નહીં નહિ",
    "ha": "ba babu",
    "he": "לא אין אל אינו אינה בלי ללא",
    "hi": "नहीं नहिं नही न ना मत बिना",
    "hr": "ne ni nije nisam nisi nismo niste nisu neće neću nećeš nećemo nećete nikad nikada ništa bez",
    "hu": "nem ne sem se nincs nincsen sincs soha sohase sosem semmi senki nélkül",
    "hy": "ոչ չի չէ առանց",
    "id": "tidak tak bukan bukanlah tidaklah belum jangan janganlah tanpa enggak",
    "ja": "ない なく なかっ なし ず ぬ ん ませ",
    "ko": "안 못 아니 않다 없다 아니다",
    "ku": "نە نا بێ بەبێ",
    "la": "non ne nec neque nihil numquam sine",
    "lt": "ne nei nėra niekas niekada be",
    "lv": "ne nav nē nekad nekas bez",
    "mr": "न नाही नये नको",
    "ms": "tidak tak bukan belum jangan tanpa tiada",
    "no": "ikke ikkje nei ingen intet aldri uten verken",
    "pl": "nie nigdy nic nikt ani bez żaden żadna żadne żadnych zaden zadna zadne zadnych",
    "ro": "nu nici niciodată nimic nimeni nicăieri fără fara",
    "sk": "nie nikdy nič nikto ani bez niet žiadny žiadna žiadne",
    "sl": "ne ni nisem nisi nismo niste niso nikoli nič nihče noben brez",
    "st": "ha se",
    "sv": "inte icke ej nej ingen inget inga ingenting aldrig utan varken",
    "sw": "si sio siyo hapana hakuna bila",
    "th": "ไม่ มิ ไม่ได้ ไม่ใช่",
    "tl": "hindi wala walang huwag",
    "tr": "değil yok hayır hiç hiçbir hiçbiri asla",
    "uk": "не ні немає нема ніколи нічого ніхто без",
    "ur": "نہیں ًہیں نہ مت بغیر",
    "vi": "không chưa chẳng đừng",
    "yo": "kò kì má",
    "zh": "不 没 没有 不是 不能 不会 不要 无 非 未 别 莫 勿 毫不 从不 从未 绝不 决不 并不 并非",
    "zu": "cha",
}
