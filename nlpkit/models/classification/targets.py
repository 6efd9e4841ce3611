"""Labels as numbers: classes, ordered bins, or values to regress."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nlpkit.models.classification.options import ClassifierOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log

_MAX_MAGNITUDE = 1e30
_MANY_CLASSES = 20
_IDLE_ENDING = re.compile(r"^(-?\d+)\.0+$|(\w)\.$")


@dataclass(frozen=True)
class Encoding:
    """Regression has no classes. Bin i holds the values from `cuts[i - 1]` up to, but not, `cuts[i]`."""

    classes: list[str]
    cuts: list[float]

    @classmethod
    def fit(cls, labels: list[str], options: ClassifierOptions) -> "Encoding":
        if options.method == "regression":
            return cls([], [])
        if options.bins is not None:
            return _bins(_values(labels), options.bins)
        counts, spellings = Counter(labels), dict[str, str]()
        for label, _ in counts.most_common():
            if (usual := spellings.setdefault(_key(label), label)) != label:
                log.warning(f"Taking the label {label!r} for {usual!r}.")
        classes = sorted(spellings.values())
        values = [value for value in map(_value, classes) if value is not None]
        numeric = len(values) == len(classes)
        if len(classes) == 1:
            raise NlpkitError(
                f"Every document has the label {classes[0]!r}, but a classifier needs two or more."
            )
        is_measurement = numeric and any(value % 1 for value in values)
        if len(classes) > _MANY_CLASSES and (is_measurement or len(classes) > len(labels) // 2):
            advice = "Use --method regression or --bins" if numeric else "Check which column holds the labels"
            raise NlpkitError(
                f"The {len(labels):,} documents have {len(classes):,} different labels. {advice}."
            )
        if len(labels) >= 3 * len(classes) and (lone := [name for name in classes if counts[name] == 1]):
            log.warning(f"Each of these labels has only one document: {listed(lone)}. Are they mistakes?")
        return cls(sorted(classes, key=float) if numeric else classes, [])

    @property
    def width(self) -> int:
        return len(self.classes) or 1

    def encode(self, labels: list[str]) -> tuple[np.ndarray, list[str]]:
        """The targets; and the classes, followed by any labels that are none of them."""
        if not self.classes:
            return _values(labels), []
        if self.cuts:
            return np.searchsorted(self.cuts, _values(labels), "right"), self.classes
        names, by_key = list(self.classes), {_key(name): i for i, name in enumerate(self.classes)}
        numbers = dict.fromkeys(labels, 0)
        for label in numbers:
            numbers[label] = by_key.setdefault(_key(label), len(names))
            if numbers[label] == len(names):
                names.append(label)
        return np.array([numbers[label] for label in labels], np.int64), names


def listed(labels: list[str]) -> str:
    return ", ".join(repr(label[:40]) for label in labels[:5]) + ", ..." * (len(labels) > 5)


def _key(label: str) -> str:
    """One key for a label however it was typed or saved: Spam and spam., or 1.0 and 1."""
    return _IDLE_ENDING.sub(r"\1\2", unicodedata.normalize("NFKC", label).casefold())


def _value(label: str) -> float | None:
    try:
        value = float(label)
    except ValueError:
        return None
    return value if math.isfinite(value) and abs(value) < _MAX_MAGNITUDE else None


def _values(labels: list[str]) -> np.ndarray:
    values = list(map(_value, labels))
    if None in values:
        place = values.index(None)
        raise NlpkitError(
            f"Label {place + 1:,} is {labels[place][:50]!r}, but regression and --bins need a number."
        )
    return np.array(values, np.float64)


def _bins(values: np.ndarray, bins: str) -> Encoding:
    if bins.isdecimal():
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) < 2:
            raise NlpkitError(f"Every document has the value {distinct[0]:g}, so there is nothing to cut.")
        # Equal values share a bin, so each cut goes before the value that comes nearest to an even share.
        below = np.cumsum(counts)[:-1]
        places = {int(np.abs(below - len(values) * i / int(bins)).argmin()) for i in range(1, int(bins))}
        cuts = distinct[1:][sorted(places)].tolist()
        if len(cuts) + 1 < int(bins):
            log.warning(f"So many values are equal that they make {len(cuts) + 1} bins, not {bins}.")
    else:
        cuts = [float(cut) for cut in bins.split(",")]
    edges = [f"{cut:.15g}" for cut in cuts]
    names = [f"<{edges[0]}", *(f"[{low},{high})" for low, high in pairwise(edges)), f">={edges[-1]}"]
    sizes = np.bincount(np.searchsorted(cuts, values, "right"), minlength=len(names))
    if not sizes.all():
        raise NlpkitError(f"No document falls in the bin {names[sizes.argmin()]}. Choose other --bins.")
    return Encoding(names, cuts)
