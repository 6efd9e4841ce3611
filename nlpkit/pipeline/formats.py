"""Check that commands can write the formats that their steps' outputs ask for.

Only the writers know their formats, and they are slow to import, so this waits until there is work to do.
"""

import pkgutil
from collections.abc import Iterable

from nlpkit.pipeline.steps import Step
from nlpkit.runtime.errors import NlpkitError

# For each command whose output's suffix picks a format, the function that refuses an unknown one.
_CHECKS = {
    "vectorize": "nlpkit.features.writing:writer_for",
    "embed": "nlpkit.features.writing:writer_for",
    "plot": "nlpkit.analysis.plots.canvas:check_picture_output",
    "train-embeddings": "nlpkit.embeddings.formats:check_vector_output",
}


def check_formats(steps: Iterable[Step]) -> None:
    for step in steps:
        if check := _CHECKS.get(str(step.command.name)):
            for path in step.writes["output"]:
                try:
                    pkgutil.resolve_name(check)(path.text)
                except NlpkitError as error:
                    raise path.error(str(error)) from None
