import argparse
import importlib
import os
import pkgutil
from pathlib import Path

from benchmarks import suites
from benchmarks.harness import Bench

names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time nlpkit beside its peers.")
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(names)} (default: all)")
parser.add_argument("--quick", action="store_true", help="use the first twentieth of the corpus")
parser.add_argument("--only", default="", help="run only the jobs whose names match this pattern")
parser.add_argument("--work", type=Path, default=Path("build/bench"), help="folder for inputs and outputs")
arguments = parser.parse_args()
if unknown := set(arguments.suites) - set(names):
    parser.error(f"no such suite: {', '.join(unknown)}")
if not Path(os.environ.get("NLPKIT_DATA", ""), "corpus/wiki.txt.xz").exists():
    parser.error("set NLPKIT_DATA to the folder of benchmark data; see docs/benchmarks.md")

bench = Bench(Path(os.environ["NLPKIT_DATA"]), arguments.work, arguments.quick, arguments.only)
print("| Job | Tool | Seconds | Peak MB | Peer's time / ours | Quality |\n|---|---|---|---|---|---|")
for name in arguments.suites or names:
    importlib.import_module(f"benchmarks.suites.{name}").run(bench)
