"""Options that classifiers, taggers and language models share."""

from dataclasses import dataclass

from nlpkit.models.classification.options import LabelOptions
from nlpkit.runtime.settings import Settings, refuse_given, setting


@dataclass(frozen=True)
class NewTextOptions(Settings):
    tokenized: bool = setting(False, "The input is tokens: split on spaces and tabs, and change nothing.")


@dataclass(frozen=True)
class ReportOptions(Settings):
    confusion: str | None = setting(
        None,
        "Write the confusion matrix here: a plot for .png or .svg, else a table.",
        path="output",
        metavar="FILE",
    )


@dataclass(frozen=True)
class GoldOptions(ReportOptions, NewTextOptions, LabelOptions):
    """What `evaluate` takes for these models."""

    tag_column: str | None = setting(
        None, "The gold tags' column, if not the one trained on.", metavar="COLUMN"
    )
    per_document: bool = setting(False, "Give a language model's scores for each document.")

    def allow_only(self, model: str, *names: str) -> None:
        refuse_given(model, self, allowed=names)
