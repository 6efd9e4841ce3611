"""Language codes, and the case rules that depend on them."""

import re

from nlpkit.text.patterns import MASK

DEFAULT_LANGUAGE = "en"
SEGMENTED_LANGUAGES = ("ja", "zh", "th", "lo", "km", "my")  # written without spaces
_MASKS = re.compile(f"({MASK})")

# ISO 639-1, and the longer codes that only the lemmatizer uses.
_CODES = """
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz
    ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii
    ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi
    mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw
    sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk
    ur uz ve vi vo wa wo xh yi yo za zh zu ast enm grc hbs
"""


def language_code(name: str) -> str:
    """The language of a code or locale: "pt" for "pt-BR"."""
    code = re.split(r"[-_]", str(name).lower())[0]
    if code not in _CODES.split():
        raise ValueError(f"{name!r} is not a language code. Give its two letters, such as en, de, ja or zh.")
    return code


def lower_case(text: str, lang: str | None) -> str:
    """Masks such as <URL> keep their capitals, so that every command spells them alike."""
    if "<" not in text:
        return fold_case(text, lang)
    parts = _MASKS.split(text)
    parts[::2] = (fold_case(part, lang) for part in parts[::2])
    return "".join(parts)


def fold_case(text: str, lang: str | None = None) -> str:
    """Turkish and Azerbaijani pair I with ı. Everywhere, İ becomes i, with no stray combining dot."""
    if lang in ("tr", "az"):
        text = text.replace("I\u0307", "i").replace("I", "ı")
    return text.replace("İ", "i").lower()
