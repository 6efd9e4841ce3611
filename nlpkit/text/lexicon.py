"""The word lists behind the token and sentence rules. All entries are lower-case."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These keep their period. None is also a common word, because the rules ignore case.
ABBREVIATIONS = {
    "en": """
        mr mrs ms messrs dr drs prof st mt ft jr sr rev gen lt col maj sgt capt cpl pvt cmdr adm gov sen hon
        inc corp co ltd bros dept univ assn ave blvd rd vs etc viz cf eg approx esp ext attn vol vols
        pp ibid al jan feb apr jul aug sep sept oct nov dec mon tue tues thu thur thurs fri
        calif fla ariz okla colo conn ky mich minn neb nev tenn tex va vt wis wyo
        asst brig insp supt pfc govt
    """,
    "de": "hr fr dr prof st nr str bzw usw ca etc evtl ggf inkl vgl sog bspw abs bd mio mrd jh tel geb",
    "es": "sr sra srta sres dr dra prof ud uds etc pág núm art av avda aprox ej ee uu",
    "fr": "mm mme mlle dr pr st ste etc cf av apr env éd vol chap pp",
    "it": "sig sigg dott prof avv ing ecc pag cfr",
    "nl": "dhr mevr mr dr drs prof ir ing bijv enz etc nr blz ca",
    "pt": "sr sra srta dr dra prof etc pág av núm",
    "ru": "гг ул др пр см стр руб тыс проф акад",
}

# English words that a hyphen does not cut off: "e-mail", "non-stop", "career-wise".
PREFIXES = word_set("""
    e x anti arch bi co counter cross de ex extra hyper infra inter intra macro mega micro mid mini mis multi
    neo non over pan para post pre pro proto pseudo psycho quasi re semi socio sub super trans tri ultra un
    vice
""")
SUFFIXES = word_set("esque ish wise")

CLITICS = word_set("s m d ll re ve")
NEGATED = word_set(
    "ai are ca could dare did do does had has have is might must need sha should was were wo would"
)

# Two words written as one, and the length of the first.
FUSED = {"cannot": 3, "gonna": 3, "gotta": 3, "wanna": 3, "outta": 3, "ive": 1, "hes": 2, "youre": 3}
FUSED |= {"thats": 4, "whats": 4, "theres": 5, "theyre": 4}
FUSED |= {verb + "nt": len(verb) for verb in NEGATED - {"ca", "do", "wo", "sha"}}
# Words in other languages, so these are split only in text that is said to be English.
FUSED_IF_ENGLISH = {"dont": 2, "cant": 2, "wont": 2, "im": 1}

# What French, Italian and Catalan shorten before a vowel: "l'homme".
ELISIONS = {
    "fr": word_set("c d j l m n s t qu jusqu lorsqu puisqu quoiqu"),
    "it": word_set("c d l m n s t v un all dall dell nell sull coll quell quest anch com dov"),
    "ca": word_set("d l m n s t"),
}

# Cut from the number before them: "5pm", "20km".
UNITS = word_set("""
    am pm k m b bn mm cm km kg mg ml ft lb lbs oz mph hz khz mhz ghz kb mb gb tb min mins hr hrs yr yrs
""")

# A period before one of these is part of a file or host name.
DOTTED_ENDINGS = word_set("""
    com org net edu gov mil info biz io co uk de fr ru cn jp ca au nz eu ch nl ai dev
    txt csv tsv json xml htm html php asp pdf doc docx xls xlsx ppt pptx rtf wpd jpg jpeg png gif svg bmp
    mp wav avi mov zip gz tar exe dll bat js py cpp md yaml npz
""")

WHOLE_WORDS = word_set("w/o w/out b/c n/a c/o a/c i/o ph.d. ph.d b.sc. m.sc. b.phil. m.phil. d.phil.")

# The sentence rules see case and the next word, so they can use lists that the token rules cannot.

# No sentence ends with these.
TITLES = word_set("""
    mr mrs ms messrs dr drs prof st mt rev gen lt col maj sgt capt cpl pvt cmdr adm gov sen hon rep reps pres
    vs v viz cf eg e.g ie i.e approx esp attn p.s ps fr sra srta mme mlle sig dott dhr mevr z.b d.h bzw vgl
    asst brig insp supt pfc wm
""")
# These titles also end the name of a street, and so perhaps a sentence: "Main St. It is red."
STREETS = word_set("st dr")
# These end no sentence when a number follows: "no. 4".
BEFORE_NUMBERS = word_set("no nos fig figs art sec ch chap op para eq tel ph fax est ca mar jun sat sun wed")

# With a capital, these English words start a sentence and seldom continue a name.
SENTENCE_STARTERS = word_set("""
    a an the this that these those there here i he she it we you they his her its our my your their
    and but so yet if as at in on for from by with after before when while although though because since
    however also then thus therefore meanwhile now today what who why how where which please thanks thank
    let do does did is are was were can could would will some many most all both each other such no not
""")
INTERJECTIONS = word_set("oh ah o ha alas aye lo hark yahoo dear heaven heavens god lord")
# A capital is no sign of a new sentence on these: "at 10:30 AM Monday".
CALENDAR_WORDS = word_set("""
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july
    august september october november december eastern central mountain pacific
""")
# Short English words that are no abbreviations, so their period ends a sentence whatever follows.
SHORT_WORDS = word_set("""
    me him her it us you one two all any do did go got is am are was be can try see say eat buy pay use get
    in on up out off at to by of for too now yet so no not yes ok lol day way job man guy dog cat car lot
    bad big old new fun ago end bit
""")
