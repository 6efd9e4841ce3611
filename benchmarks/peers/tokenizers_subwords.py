"""train INPUT TOKENIZER, or apply INPUT TOKENIZER OUTPUT: the tokenizers library, used directly."""

import itertools
import sys
from pathlib import Path

from tokenizers import Tokenizer, models, trainers

job, source, model = sys.argv[1:4]
tokenizer = Tokenizer.from_file(model)
if job == "train":
    size, tokenizer.model = tokenizer.get_vocab_size(), models.BPE()
    tokenizer.train([source], trainers.BpeTrainer(vocab_size=size, min_frequency=2, show_progress=False))
else:
    with (
        Path(source).open(encoding="utf-8") as lines,
        Path(sys.argv[4]).open("w", encoding="utf-8") as output,
    ):
        while batch := list(itertools.islice(lines, 4096)):
            output.writelines(" ".join(each.tokens) + "\n" for each in tokenizer.encode_batch(batch))
