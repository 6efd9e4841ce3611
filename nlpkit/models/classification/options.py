"""The options of `train-classifier` and `classify`."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from nlpkit.features.options import parse_frequency, parse_ngrams
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting

# Punctuation stays: "!" and "£" tell spam and sentiment.
TEXT_DEFAULTS: dict[str, Any] = {"lowercase": True}


def parse_bins(value: Any) -> str:
    """A number of bins, "3", or the values between them, "2.5,4.0"."""
    if isinstance(value, list | tuple):
        value = ",".join(str(float(each)) for each in value)
    text = str(value).strip()
    try:
        if text.isdecimal() and 2 <= int(text) <= 1000:
            return str(int(text))
        cuts = sorted({float(part) for part in text.split(",")})
        if not text.isdecimal() and all(map(math.isfinite, cuts)):
            return ",".join(map(str, cuts))
    except ValueError:
        pass
    raise ValueError(f"{value!r} is neither a number of bins from 2 to 1000, nor cut points such as 2.5,4.")


@dataclass(frozen=True)
class LabelOptions(Settings):
    label_field: str | None = setting(None, "A table's column or JSON key of labels.", metavar="NAME|NUMBER")
    labels: str | None = setting(
        None, "A file with a label for each document, one a line.", path="input", metavar="FILE"
    )

    def check(self) -> None:
        if self.label_field is not None and self.labels is not None:
            raise UsageError("Choose one of --label-field and --labels.")


@dataclass(frozen=True)
class ClassifierOptions(Settings):
    """Whatever is left as None is chosen by validation."""

    method: Literal["auto", "naive-bayes", "logistic", "svm", "ensemble", "regression"] = setting(
        "auto", "ensemble adds Naive Bayes to the SVM; regression predicts a number."
    )
    ngrams: str | None = setting(
        None, "Lengths of the terms, such as 1-2. [default: chosen]", parse=parse_ngrams, metavar="N-M"
    )
    analyzer: Literal["word", "char"] | None = setting(
        None, "Terms of words or characters. [default: chosen]"
    )
    weighting: Literal["tfidf", "binary", "count"] | None = setting(None, "Term weights. [default: chosen]")
    min_df: str | None = setting(
        None,
        "Drop terms in fewer documents. [default: 2 for the n-grams of many documents, else 1]",
        parse=parse_frequency,
        metavar="N|P%",
    )
    max_features: int | None = setting(None, "Keep only this many of the most frequent terms.", minimum=1)
    vectors: str | None = setting(
        None, "Use documents' mean word vectors in place of terms.", path="input", metavar="FILE"
    )
    cost: float | None = setting(
        None, "Higher fits the training data more closely (C). [default: chosen]", minimum=1e-6, maximum=1e6
    )
    bins: str | None = setting(
        None,
        "Cut numeric labels into N even classes, or at these values.",
        parse=parse_bins,
        metavar="N|X,Y...",
    )
    seed: int = setting(0, "Seed of the folds and of the order of training.", minimum=0)

    @property
    def term_flags(self) -> list[str]:
        """Those given that apply only to terms."""
        names = ("ngrams", "analyzer", "weighting", "min_df", "max_features")
        return ["--" + name.replace("_", "-") for name in names if getattr(self, name) is not None]

    def check(self) -> None:
        if self.bins is not None and self.method == "regression":
            raise UsageError("--bins makes classes, and --method regression predicts a number. Choose one.")
        if self.vectors is not None and self.term_flags:
            raise UsageError(f"{self.term_flags[0]} applies to terms, and --vectors uses none.")
        if self.cost is not None and self.method in ("auto", "ensemble"):
            raise UsageError("--cost has a scale of its own for each method. Name one with --method.")


@dataclass(frozen=True)
class PredictionOptions(Settings):
    probabilities: bool = setting(False, "Add a column with the probability of each class.")
    explain: int | None = setting(
        None, "Add a column with the N terms that did most for each prediction.", minimum=1, metavar="N"
    )
