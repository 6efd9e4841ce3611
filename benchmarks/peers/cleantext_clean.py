"""clean-text doing what it can of nlpkit's job: repair Unicode, remove URLs, collapse white space."""

import sys
from pathlib import Path

from cleantext import clean

source, target, *flags = sys.argv[1:]
words = "--words" in flags
with (
    Path(source).open(encoding="utf-8", newline="\n") as lines,
    Path(target).open("w", encoding="utf-8") as out,
):
    for line in lines:
        text = clean(
            line,
            to_ascii=False,
            lower=words,
            no_punct=words,
            no_line_breaks=True,
            no_urls=True,
            replace_with_url="",
        )
        out.write(text + "\n")
