"""The same job through a file, a pipe, a pipeline and Python. Each ratio is that time over the file's."""

import json
import shlex
import sys

from benchmarks.harness import NLPKIT

# For each command: its output, its options, and the same job in Python, with `options` as keywords.
JOBS = {
    "clean": ("out.txt", {}, "out.writelines(f'{line}\\n' for line in nlpkit.clean(path))"),
    "tokenize": ("out.txt", {}, "out.writelines(' '.join(line) + '\\n' for line in nlpkit.tokenize(path))"),
    "vectorize": ("out.npz", {}, "nlpkit.vectorize(path).save(output)"),
    "stats": ("out.tsv", {}, "print(nlpkit.stats(path), file=out)"),
    "train-embeddings": (
        "out.npz",
        {"method": "cbow", "epochs": 1},
        "nlpkit.save_vectors(nlpkit.train_embeddings(path, **options), output)",
    ),
}


def run(bench):
    sample = bench.prepared("interfaces.txt", lambda: b"The king is a man, and lives in Paris.\n" * 50)
    for command, (output, options, code) in JOBS.items():
        if not bench.wants(job := f"{command}, by interface"):
            continue
        path, output = str(bench.corpus), f"interfaces-{output}"
        flags = [f"--{name}={value}" for name, value in options.items()]
        bench.ours(command, sample, *flags, "-o", output)  # so that none of the four pays for compiling
        by_file = bench.ours(command, path, *flags, "-o", output)
        by_file.tool = "file"

        piped = f"cat {shlex.quote(path)} | {shlex.join([str(NLPKIT), command, *flags])}"
        piped += f" -o {output}" if output.endswith(".npz") else f" | cat > {output}"
        step = {"run": command, "input": path, "output": output, **options}
        (bench.work / "interfaces.yaml").write_text(json.dumps({"steps": [step]}))
        prelude = f"import nlpkit; path, output, options = {(path, output, options)}; out = open(output, 'w')"
        bench.report(
            job,
            by_file,
            bench.measure("pipe", "bash", "-o", "pipefail", "-c", piped),
            bench.measure("pipeline", NLPKIT, "run", "interfaces.yaml", "--force"),
            bench.measure("Python", sys.executable, "-c", f"{prelude}; {code}; out.close()"),
        )
