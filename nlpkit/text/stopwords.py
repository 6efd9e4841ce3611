"""Stop word lists, without the negations that carry a sentence's meaning."""

from functools import cache

from nlpkit.runtime.errors import UsageError
from nlpkit.text.lexicon import word_set

# Function words only. "Us" and "may" are left out: without case they are also a country and a month.
_ENGLISH = """
    a an the this that these those each every either some any all both such other another own same
    i me my mine myself we our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves
    who whom whose which what when where why how there here
    am is are was were be been being have has had having do does did doing
    will would shall should can could might must 's 'm 'd 'll 're 've ca wo sha ai
    about above across after along among around as at before below between by down during for from in into
    of off on onto out over through to toward towards under until up upon via with within
    and or but so yet if then than because although though while whereas whether since
    also again just too very once further more most much many
"""

_NEGATIONS = {
    "af": "nie geen nooit niks sonder",
    "ar": "لا لم لن ليس ليست لست لسنا ليسوا ما غير بدون دون ولا ولم ولن فلا بلا أبدا ابدا",
    "bg": "не няма никога нищо никой нито без",
    "bn": "না নয় নেই নাই নি ছাড়া",
    "br": "ne ket na nann ebet hep biskoazh morse netra",
    "ca": "no mai ni res cap ningú sense tampoc",
    "cs": "ne není nejsou nejsem nejsi nebyl nebyla nebyli nebyly nikdy nic nikdo ani bez žádný",
    "da": "ikke ej nej ingen intet aldrig uden hverken",
    "de": "nicht nichts nie niemals nein kein keine keinem keinen keiner keines niemand niemandem niemanden "
    "nirgends ohne weder",
    "el": "δεν δε μη μην όχι οχι ποτέ ποτε ούτε ουτε χωρίς χωρις τίποτα τιποτα κανείς κανεις κανένας ου ουκ ουχ",
    "eo": "ne nek neniam nenio neniu sen",
    "es": "no nunca jamás ni nada nadie ningún ninguna ninguno ningunas ningunos sin tampoco",
    "et": "ei ära mitte pole ilma ega",
    "eu": "ez gabe",
    "fa": "نه نیست نيست نیستند نيستند نیستم نيستم نمی نمي نبود نشده ندارد ندارند نباید نبايد هرگز هیچ هيچ بدون بی بي",
    "fi": "ei en et emme ette eivät eikä älä ilman koskaan",
    "fr": "ne n n' pas non jamais rien aucun aucune aucuns personne nul ni sans guère",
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
    "it": "non no mai né niente nulla nessuno nessuna nessun senza neanche nemmeno neppure",
    "ja": "ない なく なかっ なし ず ぬ ん ませ",
    "ko": "안 못 아니 않다 없다 아니다",
    "ku": "نە نا بێ بەبێ",
    "la": "non ne nec neque nihil numquam sine",
    "lt": "ne nei nėra niekas niekada be",
    "lv": "ne nav nē nekad nekas bez",
    "mr": "न नाही नये नको",
    "ms": "tidak tak bukan belum jangan tanpa tiada",
    "nl": "niet geen nooit niets niks niemand nergens nee noch zonder",
    "no": "ikke ikkje nei ingen intet aldri uten verken",
    "pl": "nie nigdy nic nikt ani bez żaden żadna żadne żadnych zaden zadna zadne zadnych",
    "pt": "não nao nunca jamais nem nada ninguém nenhum nenhuma sem",
    "ro": "nu nici niciodată nimic nimeni nicăieri fără fara",
    "ru": "не нет ни никогда ничего ничто никто нигде никуда никакой нельзя без",
    "sk": "nie nikdy nič nikto ani bez niet žiadny žiadna žiadne",
    "sl": "ne ni nisem nisi nismo niste niso nikoli nič nihče noben brez",
    "st": "ha se",
    "sv": "inte icke ej nej ingen inget inga ingenting aldrig utan varken",
    "sw": "si sio siyo hapana hakuna bila",
    "th": "ไม่ มิ ไม่ได้ ไม่ใช่",
    "tl": "hindi wala walang huwag",
    "tr": "değil yok hayır hiç hiçbir hiçbiri asla",
    "uk": "не ні немає нема ніколи нічого ніхто без",
    "ur": "نہیں ًہیں ًہیں نہ مت بغیر",
    "vi": "không chưa chẳng đừng",
    "yo": "kò kì má",
    "zh": "不 没 没有 不是 不能 不会 不要 无 非 未 别 莫 勿 毫不 从不 从未 绝不 决不 并不 并非",
    "zu": "cha",
}


@cache
def builtin_stopwords(language: str) -> frozenset[str]:
    """The language's stop words, in lower case."""
    if language == "en":
        return word_set(_ENGLISH)
    import stopwordsiso

    listed = "no" if language in ("nb", "nn") else language
    if not stopwordsiso.has_lang(listed):
        raise UsageError(
            f"There are no built-in stop words for --lang {language}. Give a list with --stopwords FILE, "
            f"or choose from: {' '.join(sorted(stopwordsiso.langs()))}."
        )
    words = {word.strip() for word in stopwordsiso.stopwords(listed) if len(word.split()) == 1}
    return frozenset(words - word_set(_NEGATIONS.get(listed, "")))
