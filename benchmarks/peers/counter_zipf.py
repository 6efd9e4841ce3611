"""Count the words, and draw their counts against their ranks. Usage: TEXT PICTURE"""

import re
import sys
from collections import Counter
from pathlib import Path

from matplotlib.figure import Figure

words = Counter()
with Path(sys.argv[1]).open(encoding="utf-8", newline="\n") as lines:
    for line in lines:
        words.update(re.findall(r"\w+", line.lower()))
figure = Figure()
figure.subplots().loglog(range(1, len(words) + 1), sorted(words.values(), reverse=True))
figure.savefig(sys.argv[2])
