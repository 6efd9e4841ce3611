"""INPUT OUTPUT words|sentences"""

import sys
from pathlib import Path

import blingfire

source, target, unit = sys.argv[1:]
cut = blingfire.text_to_words if unit == "words" else blingfire.text_to_sentences
paths = sorted(Path(source).iterdir()) if Path(source).is_dir() else [Path(source)]
with Path(target).open("w", encoding="utf-8") as output:
    for path in paths:
        with path.open(encoding="utf-8", newline="\n") as lines:
            output.writelines(cut(line) + "\n" for line in lines)
