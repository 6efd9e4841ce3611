"""Usage: MODEL TEXT OUTPUT.npy"""

import sys
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

name, text, output = sys.argv[1:]
np.save(output, SentenceTransformer(name).encode(Path(text).read_text("utf-8").split("\n")[:-1]))
