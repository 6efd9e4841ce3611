"""trafilatura's main text of each page, a line for each."""

import sys
from pathlib import Path

import trafilatura

for page in sys.argv[1:]:
    print(" ".join((trafilatura.extract(Path(page).read_bytes(), include_comments=False) or "").split()))
