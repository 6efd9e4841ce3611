"""Run a command, then write its seconds and peak megabytes as the last line of stderr.

This is a process of its own because a child's peak memory starts from its parent's.
"""

import resource
import subprocess
import sys
import time

start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(f"\n{seconds} {peak}", file=sys.stderr)
sys.exit(status)
