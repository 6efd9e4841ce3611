"""Pipelines from Python."""

import os
from collections.abc import Mapping
from typing import Any

# A pipeline's steps are commands, so this module alone looks up to the command line for them.
from nlpkit.cli.app import app
from nlpkit.pipeline.options import RunOptions
from nlpkit.pipeline.runner import Outcome, run_pipeline
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import split_options


def run(
    config: str | os.PathLike[str], *steps: str, set: Mapping[str, object] | None = None, **options: Any
) -> list[Outcome]:
    """Run a pipeline file, or the named steps and those that they need. A failed step raises.

    `set` maps variables, or "STEP.KEY"s, to a value or a list of values.
    """
    overrides = {
        key: [
            "" if each is None else str(each)
            for each in (value if isinstance(value, list | tuple) else [value])
        ]
        for key, value in (set or {}).items()
    }
    return run_pipeline(
        os.fspath(config), app, steps, overrides, *split_options(options, RunOptions, Resources)
    )
