"""The neural models' quality, and the speed of contextual vectors. Needs the neural extra, and over an hour."""

import json
import os
import resource

# To train beside other work, set OMP_NUM_THREADS=1; the rows give CPU time as well as wall time.
THREADS = ["--threads", threads] if (threads := os.environ.get("OMP_NUM_THREADS")) else []
TRANSLATION_EPOCHS = {"attention": 3, "rnn": 3, "transformer": 4}


def run(bench):
    for method, epochs in TRANSLATION_EPOCHS.items():
        if bench.wants(job := f"Multi30k English to German, {method}"):
            bench.report(job, translation(bench, method, epochs))


def train(bench, *arguments):
    """The run, with its CPU time as the start of its quality."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = bench.ours(*arguments, *THREADS)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    run.quality = (
        f"trained in {after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.0f} CPU s; "
    )
    return run


def evaluate(bench, *arguments):
    return [
        json.loads(row) for row in bench.ours("evaluate", *arguments, *THREADS, "--json").stdout.splitlines()
    ]


def translation(bench, method, epochs):
    def files(part):
        return (next(bench.data.glob(f"parallel/multi30k/{part}.{side}*")) for side in ("en", "de"))

    (source, target), (validation, validation_target) = files("val" if bench.quick else "train"), files("val")
    run = train(
        bench,
        *("train-seq2seq", source, "--target", target, "--method", method, "--epochs", epochs),
        *("--validation", validation, "--validation-target", validation_target, "-o", f"en-de-{method}"),
    )
    source, target = files("test_2016_flickr")
    (row,) = evaluate(bench, f"en-de-{method}", source, "--target", target)
    run.quality += f"{epochs} epochs; BLEU {row['bleu']:.1f}, chrF {row['chrf']:.1f}"
    return run
