"""What addresses, numbers, emoji and masks look like, as patterns for the `regex` module.

None has a capturing group or needs a flag, so they combine freely. Each takes linear time.
"""

# Scripts written without spaces: their letters can touch an address or a number without being part of it.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = rf"[^\W{UNSPACED}]"

_URL_START = (
    r"(?i:https?|s?ftps?|wss?|file|git|ssh|s3)://"
    rf"|(?<!{_WORD}|@|{_WORD}[.-])(?:(?:[wW]ww|WWW)\.(?=\w)"
    r"|(?:[a-z0-9][a-z0-9-]{0,62}+\.){1,4}(?:com|org|net|edu|gov|io|ly|co|be|gl|me|tv)/(?=\w))"
)
_URL_PART = rf"(?:{_WORD}|[-/#%&=+~@$])"
_URL_PUNCTUATION = r"[.,;:!?'*|]"
_URL_BRACKETS = (
    rf"\((?:{_URL_PART}|{_URL_PUNCTUATION})*+\)(?!\()|\[(?:{_URL_PART}|:)*+\](?=[=\[/:])"  # Foo_(bar), a[0]=1
)
# Punctuation belongs to the address only if more of the address follows it.
_URL_REST = rf"(?:{_URL_PUNCTUATION}{{0,3}}+{_URL_PART}++|{_URL_BRACKETS})++"
# A host's name holds no comma or the like, so in "http://a.org,then" the word stays.
_BARE_HOST = r"(?<=://|[wW]\.)[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++(?=[,;!'*|])"
URL = rf"(?<![A-Za-z0-9])(?=[A-Za-z0-9-]{{1,63}}+[:.])(?:{_URL_START})(?:{_BARE_HOST}|{_URL_REST})"

EMAIL = (
    rf"(?<!{_WORD})(?:mailto:)?{_WORD}(?:{_WORD}|[.+%'-]){{0,63}}+"
    rf"@(?:(?:{_WORD}|-){{1,63}}+\.){{1,8}}[^\W\d_{UNSPACED}]{{2,24}}+"
)
HANDLE = rf"(?<!{_WORD}|@)@{_WORD}++(?:\.[a-z0-9_]++)*+(?:@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++)?"

# Digits inside a word, as in "html5" or "3rd", are part of the word.
NUMBER = rf"\d(?<!{_WORD}\d|\d[.,:٫٬]\d)\d*+(?:[.,:٫٬]\d++)*+(?!{_WORD})"

# Only the shapes that years, dates, ranges and amounts do not take.
PHONE = (
    rf"(?=[+(\d])(?<!{_WORD}|[+/=$€£#]|\d[-.,])(?:"
    r"\+[1-9](?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d|[ .-]?\(\d{1,4}\)){6,14}"  # +44 (0)20 7946 0958
    r"|(?:1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}[.-]\d{3}[.-]|\d{3} \d{3}[ -])\d{4}"  # (202) 555-0143
    r"|(?!\d\d[.-]\d\d[.-]\d{4}\b)(?<!\d )(?:\(0\d{1,4}\)|0[1-9]\d{0,3})(?:[ ./-]?\d){7,9}"  # 020 7946 0958
    r"|[2-9]\d\d[2-9]\d{6}"  # 2025550143
    r"|[2-9]\d\d-(?!1\d{3}|20\d\d|\d000)\d{4}"  # 555-0143
    rf")(?!{_WORD}|[-.,]\d|@)"
)

# Signs such as © and ↔ are text, unless a variation selector asks for their picture.
_PICTURE = r"(?:(?![©®™‼⁉ℹ↔-↪▪-◾♀♂♠-♧](?!\ufe0f))\p{Extended_Pictographic}|\p{Emoji_Modifier})"
_PICTURE_MARKS = r"[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
EMOJI = (
    r"(?:\p{Regional_Indicator}{1,2}|[0-9#*]\ufe0f?\u20e3"
    rf"|{_PICTURE}{_PICTURE_MARKS}(?:\u200d\p{{Extended_Pictographic}}{_PICTURE_MARKS})*+)"
)

# <URL>, <EMAIL>, <PHONE>, <NUMBER>, <HANDLE>, <EMOJI>, and the user's own.
MASK = r"<[A-Z][A-Z0-9_]{1,30}>"
