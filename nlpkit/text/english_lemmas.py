"""English lemmas: a table of irregular forms, and a dictionary to choose among the regular ones.

The dictionary alone also respells words ("defence"), expands acronyms ("ISS") and holds archaic
forms ("playe"), so its answer counts only where an inflection explains it.
"""

import hashlib
import importlib.util
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from nlpkit.io.output import write_blocks
from nlpkit.runtime.caches import prune
from nlpkit.runtime.errors import NlpkitError
from nlpkit.text.lexicon import word_set

# lemma:form,form. A form that is more often a word of its own ("ground", "bit", "rose") is left out.
_IRREGULAR = """
    be:am,is,are,was,were,been,being,'m,'re have:has,had,having,'ve,ve do:does,did,done,doing
    go:goes,went,gone,gon will:'ll,ll,wo would:'d can:ca not:n't,nt a:an I:i,me he:him
    they:them this:these that:those p.m.:pm,PM a.m.:AM etc.:etc sale:sales
    mean:means,meant remain:remains big:bigger,biggest good:better,best bad:worse,worst far:farther,farthest
    arise:arose,arisen awake:awoke,awoken bear:born,borne beat:beaten become:became begin:began,begun
    bend:bent bite:bitten bleed:bled blow:blew,blown break:broke,broken breed:bred bring:brought build:built
    burn:burnt buy:bought catch:caught choose:chose,chosen cling:clung come:came creep:crept deal:dealt
    die:dying dig:dug draw:drew,drawn dream:dreamt drink:drank drive:drove,driven dwell:dwelt eat:ate,eaten
    fall:fell,fallen feed:fed feel:felt fight:fought find:found flee:fled fling:flung fly:flew,flown
    forbid:forbade,forbidden forget:forgot,forgotten forgive:forgave,forgiven foresee:foresaw,foreseen
    freeze:froze,frozen get:got,gotten give:gave,given grow:grew,grown hang:hung hear:heard hide:hid,hidden
    hold:held keep:kept kneel:knelt know:knew,known lay:laid lead:led leap:leapt learn:learnt leave:left
    lend:lent lie:lain,lying light:lit lose:lost make:made meet:met mislead:misled mistake:mistook
    overcome:overcame oversee:oversaw,overseen overtake:overtook,overtaken overthrow:overthrew,overthrown
    pay:paid prove:proven rebuild:rebuilt repay:repaid rewrite:rewrote,rewritten ride:rode,ridden ring:rang
    rise:risen run:ran say:said see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken shine:shone
    show:shown shrink:shrank,shrunk sing:sang,sung,singing sink:sank,sunk sit:sat slay:slew,slain sleep:slept
    slide:slid speak:spoke,spoken speed:sped spend:spent spin:spun spring:sprang,sprung stand:stood
    steal:stole,stolen stick:stuck sting:stung strike:struck strive:strove,striven swear:swore,sworn
    sweep:swept swim:swam,swum swing:swung,swinging take:took,taken teach:taught tear:tore,torn tell:told
    think:thought throw:threw,thrown tie:tying undergo:underwent,undergone understand:understood
    misunderstand:misunderstood undertake:undertook,undertaken uphold:upheld wake:woke,woken wear:wore,worn
    weave:wove,woven weep:wept win:won withdraw:withdrew,withdrawn withhold:withheld withstand:withstood
    write:wrote,written child:children grandchild:grandchildren foot:feet goose:geese louse:lice man:men
    mouse:mice ox:oxen tooth:teeth life:lives wife:wives knife:knives leaf:leaves half:halves shelf:shelves
    thief:thieves calf:calves sky:skies criterion:criteria phenomenon:phenomena bacterium:bacteria
    genus:genera corpus:corpora index:indices matrix:matrices vertex:vertices appendix:appendices
    analysis:analyses crisis:crises hypothesis:hypotheses thesis:theses nucleus:nuclei fungus:fungi
    stimulus:stimuli cactus:cacti radius:radii alumnus:alumni larva:larvae formula:formulae
    millennium:millennia
    close:closer,closest supply:supplies minute:mins hour:hrs year:yrs,yr lb:lbs through:thru
    determine:determining lens:lenses wing:winged intern:interned parenthesis:parentheses pole:poles
    age:aging long:longed smooth:smoothed,smoothing spring:springing midwife:midwives fantasy:fantasies
    curry:curries orgy:orgies untie:untied dispel:dispelled
"""

# These look inflected, but are nearly always nouns or adjectives of their own.
_UNINFLECTED = word_set("""
    meeting building training parking painting wedding morning evening clothing housing funding marketing
    trading timing bombing accounting engineering ceiling lighting wording spelling shopping dining recording
    understanding beginning feeling meaning warning warming hearing pricing rating landing shipping
    interesting amazing exciting boring annoying surprising charming disappointing outstanding willing
    frustrating embarrassing devastating frightening amusing welcoming ongoing upcoming during interested
    concerned pleased excited tired worried satisfied scared shocked disappointed impressed related advanced
    skilled qualified limited complicated surprised delighted crowded relaxed united married experienced
    detailed sophisticated talented beloved armed bored regards troops goods thanks news series species
    clothes trousers headquarters surroundings us its his hers ours yours theirs as weed pudding plumbing
    statistics number stranger owner offer matter latter wicked naked rugged ragged wretched wales hades
    measles annals uprising upbringing cunning forthcoming outgoing pending impending handwriting unwilling
""")

# An ending, and what may stand in its place in the lemma.
_ENDINGS = {
    "s": ("",),
    "es": ("",),
    "ies": ("y",),
    "ves": ("f", "fe"),
    "men": ("man",),
    **dict.fromkeys(("ed", "ing", "er", "est"), ("", "e")),
    **dict.fromkeys(("ied", "ier", "iest"), ("y",)),
}
_INFLECTED = tuple(_ENDINGS)
_NOUN_PLURALS = ("ers", "ists", "isms", "ments", "tions", "ships", "nces")
_COMMON_IN_CAPITALS = word_set(
    "an is me are was were been has had did does done got said went made came gave took best them"
)
# These keep their lemmas in lower-cased text, where other names look like none: "williams".
_PEOPLE = re.compile(r"[A-Z]\w{2,}(?:ans|ists|ites|lims|eks|abs|olics|ndus|gols|xons)")
_HAS_VERB_STEM = re.compile(r"[aeiouy].*ing$")  # not "thing" or "spring"
# The stem lost an e, or doubled its last letter: writing, serving, handling, setting.
_CHANGED_STEM = re.compile(r"(?:^[^aeiou]+[aeiou][^aeiouwxy]|[vcuz]|[^aeioulr]l|([bgmnpt])\1)ing$")
# Adjectives such as "unmanned" and "greed" have no verb, unlike "unlocked" and "agreed".
_NO_PARTICIPLE = re.compile(
    r"un(?!der|i[ft]|veil|lock|fold|cover|load|leash|pack|plug|ravel|earth|tie|roll|wrap|zip|dress)\w+ed"
    r"|(?!\w*(?:agr|fr|decr|guarant|refer)eed)\w+eed"
)
# Spellings that no word has today: "playe", "guarde", "cancell", "traffick".
_ARCHAIC = re.compile(
    r"(?:.[aeiou][xyw]|tach|[^aeiou]ch|sh|ss|[nc]k|aim|ear|elop|posit|[lnr][dkmnp]|[cflnpr]t)e$"
    r"|(?:ferr|[aeiou]\w*(?:[cdnqruv]e|[nt]a|ro)ll(?<!stall)(?<![ns]roll)|[aeiou][^aeiou]ell|..[fmn]ick)$"
)


class EnglishLemmas:
    def __init__(self) -> None:
        self._lemmas = _cached_table()

    def __call__(self, tokens: list[str], lowered: list[str]) -> list[str]:
        lemmas, other = self._lemmas, self._other_lemma
        return [
            lemmas.get(token) or (other(token, lower) if lower in lemmas or token[-1] == "s" else token)
            for token, lower in zip(tokens, lowered, strict=True)
        ]

    def _other_lemma(self, word: str, lowered: str) -> str:
        """The lemma of a word that the table lacks as it is written."""
        if word != lowered:
            is_acronym = 1 < len(word) <= 4 and word.isupper() and lowered not in _COMMON_IN_CAPITALS
            return word if is_acronym else self._lemmas.get(lowered, word)
        is_plural = word.endswith(_NOUN_PLURALS) and word.isalpha() and word.capitalize() not in self._lemmas
        return word[:-1] if is_plural else word


def _cached_table() -> dict[str, str]:
    """Making the table takes as long as lemmatizing a large corpus, so it is kept between runs."""
    library = importlib.util.find_spec("simplemma")
    assert library is not None and library.origin is not None
    installed = f"{library.origin} {Path(library.origin).stat().st_mtime_ns}"
    digest = hashlib.sha256(Path(__file__).read_bytes() + installed.encode()).hexdigest()
    path = Path(platformdirs.user_cache_dir("nlpkit"), f"english-lemmas-{digest[:16]}.txt")
    with suppress(OSError, ValueError):
        forms, lemmas, _ = path.read_text("utf-8").split("\n")
        return dict(zip(forms.split(" "), lemmas.split(" "), strict=True))
    table = _make_table()
    prune(path.parent.glob("english-lemmas-*.txt"))
    with suppress(OSError, NlpkitError):  # nowhere to write: make it on every run
        write_blocks(path, [f"{' '.join(table)}\n{' '.join(table.values())}\n".encode()])
    return table


def _make_table() -> dict[str, str]:
    """Every known form's lemma. Names are there with their capitals."""
    from simplemma.strategies import DefaultDictionaryFactory

    fixed = {word: word for word in _UNINFLECTED}
    for entry in _IRREGULAR.split():
        lemma, forms = entry.split(":")
        fixed |= dict.fromkeys([*forms.split(","), *forms.replace("'", "’").split(",")], lemma)
    dictionary = dict(DefaultDictionaryFactory().get_dictionary("en"))
    words = (word for word in dictionary if word.lower() not in fixed and word.split() == [word])
    table = {word: _regular_lemma(word, dictionary) for word in words}
    peoples = {word.lower(): lemma.lower() for word, lemma in table.items() if _PEOPLE.fullmatch(word)}
    return table | peoples | fixed


def _regular_lemma(word: str, dictionary: Mapping[str, str]) -> str:
    if len(word) < 4 or not word.endswith(_INFLECTED):
        return word
    proposed, bases = dictionary[word], _possible_bases(word)
    if proposed == word and _HAS_VERB_STEM.search(word):
        verbs = [base for base in bases if base in (dictionary.get(base + "s"), dictionary.get(base + "es"))]
        proposed = (verbs[-1] if _CHANGED_STEM.search(word) else verbs[0]) if verbs else word
    if proposed not in bases or _NO_PARTICIPLE.fullmatch(word):
        return word
    is_verb_form = word.endswith(("ed", "ing"))
    if word.endswith(("ied", "fies")) and len(word) > 4 and word[:-3] + "y" in dictionary:
        return word[:-3] + "y"
    may_be_archaic = is_verb_form or word.endswith(("sses", "xes", "shes", "tches", "taches"))
    if may_be_archaic and _ARCHAIC.search(proposed) and proposed[:-1] in dictionary:
        return proposed[:-1]
    return proposed


def _possible_bases(word: str) -> list[str]:
    """Every word that a regular inflection could have turned into this one."""
    bases = []
    for length in range(1, 5):
        if replacements := _ENDINGS.get(word[-length:]):
            stem = word[:-length]
            bases += [stem + replacement for replacement in replacements]
            if len(stem) > 2 and (stem[-1] == stem[-2] or stem.endswith("ick")):  # stopped, panicked
                bases.append(stem[:-1])
    return bases
