"""clean-text doing what it can of nlpkit's job: repair Unicode, remove URLs, collapse white space."""

import sys
from pathlib import Path

from cleantext import clean

source, target, *flags = sys.argv[1:]
words = "--words" in flags
paths = sorted(Path(source).iterdir()) if Path(source).is_dir() else [Path(source)]
options = {"to_ascii": False, "no_line_breaks": True, "no_urls": True, "replace_with_url": ""}
with Path(target).open("w", encoding="utf-8") as output:
    for path in paths:
        with path.open(encoding="utf-8", newline="\n") as lines:
            output.writelines(clean(line, lower=words, no_punct=words, **options) + "\n" for line in lines)
