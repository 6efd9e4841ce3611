import click

from nlpkit.cli.app import app
from nlpkit.cli.options import INPUT_PATH, command, settings_options
from nlpkit.pipeline.options import RunOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources


@command()
@click.argument("config", type=INPUT_PATH, metavar="CONFIG.yaml")
@click.argument("steps", nargs=-1, metavar="[STEP]...")
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Set a variable, or a step's option as STEP.KEY. Repeat a key to give it a list.",
)
@settings_options(RunOptions, "options")
@settings_options(Resources, "resources")
def run(
    config: str,
    steps: tuple[str, ...],
    assignments: tuple[str, ...],
    options: RunOptions,
    resources: Resources,
) -> None:
    """Run the steps of a YAML file, or the named steps and those that they need.

    A step is a command, and its keys are that command's long options and arguments. The whole file is
    checked first. Steps are ordered by their files, and skipped while their inputs, settings and
    outputs stay the same.

    \b
    Example:
      nlpkit run configs/corpus.yaml --set corpus=sample_corpora/synthetic.txt
    """
    from nlpkit.pipeline.runner import run_pipeline

    overrides: dict[str, list[str]] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}.")
        overrides.setdefault(key, []).append(value)
    outcomes = run_pipeline(config, app, steps, overrides, options, resources)
    if options.dry_run:
        from nlpkit.cli.tables import write_table

        rows = [(outcome.step, outcome.status, outcome.reason) for outcome in outcomes]
        write_table(["step", "action", "reason"], [rows], None, as_json=False)
