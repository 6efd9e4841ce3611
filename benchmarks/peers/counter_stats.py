"""Print the numbers of tokens and types, and the commonest words and bigrams. Usage: TEXT"""

import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

words, bigrams = Counter(), Counter()
with Path(sys.argv[1]).open(encoding="utf-8", newline="\n") as lines:
    for line in lines:
        tokens = re.findall(r"\w+", line.lower())
        words.update(tokens)
        bigrams.update(pairwise(tokens))
for counts in (words, bigrams):
    print(counts.total(), len(counts), counts.most_common(10))
