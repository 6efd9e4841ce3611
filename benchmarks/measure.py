"""LIMIT COMMAND...: run a command, then write its seconds and peak megabytes as the last line of stderr.

A LIMIT other than 0 is the seconds at which to stop it. This is a process of its own because a child's
peak memory starts from its parent's.
"""

import resource
import signal
import subprocess
import sys
import time

start = time.perf_counter()
with subprocess.Popen(sys.argv[2:]) as process:
    signal.signal(signal.SIGALRM, lambda *_: process.kill())
    signal.setitimer(signal.ITIMER_REAL, limit := float(sys.argv[1]))
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(f"\n{seconds} {peak}", file=sys.stderr)
sys.exit(0 if 0 < limit <= seconds else process.returncode)
