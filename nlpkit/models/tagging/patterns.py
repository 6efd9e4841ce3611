"""Find dates, times, quantities, money and percentages in English text, by rules."""

import re
from collections.abc import Iterator

_ = r"[ \v\xa0\u202f]"  # one space, or a line break inside a document
_UNITS_BELOW_TEN = "one|two|three|four|five|six|seven|eight|nine"
_SCALE = "(?:hundred|thousand|million|billion|trillion|dozen)"
_NUMBER_WORD = (
    f"(?:(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[ -](?:{_UNITS_BELOW_TEN}))?"
    f"|(?:thir|four|fif|six|seven|eigh|nine)teen|ten|eleven|twelve|{_UNITS_BELOW_TEN})"
)
_DIGITS = r"(?:\d{1,3}(?:,\d{2,3}){1,8}(?!\d)|\d{1,24})(?:\.\d{1,24})?"
_FIGURE = rf"(?:(?:\d{{1,6}}{_})?\d{{1,2}}/\d{{1,2}}(?![\d/])|\d{{0,6}}[¼½¾]|{_DIGITS}|\.\d{{1,24}})"
_WORDS = (
    rf"(?i:(?:{_NUMBER_WORD}|(?:half{_})?a{_}{_SCALE})"
    rf"(?:{_}{_SCALE}(?:{_}(?:and{_})?{_NUMBER_WORD})?){{0,4}})\b"
)
_AMOUNT = rf"(?:[-−+]?{_FIGURE}(?:(?:[-–]|{_}to{_}){_FIGURE})?(?:{_}{_SCALE}){{0,2}}|{_WORDS})"

_SIGN = r"(?:(?:US|AU?|CA?|NZ|HK|R)?\$|[£€¥₹₩₽₪₺¢])"
_CODE = "(?:USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|INR|BTC)"
_CURRENCY = (
    r"(?i:dollars?|euros?|cents?|pence|yen|yuan|rupees?|francs?|pesos?|ro?ubles?|bucks|pounds?\ sterling)"
)
_UNIT = (
    r"(?:(?i:(?:(?:square|cubic|sq\.?)\ )?(?:(?:kilo|centi|milli|micro|nano)?(?:(?:met|lit)(?:er|re)|gram)s?"
    r"|miles?|yards?|feet|foot|inch(?:es)?)|acres?|hectares?|pounds?|ounces?|tons?|tonnes?|kilos?|gallons?|pints?"
    r"|cups?|(?:table|tea)spoons?|barrels?|knots?|volts?|calories|(?:kilo|mega|giga|tera)?(?:byte|watt)s?"
    r"|degrees?(?:\ (?:celsius|fahrenheit))?|light[\ -]years?|(?:milli)?seconds?|minutes?|hours?|days?|weeks?"
    r"|months?|years?|decades?|centuries)(?:\ per\ (?:second|hour))?"
    r"|km/h|m/s|mph|kph|[kcmn]?m[²³23]?|[km]?g|m[lL]|L|mi|ft|yd|lbs?|oz|tsp|tbsp|[kKMGT]i?B|[kMG]bps|[kMG]?Hz"
    r"|[kMG]Wh?|mAh|kcal|rpm|psi|dB|ms|secs?|mins?|hrs?|°\ ?[CF]|°)"
)

_FULL_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_SHORT_MONTH = "(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"
# In lower case, "may" and "march" are mostly verbs.
_MONTH = rf"(?!may|mar(?:ch)?\b)(?i:{_FULL_MONTH}|{_SHORT_MONTH})\b"
_WEEKDAY = "(?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_NTH_DAY = rf"{_DAY}(?:st|nd|rd|th)?(?:[-–]{_DAY}(?:st|nd|rd|th)?)?(?!\w|[:.,]\d)"
_YEAR = r"(?:1\d{3}|20\d\d|21\d\d)(?!\d)"
_BEFORE_YEARS = ("in", "since", "by", "until", "from", "of", "before", "after", "during", "year")
_BEFORE_MONTHS = ("in", "since", "until", "during", "early", "late")
_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?"
_HALF_DAY = r"(?i:[ap]\.m\.|[ap]m\b)"
_ZONE = rf"(?:{_}?(?:UTC|GMT|BST|CES?T|[ECMP][SD]?T)\b|Z\b)?"


def _after(words: tuple[str, ...]) -> str:
    return "(?i:" + "|".join(rf"(?<=\b{word}{_})" for word in words) + ")"


# The first that matches at a place wins.
_PATTERNS = {
    "PERCENT": [rf"{_AMOUNT}{_}?(?:%|(?i:per{_}?cent\b|percentage{_}points?))"],
    "MONEY": [
        rf"[-−]?(?:{_SIGN}|{_CODE}){_}?{_FIGURE}(?:[-–]{_SIGN}?{_FIGURE})?(?:{_}{_SCALE}|{_}?bn|[kKmMB])?",
        rf"{_AMOUNT}(?:{_}?{_CODE}|{_}{_CURRENCY})",
        rf"\d{{1,3}}(?:\.\d{{3}}){{0,8}},\d\d{_}?€|{_FIGURE}{_}?{_SIGN}(?!{_}?\d)",
    ],
    "TIME": [
        rf"(?:1[0-2]|0?[1-9])(?:[:.][0-5]\d){{0,2}}{_}?{_HALF_DAY}{_ZONE}",
        rf"{_CLOCK}{_ZONE}",
        rf"(?i:(?:1[0-2]|[1-9]|{_NUMBER_WORD}){_}o['’]clock|noon|midnight|midday)",
    ],
    "DATE": [
        rf"{_YEAR}(?P<mark>[-/])(?:0?[1-9]|1[0-2])(?P=mark){_DAY}(?:T{_CLOCK}(?:Z|[-+]\d\d:\d\d)?)?",
        rf"{_DAY}(?:/{_DAY}/(?:{_YEAR}|\d\d)|(?P<dot>[-.]){_DAY}(?P=dot){_YEAR}|-{_MONTH}-\d{{2,4}})",
        rf"(?:{_WEEKDAY},?{_})?{_NTH_DAY}{_}(?:of{_})?{_MONTH}(?:\.?,?{_}{_YEAR})?",
        rf"(?:{_WEEKDAY},?{_})?(?:{_MONTH}|(?i:{_SHORT_MONTH})\.){_}"
        rf"(?:{_NTH_DAY}(?:,?{_}{_YEAR})?|(?:of{_})?{_YEAR})",
        rf"(?i:(?:last|next|this){_}(?:week(?:end)?|month|year|{_WEEKDAY}))|{_WEEKDAY}",
        rf"(?:[Ll]ast|[Nn]ext){_}{_FULL_MONTH}|{_after(_BEFORE_MONTHS)}{_FULL_MONTH}",
        r"(?i:yesterday|today|tonight|tomorrow)",
        rf"{_AMOUNT}{_}(?:day|week|month|year)s?{_}ago",
        rf"(?:1\d|20)\d0'?s|\d\d?(?:st|nd|rd|th){_}century(?:{_}BCE?)?|\d{{1,5}}{_}?(?:BCE?|CE|AD)|AD{_}\d{{1,4}}",
    ],
    "QUANTITY": [rf"(?:{_AMOUNT}(?:{_}|-)|[-−+]?{_FIGURE}(?:[-–]{_FIGURE})?){_UNIT}"],
    "YEAR": [rf"{_after(_BEFORE_YEARS)}{_YEAR}"],
}
_RULES = re.compile(
    "(?:"
    + "|".join(f"(?P<{name}>{'|'.join(forms)})" for name, forms in _PATTERNS.items())
    + r")(?![\w@]|[.,:/]\d)"
)
# Trying the rules only where one of them can start is many times faster. This matches the character before.
_START = re.compile(
    rf"[^\w./@#](?<!\d[,:])(?=[-−+.]?(?:[\d¼½¾]|{_SIGN})|{_CODE}|AD\b"
    r"|(?i:one|tw[eo]|th[ir]|f(?:ou|or|i[vf])|s(?:ix|ev)|eig|nin|ten|ele|half|a\ [htmbd]|noon|mid"
    r"|last|next|yest|to[dnm]|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun))"
)


def find_patterns(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and type of each expression. None overlap."""
    end = 0
    for start in _START.finditer(" " + text):
        if start.start() >= end and (match := _RULES.match(text, start.start())):
            end = match.end()
            yield match.start(), end, "DATE" if match.lastgroup == "YEAR" else str(match.lastgroup)
