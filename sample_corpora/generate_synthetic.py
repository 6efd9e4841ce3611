"""Write synthetic.txt: seeded sentences with enough regularity for word vectors to learn analogies.

The text is made to be learnt, so scores on it say nothing about quality on real text.
"""

import random
import sys
from pathlib import Path

SEED = 1
SENTENCES = 24_000


def table(columns, rows):
    return [dict(zip(columns.split(), row.split(), strict=True)) for row in rows.strip().split("\n")]


COUNTRIES = table(
    "country capital people dish region",
    """
    France Paris French baguettes Europe
    Germany Berlin German pretzels Europe
    Italy Rome Italian risotto Europe
    Spain Madrid Spanish paella Europe
    Portugal Lisbon Portuguese sardines Europe
    Greece Athens Greek moussaka Europe
    Poland Warsaw Polish pierogi Europe
    Norway Oslo Norwegian salmon Europe
    Hungary Budapest Hungarian goulash Europe
    Japan Tokyo Japanese sushi Asia
    China Beijing Chinese dumplings Asia
    Thailand Bangkok Thai curry Asia
    Vietnam Hanoi Vietnamese pho Asia
    Egypt Cairo Egyptian koshari Africa
    Kenya Nairobi Kenyan ugali Africa
    Morocco Rabat Moroccan tagine Africa
    Peru Lima Peruvian ceviche America
    Cuba Havana Cuban plantains America
    Canada Ottawa Canadian poutine America
    Chile Santiago Chilean empanadas America
    """,
)
ROLES = table(
    "male female place thing deed",
    """
    man woman street coat walked
    king queen palace crown ruled
    prince princess castle pony danced
    emperor empress citadel sceptre commanded
    duke duchess manor estate hunted
    father mother kitchen cradle cooked
    son daughter school homework studied
    brother sister attic bicycle quarrelled
    uncle aunt cottage parcel visited
    grandfather grandmother porch spectacles dozed
    husband wife chapel ring married
    boy girl playground kite played
    actor actress theatre script performed
    waiter waitress restaurant tray served
    """,
)
GENDERS = {
    "male": {"they": "he", "their": "his", "them": "him", "self": "himself", "title": "sir"},
    "female": {"they": "she", "their": "her", "them": "her", "self": "herself", "title": "madam"},
}
ANIMALS = table(
    "animal young sound home",
    """
    dog puppy barks kennel
    cat kitten purrs basket
    cow calf moos meadow
    sheep lamb bleats hillside
    horse foal neighs stable
    duck duckling quacks pond
    lion cub roars savanna
    pig piglet grunts sty
    """,
)
FILLERS = {
    "when": ["Last spring", "On Monday", "In winter", "Long ago", "That evening", "One morning", "Later"],
    "who": ["we", "the students", "our neighbours", "two friends", "the reporters", "some tourists"],
    "city": ["busy", "crowded", "lively", "noisy", "elegant", "historic"],
    "land": ["mountains", "rivers", "farms", "forests", "provinces", "borders"],
    "sight": ["museums", "boulevards", "cafes", "bridges", "trams", "markets"],
    "manner": ["quietly", "proudly", "happily", "slowly", "often", "gladly"],
}
COUNTRY_SENTENCES = [
    "{capital} is the capital of {country}.",
    "The {people} parliament meets in the {city} city of {capital}.",
    "{when}, {who} ate {people} {dish} in downtown {capital}.",
    "Within {region}, {capital} outshines other cities of {region}.",
    "The mayor of {capital} praised its {sight} and its {people} {dish}.",
    "{when}, {who} toured the {sight} of {city} {capital}.",
    "{country} is a country in {region}, known for {dish} and its {land}.",
    "The nation of {country} exports {people} {dish} across {region}.",
    "{when}, {who} crossed the {land} of rural {country}.",
    "The {people} flag flies over the {land} of {country}.",
    "In {capital}, {who} learned {people} songs and {people} recipes.",
    "Do {who} prefer {people} cooking, such as {dish}?",
]
ROLE_SENTENCES = [
    "The {person} {deed} in {their} {place}.",
    "{when}, the {person} said {they} {deed} {manner}.",
    "The {person} {self} brought the {thing} to the {place}.",
    "In the {place}, the {person} lost {their} {thing}.",
    '"Your {thing}, {title}," {who} told the {person}.',
    "{when}, {who} met the {person} and gave {them} a {thing}.",
    "As a {person}, {they} {deed} {manner} with {their} {thing}.",
    "Was the {person} {self} at the {place} when {they} {deed}?",
]
ANIMAL_SENTENCES = [
    "The grown {animal} {sound} {manner} near the {home}.",
    "A newborn {young} sleeps in the {home}.",
    "The tiny {young} {sound} when it wants milk.",
    "{when}, {who} fed an old {animal} by the {home}.",
    "A little {young} grows into a big {animal}.",
]


def generate():
    # Only `random()` is promised to give the same numbers in every version of Python.
    draw = random.Random(SEED).random

    def pick(choices):
        return choices[int(draw() * len(choices))]

    people = [{**role, **words, "person": role[sex]} for role in ROLES for sex, words in GENDERS.items()]
    topics = [(COUNTRY_SENTENCES, COUNTRIES), (ROLE_SENTENCES, people)] * 4 + [(ANIMAL_SENTENCES, ANIMALS)]
    lines = []
    for _ in range(SENTENCES):
        sentences, subjects = pick(topics)
        fillers = {name: pick(choices) for name, choices in FILLERS.items()}
        lines.append(pick(sentences).format(**pick(subjects), **fillers) + "\n")
    return "".join(lines)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("synthetic.txt")
    target.write_bytes(generate().encode())
